#include "runtime/image/samples.h"

#include <stdlib.h>

enum {
    UNLIKE_ANY = 7,
};

void hn_picture_lay_on_white(hn_picture picture, bool premultiplied) {
    const size_t size = picture.sample_size;
    if ((size_t)picture.x_step == picture.channels * size) {
        return;
    }
    const uint32_t white = hn_sample_white(size);
    for (size_t y = 0; y < picture.height; y++) {
        for (size_t x = 0; x < picture.width; x++) {
            unsigned char *pixel = hn_picture_at(picture, x, y);
            const uint32_t alpha = hn_sample_get(pixel, picture.channels, size);
            for (size_t c = 0; alpha != white && c < picture.channels; c++) {
                const uint32_t sample = hn_sample_get(pixel, c, size);
                const uint32_t ink = premultiplied ? alpha - (uint32_t)hn_least(sample, alpha)
                                                   : ((white - sample) * alpha + white / 2) / white;
                hn_sample_set(pixel, c, size, white - ink);
            }
        }
    }
}

// Scaling repeats a value's bits down to the end, give or take one for its rounding.
static unsigned depths_unlike(uint32_t sample) {
    unsigned unlike = 0;
    for (unsigned bits = 8; bits <= 12; bits += 2) {
        const uint32_t top = sample >> (16 - bits) << (16 - bits);
        unlike |= (abs((int)(top | top >> bits) - (int)sample) > (bits > 8)) << (bits - 8) / 2;
    }
    return unlike;
}

// Pure white says nothing of the depth: it may be a hot pixel, or a label.
void hn_depth_note(hn_depth *depth, hn_picture rows) {
    depth->grey = rows.channels == 1;
    const uint32_t settled = 0x8000; // With this bit in use, no other sample matters.
    for (size_t y = 0; rows.sample_size == 2 && y < rows.height && depth->used < settled; y++) {
        for (size_t x = 0; x < rows.width; x++) {
            for (size_t c = 0; c < rows.channels; c++) {
                const uint32_t sample = hn_sample_get(hn_picture_at(rows, x, y), c, 2);
                depth->used |= sample < UINT16_MAX ? sample : 0;
                depth->unlike |= depth->unlike == UNLIKE_ANY ? 0 : depths_unlike(sample);
            }
        }
    }
}

// A dark picture that was shifted up from fewer bits leaves the lowest one clear, and is left alone
// unless it would look black. Only detectors have 15 bits, so a colour picture that is half as
// bright as it might be is merely dark.
static unsigned bits_in_use(hn_depth depth) {
    if (!(depth.unlike & 1) || (depth.used >> 12 && depth.unlike != UNLIKE_ANY) ||
        (depth.used % 2 == 0 && depth.used >> 12)) {
        return 16;
    }
    unsigned bits = 8;
    while (depth.used >> bits) {
        bits += bits >= 14 && depth.grey ? 1 : 2;
    }
    return bits;
}

void hn_depth_stretch(hn_depth depth, hn_picture picture) {
    const uint32_t white = (1U << bits_in_use(depth)) - 1;
    for (size_t y = 0; white < UINT16_MAX && y < picture.height; y++) {
        for (size_t x = 0; x < picture.width; x++) {
            unsigned char *pixel = hn_picture_at(picture, x, y);
            for (size_t c = 0; c < picture.channels; c++) {
                const uint32_t sample = (uint32_t)hn_least(hn_sample_get(pixel, c, 2), white);
                hn_sample_set(pixel, c, 2, (sample * UINT16_MAX + white / 2) / white);
            }
        }
    }
}
