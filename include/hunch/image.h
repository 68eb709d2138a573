// The ways to hand Hunch an image.
#ifndef HUNCH_IMAGE_H
#define HUNCH_IMAGE_H

#include "hunch/base.h"

// Channels in the order of their bytes in memory. X is a byte that is ignored.
typedef enum hunch_pixel_format {
    HUNCH_PIXELS_RGB8,
    HUNCH_PIXELS_BGR8,
    HUNCH_PIXELS_RGBX8,
    HUNCH_PIXELS_BGRX8,
    HUNCH_PIXELS_GREY8,
} hunch_pixel_format;

// An upright frame, as a camera gives it.
typedef struct hunch_pixels {
    const void *data;
    hunch_pixel_format format;
    size_t width, height;
    size_t stride; // Bytes from one row to the next. 0 means that the rows are packed.
} hunch_pixels;

// A rectangle, in pixels from the top left of the upright image.
typedef struct hunch_region {
    size_t x, y, width, height;
} hunch_region;

// Set `pixels`, or `data` and `size`, or `path`, and leave the others zero. Nothing is kept after
// the call that takes it. An encoded image is recognised by its content, not its name.
typedef struct hunch_image {
    const char *path; // A file. With `data` or `pixels`, only a name for messages.
    const void *data; // An encoded image in memory.
    size_t size;
    const hunch_pixels *pixels;
    hunch_region region; // The part to use, cut before any reduction. All zero means the whole.
    bool flip;           // Mirrors that part left to right.
} hunch_image;

#endif
