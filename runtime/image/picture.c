#include "runtime/image/picture.h"

hunch_status hn_picture_alloc(hn_picture *picture, hn_arena *arena, hunch_error *error) {
    const size_t blocks = (picture->width * picture->channels + HN_ROW_BLOCK - 1) / HN_ROW_BLOCK;
    const size_t row_size = blocks * HN_ROW_BLOCK * picture->sample_size;
    picture->x_step = (ptrdiff_t)(picture->channels * picture->sample_size);
    picture->y_step = (ptrdiff_t)row_size;
    picture->data = hn_arena_alloc(arena, picture->height, row_size);
    if (!picture->data) {
        return hn_out_of_memory(error);
    }
    hn_expect_to_fill(picture->data, picture->height * row_size);
    return HUNCH_OK;
}

// Inlined for each pixel size, so that a pixel is a move or two.
static inline __attribute__((always_inline)) void copy_pixels(hn_picture from, hn_picture to,
                                                              size_t pixel_size) {
    for (size_t y = 0; y < to.height; y++) {
        const unsigned char *from_row = hn_picture_at(from, 0, y);
        unsigned char *to_row = hn_picture_at(to, 0, y);
        ptrdiff_t from_x = 0;
        ptrdiff_t to_x = 0;
#pragma GCC unroll 4
        for (size_t x = 0; x < to.width; x++, from_x += from.x_step, to_x += to.x_step) {
            memcpy(to_row + to_x, from_row + from_x, pixel_size);
        }
    }
}

void hn_picture_copy(hn_picture from, hn_picture to) {
    const size_t pixel_size = to.channels * to.sample_size;
    if (from.x_step == (ptrdiff_t)pixel_size && to.x_step == from.x_step) {
        for (size_t y = 0; y < to.height; y++) {
            memcpy(hn_picture_at(to, 0, y), hn_picture_at(from, 0, y), to.width * pixel_size);
        }
    } else if (pixel_size == 1) {
        copy_pixels(from, to, 1);
    } else if (pixel_size == 2) {
        copy_pixels(from, to, 2);
    } else if (pixel_size == 3) {
        copy_pixels(from, to, 3);
    } else {
        copy_pixels(from, to, 6);
    }
}

// ITU-R BT.601 luma, in units of 2^-16.
enum {
    LUMA_RED = 19595,
    LUMA_GREEN = 38470,
    LUMA_BLUE = 7471
};

hunch_status hn_picture_make_grey(hn_picture *picture, hn_arena *arena, hunch_error *error) {
    const hn_picture colour = *picture;
    const size_t size = colour.sample_size;
    const size_t red = colour.blue_first ? 2 : 0;
    hn_picture grey = {
        .width = colour.width, .height = colour.height, .channels = 1, .sample_size = size};
    HN_TRY(hn_picture_alloc(&grey, arena, error));
    for (size_t y = 0; y < grey.height; y++) {
        unsigned char *row = hn_picture_at(grey, 0, y);
        for (size_t x = 0; x < grey.width; x++) {
            const unsigned char *pixel = hn_picture_at(colour, x, y);
            const uint32_t luma = LUMA_RED * hn_sample_get(pixel, red, size) +
                                  LUMA_GREEN * hn_sample_get(pixel, 1, size) +
                                  LUMA_BLUE * hn_sample_get(pixel, 2 - red, size);
            hn_sample_set(row, x, size, (luma + 0x8000) >> 16);
        }
    }
    *picture = grey;
    return HUNCH_OK;
}
