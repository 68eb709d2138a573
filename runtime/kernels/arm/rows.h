// Making bytes of fp32, for products in dynamic int8.
#ifndef HUNCH_RUNTIME_KERNELS_ARM_ROWS_H
#define HUNCH_RUNTIME_KERNELS_ARM_ROWS_H

#include "runtime/kernels/arm/vector.h"

// A block of floats. It has zeros past `count`, unless it is known to be `whole`.
HN_INLINE void load_block(const float *x, size_t count, bool whole, hn_reals block[HN_BLOCK]) {
    HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
        const size_t at = whole ? v * HN_LANES : hn_least(v * HN_LANES, count);
        const size_t bytes = whole ? HN_VECTOR_BYTES : (count - at) * sizeof *x;
        block[v] = (hn_reals)hn_load_part(x + at, hn_first(bytes));
    }
}

// Calls an inline function with each block's place and whether it is whole, as a constant.
#define HN_FOR_EACH_BLOCK(count, function, ...)                                                    \
    size_t at = 0;                                                                                 \
    for (; at + HN_VECTOR_BYTES <= (count); at += HN_VECTOR_BYTES) {                               \
        function(at, true, __VA_ARGS__);                                                           \
    }                                                                                              \
    if (at < (count)) {                                                                            \
        function(at, false, __VA_ARGS__);                                                          \
    }

typedef struct extremes {
    hn_reals low[HN_BLOCK], high[HN_BLOCK];
} extremes;

HN_INLINE void widen_extremes(extremes *e, const hn_reals block[HN_BLOCK]) {
    HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
        e->low[v] = hn_min(e->low[v], block[v]);
        e->high[v] = hn_max(e->high[v], block[v]);
    }
}

HN_INLINE void range_block(size_t at, bool whole, const float *x, size_t count, extremes *e) {
    hn_reals block[HN_BLOCK];
    load_block(x + at, count - at, whole, block);
    widen_extremes(e, block);
}

static hn_interval range_of(const float *x, size_t count) {
    extremes e = {0};
    HN_FOR_EACH_BLOCK(count, range_block, x, count, &e)
    return (hn_interval){
        vminvq_f32(hn_min(hn_min(e.low[0], e.low[1]), hn_min(e.low[2], e.low[3]))),
        vmaxvq_f32(hn_max(hn_max(e.high[0], e.high[1]), hn_max(e.high[2], e.high[3])))};
}

HN_INLINE void quantise_block(size_t at, bool whole, const float *x, size_t count, float factor,
                              float rounder, uint8_t *to) {
    hn_reals block[HN_BLOCK];
    load_block(x + at, count - at, whole, block);
    HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
        block[v] = block[v] * factor + rounder;
    }
    hn_store(to + at, hn_rounded_bytes(block));
}

static void quantise(const float *x, size_t count, float factor, int8_t zero_point, bool flip,
                     uint8_t *to) {
    (void)flip; // Rows are signed.
    HN_FOR_EACH_BLOCK(count, quantise_block, x, count, factor, HN_ROUNDER + zero_point, to)
}

HN_INLINE void standardise_block(size_t at, bool whole, const hn_standardising *s) {
    const hn_tokens t = s->tokens;
    hn_reals block[HN_BLOCK];
    hn_reals means[HN_BLOCK] = {0};
    hn_reals factors[HN_BLOCK];
    extremes e;
    load_block(t.first + at, t.depth - at, whole, e.low);
    load_block(t.first + at, t.depth - at, whole, e.high);
    for (size_t token = 0; token < t.count; token++) {
        load_block(t.first + token * t.stride + at, t.depth - at, whole, block);
        widen_extremes(&e, block);
        HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
            means[v] += block[v];
        }
    }
    HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
        means[v] *= 1 / (float)t.count;
        const hn_reals reach = hn_max(e.high[v] - means[v], means[v] - e.low[v]);
        const hn_reals step = hn_max(reach, hn_all_reals(0x1p-40F)) * (1.0F / INT8_MAX);
        vst1q_f32(s->means + at + v * HN_LANES, means[v]);
        vst1q_f32(s->steps + at + v * HN_LANES, step);
        factors[v] = 1 / step;
    }
    int8_t *to = s->bytes + at;
    for (size_t token = 0, pitch = s->pitch; token < t.count; token++, to += pitch) {
        load_block(t.first + token * t.stride + at, t.depth - at, whole, block);
        HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
            block[v] = (block[v] - means[v]) * factors[v] + HN_ROUNDER;
        }
        hn_store(to, hn_rounded_bytes(block));
    }
}

static void standardise(const hn_standardising *s) {
    HN_FOR_EACH_BLOCK(s->tokens.depth, standardise_block, s)
}

#endif
