// Running a program that decodes images. reply.h says what passes between the two.
#ifndef HUNCH_RUNTIME_IMAGE_PROGRAM_H
#define HUNCH_RUNTIME_IMAGE_PROGRAM_H

#include "runtime/image/isolate.h"
#include "runtime/image/picture.h"
#include "runtime/image/reply.h"

typedef struct hn_decoder_program {
    const char *name;
    const char *variable; // In the environment. It may give the program's path.
    const char *file;     // What messages call the input, such as "DICOM file".
    const char *library;  // The one that does the work.
    size_t reply_size;
    const char *verb; // A second argument, or NULL to have an image decoded.
} hn_decoder_program;

extern const hn_decoder_program hn_dicom_program;

// Gives a reply of success, for the caller to unmap. Only its hn_reply has been checked: a bad file
// may have led the program astray, so nothing else in it can be trusted to be in range.
hunch_status hn_decoder_program_run(const hn_decoder_program *program, hn_input file,
                                    hn_arena *arena, hn_mapping *output, hunch_error *error);

// For a reply that makes no sense.
static inline hunch_status hn_decoder_program_astray(const hn_decoder_program *program,
                                                     hunch_error *error) {
    return hn_invalid(error, "the %s is damaged, or %s is", program->file, program->name);
}

static inline size_t hn_reply_bytes(const hn_reply *reply) {
    return (size_t)reply->width * reply->height * reply->channels * reply->sample_size;
}

static inline hn_picture hn_reply_picture(const hn_reply *reply, const unsigned char *samples) {
    const ptrdiff_t pixel_size = (ptrdiff_t)reply->channels * reply->sample_size;
    return (hn_picture){.data = (unsigned char *)samples,
                        .width = reply->width,
                        .height = reply->height,
                        .x_step = pixel_size,
                        .y_step = pixel_size * reply->width,
                        .channels = reply->channels,
                        .sample_size = reply->sample_size};
}

#endif
