// Making the rows of a product in bytes.
#ifndef HUNCH_RUNTIME_KERNELS_LOOPS_ROWS_H
#define HUNCH_RUNTIME_KERNELS_LOOPS_ROWS_H

#include "runtime/kernels/loops/types.h"

static void flip_bytes(const int8_t *from, size_t count, uint8_t *to) {
    size_t i = 0;
    for (; i + HN_VECTOR_BYTES <= count; i += HN_VECTOR_BYTES) {
        hn_store(to + i, hn_flip(hn_load(from + i)));
    }
    hn_store(to + i, hn_flip(hn_load_part(from + i, hn_first(count - i))));
}

// A block of floats, with zeros past `count`.
HN_INLINE void load_block(const float *x, size_t count, hn_reals block[HN_BLOCK]) {
    if (count >= HN_VECTOR_BYTES) {
        HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
            block[v] = (hn_reals)hn_load(x + v * HN_LANES);
        }
        return;
    }
    HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
        const size_t at = hn_least(v * HN_LANES, count);
        block[v] = (hn_reals)hn_load_part(x + at, hn_first((count - at) * sizeof *x));
    }
}

static hn_interval range_of(const float *x, size_t count) {
    hn_reals low[HN_BLOCK] = {0};
    hn_reals high[HN_BLOCK] = {0};
    for (size_t i = 0; i < count; i += HN_VECTOR_BYTES) {
        hn_reals block[HN_BLOCK];
        load_block(x + i, count - i, block);
        HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
            low[v] = hn_min(low[v], block[v]);
            high[v] = hn_max(high[v], block[v]);
        }
    }
    HN_UNROLL for (size_t v = 1; v < HN_BLOCK; v++) {
        low[0] = hn_min(low[0], low[v]);
        high[0] = hn_max(high[0], high[v]);
    }
    return (hn_interval){-hn_highest(-low[0]), hn_highest(high[0])};
}

static void quantise(const float *x, size_t count, float factor, int8_t zero_point, bool flip,
                     uint8_t *to) {
    const hn_int8_range range = hn_int8_range_of(zero_point, INT8_MIN, INT8_MAX);
    const hn_vector flipped = flip ? hn_flip(hn_all(0)) : hn_all(0);
    for (size_t i = 0; i < count; i += HN_VECTOR_BYTES) {
        hn_reals block[HN_BLOCK];
        hn_vector steps[HN_BLOCK];
        load_block(x + i, count - i, block);
        HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
            steps[v] = hn_round(block[v] * factor);
        }
        hn_store(to + i, hn_in_lane_order(hn_narrow(steps, range)) ^ flipped);
    }
}

#endif
