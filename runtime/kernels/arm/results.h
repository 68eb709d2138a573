// From sums to int8 results. For a layer with few inputs this is most of the work, so there are
// three ways. All give the nearest integer to the fp32 product of a sum and its scale, as x86 does.
#ifndef HUNCH_RUNTIME_KERNELS_ARM_RESULTS_H
#define HUNCH_RUNTIME_KERNELS_ARM_RESULTS_H

#include "runtime/kernels/arm/vector.h"

typedef enum hn_way {
    HN_ANY,   // Converts to fp32 and back.
    HN_SMALL, // Sums start from the bits of HN_ROUNDER, and so are floats already.
    // They start from the bits of 2^23, whose product with a scale is exact, so that one fused
    // operation takes it away and scales. A negative sum comes out halved, and is clamped anyway.
    HN_RECTIFIED,
} hn_way;

HN_INLINE hn_way hn_way_of(const hn_finish *f) {
    const bool saturates = f->low == INT8_MIN && f->high == INT8_MAX;
    return !f->small || !saturates ? HN_ANY : f->zero_point == INT8_MIN ? HN_RECTIFIED : HN_SMALL;
}

// For a block of channels.
typedef struct hn_rescaling {
    hn_vector starts[HN_BLOCK], scales[HN_BLOCK], addends[HN_BLOCK];
    hn_int8_range range;
} hn_rescaling;

HN_INLINE void hn_rescaling_set(hn_rescaling *s, const hn_finish *f, hn_way way, size_t vectors,
                                const int32_t *offsets, const float *scales) {
    const hn_reals base = hn_all_reals(way == HN_ANY ? 0 : way == HN_SMALL ? HN_ROUNDER : 0x1p23F);
    HN_UNROLL for (size_t v = 0; v < vectors; v++) {
        s->starts[v] = hn_load(offsets + v * HN_LANES) + (hn_vector)base;
        s->scales[v] = hn_load(scales + v * HN_LANES);
        s->addends[v] = (hn_vector)(-base * (hn_reals)s->scales[v]);
    }
    s->range = hn_int8_range_of(f->zero_point, f->low, f->high);
}

// Lanes past the last of `vectors` hold anything.
HN_INLINE hn_vector hn_scaled(const hn_rescaling *s, const hn_vector sums[HN_BLOCK], size_t vectors,
                              hn_way way) {
    hn_vector steps[HN_BLOCK];
    HN_UNROLL for (size_t v = 0; v < vectors; v++) {
        const hn_reals x = (hn_reals)sums[v];
        const hn_reals scale = (hn_reals)s->scales[v];
        if (way == HN_RECTIFIED) { // An even zero point leaves ties as they would fall.
            const hn_reals y = hn_multiply_add(x, scale, (hn_reals)hn_reload(&s->addends[v]));
            steps[v] = (hn_vector)(y + (HN_ROUNDER + INT8_MIN));
        } else {
            steps[v] = way == HN_SMALL ? (hn_vector)((x - HN_ROUNDER) * scale + HN_ROUNDER)
                                       : hn_round(hn_to_reals(sums[v]) * scale);
        }
    }
    HN_UNROLL for (size_t v = vectors; v < HN_BLOCK; v++) {
        steps[v] = steps[v < 2 ? 0 : v - 2];
    }
    if (way == HN_ANY) {
        return hn_narrow(steps, s->range);
    }
    const int16x8_t zero_point = (int16x8_t)(way == HN_SMALL ? s->range.zero_point : hn_all(0));
    return hn_saturate_words(hn_low_words(steps[0], steps[1]) + zero_point,
                             hn_low_words(steps[2], steps[3]) + zero_point);
}

// Calls an inline function with the way as a constant last argument.
#define HN_WITH_WAY(way, function, ...)                                                            \
    ((way) == HN_RECTIFIED ? function(__VA_ARGS__, HN_RECTIFIED)                                   \
     : (way) == HN_SMALL   ? function(__VA_ARGS__, HN_SMALL)                                       \
                           : function(__VA_ARGS__, HN_ANY))

#endif
