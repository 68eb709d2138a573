// The resize's one kernel: weighted sums of whole rows. It is written for the compiler to
// vectorise, with NEON on ARM, and on x86 twice: for any processor and for AVX2. All give the same
// bits.
#include "runtime/image/resize.h"

#define INLINED static inline __attribute__((always_inline))

INLINED int32_t clamp(int32_t value, int32_t most) {
    return value < 0 ? 0 : value > most ? most : value;
}

INLINED void blend_block_8(const unsigned char *from, ptrdiff_t stride, hn_taps taps,
                           unsigned char *to) {
    int32_t sums[HN_ROW_BLOCK] = {0};
    for (size_t tap = 0; tap < taps.source.count; tap++) {
        const unsigned char *row = from + (ptrdiff_t)tap * stride;
        for (size_t i = 0; i < HN_ROW_BLOCK; i++) {
            sums[i] += row[i] * taps.weights[tap];
        }
    }
    for (size_t i = 0; i < HN_ROW_BLOCK; i++) {
        const int32_t rounded = (sums[i] + (1 << (HN_WEIGHT_BITS - 1))) >> HN_WEIGHT_BITS;
        to[i] = (unsigned char)clamp(rounded, UINT8_MAX);
    }
}

// These sums do not fit 32-bit integers, and a float holds them to 1/256 of a level.
INLINED void blend_block_16(const unsigned char *from, ptrdiff_t stride, hn_taps taps,
                            unsigned char *to) {
    float sums[HN_ROW_BLOCK] = {0};
    for (size_t tap = 0; tap < taps.source.count; tap++) {
        const unsigned char *row = from + (ptrdiff_t)tap * stride;
        const float weight = (float)taps.weights[tap] / (1 << HN_WEIGHT_BITS);
        for (size_t i = 0; i < HN_ROW_BLOCK; i++) {
            sums[i] += (float)(int32_t)hn_sample_get(row, i, 2) * weight;
        }
    }
    for (size_t i = 0; i < HN_ROW_BLOCK; i++) {
        hn_sample_set(to, i, 2, (uint32_t)clamp((int32_t)(sums[i] + 0.5F), UINT16_MAX));
    }
}

INLINED void blend_rows(hn_picture from, const hn_taps *taps, hn_picture to) {
    for (size_t y = 0; y < to.height; y++) {
        const unsigned char *first = hn_picture_at(from, 0, taps[y].source.first);
        unsigned char *row = hn_picture_at(to, 0, y);
        for (size_t i = 0; i < to.width * to.channels; i += HN_ROW_BLOCK) {
            if (to.sample_size == 1) {
                blend_block_8(first + i, from.y_step, taps[y], row + i);
            } else {
                blend_block_16(first + 2 * i, from.y_step, taps[y], row + 2 * i);
            }
        }
    }
}

void hn_blend_rows_baseline(hn_picture from, const hn_taps *taps, hn_picture to) {
    blend_rows(from, taps, to);
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void blend_rows_avx2(hn_picture from, const hn_taps *taps,
                                                            hn_picture to) {
    blend_rows(from, taps, to);
}
#endif

void hn_blend_rows(hn_picture from, const hn_taps *taps, hn_picture to) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        blend_rows_avx2(from, taps, to);
        return;
    }
#endif
    hn_blend_rows_baseline(from, taps, to);
}
