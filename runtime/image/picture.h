// A view of pixels in memory. Cutting, mirroring and transposing change the view and move nothing.
#ifndef HUNCH_RUNTIME_IMAGE_PICTURE_H
#define HUNCH_RUNTIME_IMAGE_PICTURE_H

#include <string.h>

#include "core/arena.h"
#include "hunch/image.h"

// The rows of an allocated picture are padded to a multiple of this many samples.
enum {
    HN_ROW_BLOCK = 32
};

typedef struct hn_picture {
    unsigned char *data; // The top left pixel.
    size_t width, height;
    ptrdiff_t x_step, y_step; // Bytes to the pixel on the right, and to the one below.
    size_t channels;          // 1 or 3.
    size_t sample_size;       // 1 or 2 bytes, in this machine's order.
    bool blue_first;
} hn_picture;

// Allocates black pixels, left to right and top to bottom, for the size and kind that are set.
hunch_status hn_picture_alloc(hn_picture *picture, hn_arena *arena, hunch_error *error);

// The two have the same size and kind of pixel, and do not overlap.
void hn_picture_copy(hn_picture from, hn_picture to);

// Replaces a colour picture with its luma, as Pillow's mode "L".
hunch_status hn_picture_make_grey(hn_picture *picture, hn_arena *arena, hunch_error *error);

static inline unsigned char *hn_picture_at(hn_picture picture, size_t x, size_t y) {
    return picture.data + (ptrdiff_t)x * picture.x_step + (ptrdiff_t)y * picture.y_step;
}

static inline hn_picture hn_picture_cut(hn_picture picture, hunch_region region) {
    picture.data = hn_picture_at(picture, region.x, region.y);
    picture.width = region.width;
    picture.height = region.height;
    return picture;
}

static inline hn_picture hn_picture_transpose(hn_picture picture) {
    hn_picture transposed = picture;
    transposed.width = picture.height;
    transposed.height = picture.width;
    transposed.x_step = picture.y_step;
    transposed.y_step = picture.x_step;
    return transposed;
}

static inline hn_picture hn_picture_mirror(hn_picture picture, bool x, bool y) {
    picture.data = hn_picture_at(picture, x ? picture.width - 1 : 0, y ? picture.height - 1 : 0);
    picture.x_step *= x ? -1 : 1;
    picture.y_step *= y ? -1 : 1;
    return picture;
}

// The sample at `index` from `at`, which need not be aligned.
static inline uint32_t hn_sample_get(const unsigned char *at, size_t index, size_t sample_size) {
    if (sample_size == 1) {
        return at[index];
    }
    uint16_t sample = 0;
    memcpy(&sample, at + 2 * index, 2);
    return sample;
}

static inline void hn_sample_set(unsigned char *at, size_t index, size_t sample_size,
                                 uint32_t value) {
    if (sample_size == 1) {
        at[index] = (unsigned char)value;
    } else {
        memcpy(at + 2 * index, &(uint16_t){(uint16_t)value}, 2);
    }
}

static inline uint32_t hn_sample_white(size_t sample_size) {
    return sample_size == 1 ? UINT8_MAX : UINT16_MAX;
}

#endif
