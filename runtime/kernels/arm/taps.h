// Depthwise convolutions straight from the input, for a core without the dot product.
#ifndef HUNCH_RUNTIME_KERNELS_ARM_TAPS_H
#define HUNCH_RUNTIME_KERNELS_ARM_TAPS_H

#include "runtime/kernels/arm/window.h"

// Two products fit in a word.
HN_INLINE void tap_pixel(const tapped_line *l, size_t x, bool edge, const hn_rescaling *scaling,
                         const int8x16_t *taps, size_t side, hn_way way) {
    hn_vector sums[HN_BLOCK];
    HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
        sums[v] = scaling->starts[v];
    }
    HN_UNROLL for (size_t tap = 0; tap < side * side; tap += 2) {
        int8x16_t in = vld1q_s8(tap_at(l, x, tap, side, edge));
        int16x8_t words[] = {vmull_s8(vget_low_s8(in), vget_low_s8(taps[tap])),
                             vmull_high_s8(in, taps[tap])};
        if (tap + 1 < side * side) {
            in = vld1q_s8(tap_at(l, x, tap + 1, side, edge));
            words[0] = vmlal_s8(words[0], vget_low_s8(in), vget_low_s8(taps[tap + 1]));
            words[1] = vmlal_high_s8(words[1], in, taps[tap + 1]);
        }
        HN_UNROLL for (size_t i = 0; i < 2; i++) {
            sums[2 * i] = (hn_vector)vaddw_s16((int32x4_t)sums[2 * i], vget_low_s16(words[i]));
            sums[2 * i + 1] = (hn_vector)vaddw_high_s16((int32x4_t)sums[2 * i + 1], words[i]);
        }
    }
    hn_store(l->out + x * l->patch->stride, hn_scaled(scaling, sums, HN_BLOCK, way));
}

HN_INLINE void tap_by(hn_tapped_patch p, size_t side, hn_way way) {
    hn_rescaling scaling;
    const int8x16_t *taps = read_filter(p.filter, &p.finish, way, &scaling);
    int8x16_t held[3 * 3]; // In registers.
    HN_UNROLL for (size_t i = 0; i < HN_COUNT(held); i++) {
        held[i] = taps[i];
    }
    HN_FOR_EACH_OUTPUT(p, side, tap_pixel, &scaling, side == 3 ? held : taps, side, way)
}

static void tap_patch(const hn_tapped_patch *patch) {
    const hn_way way = hn_way_of(&patch->finish);
    if (patch->side == 3) {
        HN_WITH_WAY(way, tap_by, *patch, 3);
    } else {
        HN_WITH_WAY(way, tap_by, *patch, 5);
    }
}

#endif
