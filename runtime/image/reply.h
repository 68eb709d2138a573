// What the programs that decode images tell the library. The libraries in them can crash, loop or
// ask for gigabytes on a bad file, and take a while to load, so none is in the caller's process.
//
// A program's one argument is HUNCH_VERSION, and its standard input is a file in memory. It
// replaces that file's contents and exits with 0:
//
//     image file  ─▶  reply │ samples, row by row, with a pixel's together
#ifndef HUNCH_RUNTIME_IMAGE_REPLY_H
#define HUNCH_RUNTIME_IMAGE_REPLY_H

#include "hunch/base.h"
#include "runtime/image/limits.h"
#include "runtime/image/metadata.h"

enum {
    HN_REPLY_EXIT_USAGE = 2,
};

// Every reply begins with this. After a failure there is nothing else.
typedef struct hn_reply {
    uint32_t status; // A hunch_status.
    char message[256];
    uint32_t width, height;
    uint32_t channels, sample_size; // 1 or 3 samples, of 1 or 2 bytes.
} hn_reply;

// From hunch-webp, hunch-heif and hunch-tiff. The samples are ready to show.
typedef struct hn_picture_reply {
    hn_reply head;
    hn_photo_facts facts;
} hn_picture_reply;

#endif
