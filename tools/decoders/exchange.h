// A decoding program's side of runtime/image/reply.h. The process ends with its reply, so it need
// free nothing.
#ifndef HUNCH_TOOLS_DECODERS_EXCHANGE_H
#define HUNCH_TOOLS_DECODERS_EXCHANGE_H

#include "runtime/image/reply.h"

#ifdef __cplusplus
extern "C" {
#endif

#define DECODER_ENDS __attribute__((noreturn))

// Gives the file that is to be decoded. Exits if it was not Hunch that ran the program.
const unsigned char *decoder_open(int argc, char **argv, size_t *size);

// Limits the process's memory, and its time from now, to what this many bytes can honestly need.
void decoder_allow(size_t bytes);

// Refuses an image that is past the limits, or too large for this machine to hold.
void decoder_check_size(size_t width, size_t height, size_t pixel_size);

DECODER_ENDS __attribute__((format(printf, 2, 3))) void decoder_refuse(hunch_status status,
                                                                       const char *format, ...);

// This writes over the file, so neither part may lie in it.
DECODER_ENDS void decoder_reply(const void *reply, size_t size, const void *samples, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
