// An int8 tensor times a value for each channel, as in a squeeze-and-excite block, to x86's bits.
#ifndef HUNCH_RUNTIME_KERNELS_ARM_GATE_H
#define HUNCH_RUNTIME_KERNELS_ARM_GATE_H

#include "runtime/kernels/arm/results.h"

HN_INLINE void gate_vector(const hn_gating *g, const hn_rescaling *scaling, const int8_t *in,
                           const int16_t *gates, int8_t *out) {
    const int8x16_t x = vld1q_s8(in);
    const int8x16_t zero = vdupq_n_s8(g->zero_point);
    const int16x8_t words[] = {vsubl_s8(vget_low_s8(x), vget_low_s8(zero)), vsubl_high_s8(x, zero)};
    hn_vector products[HN_BLOCK];
    HN_UNROLL for (size_t i = 0; i < 2; i++) {
        const int16x8_t gate = vld1q_s16(gates + 8 * i);
        const int32x4_t starts[] = {(int32x4_t)hn_reload(scaling->starts),
                                    (int32x4_t)hn_reload(scaling->starts)};
        products[2 * i] =
            (hn_vector)vmlal_s16(starts[0], vget_low_s16(words[i]), vget_low_s16(gate));
        products[2 * i + 1] = (hn_vector)vmlal_high_s16(starts[1], words[i], gate);
    }
    hn_store(out, hn_scaled(scaling, products, HN_BLOCK, HN_SMALL));
}

static void gate(const hn_gating *gating) {
    const hn_gating g = *gating;
    hn_rescaling scaling = {.starts = {(hn_vector)hn_all_reals(HN_ROUNDER)},
                            .range = hn_int8_range_of(g.out_zero_point, INT8_MIN, INT8_MAX)};
    HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
        scaling.scales[v] = (hn_vector)hn_all_reals(g.scale);
    }
    size_t at = 0;
    size_t c = 0;
    for (; at + HN_VECTOR_BYTES <= g.count; at += HN_VECTOR_BYTES) {
        gate_vector(&g, &scaling, g.in + at, g.gates + c, g.out + at);
        c += HN_VECTOR_BYTES;
        c -= c >= g.channels ? g.channels : 0;
    }
    int8_t last[HN_VECTOR_BYTES];
    gate_vector(&g, &scaling, g.in + at, g.gates + c, last);
    memcpy(g.out + at, last, g.count - at);
}

#endif
