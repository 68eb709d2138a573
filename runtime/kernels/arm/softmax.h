// What lies between attention's two products, when they are in bytes.
#ifndef HUNCH_RUNTIME_KERNELS_ARM_SOFTMAX_H
#define HUNCH_RUNTIME_KERNELS_ARM_SOFTMAX_H

#include "runtime/kernels/arm/vector.h"

// With this as the highest exponent, the highest weight is 254.
static const hn_reals top_exponent = {5.9196204F, 5.9196204F, 5.9196204F, 5.9196204F};

// Adds 4.196 times 2 to the power x, within 0.2%: a minimax quadratic on the fraction.
HN_INLINE hn_reals add_power_of_two(hn_reals sum, hn_reals x) {
    const float rounder = HN_ROUNDER + 127; // With a float's bias.
    x = vmaxnmq_f32(x, hn_all_reals(-100));
    const hn_reals whole = x + rounder;
    const hn_reals fraction = x - (whole - rounder);
    const hn_reals power = (fraction + 2.9509061F) * fraction + 4.1979707F;
    __asm__("fmla %0.4s, %1.4s, %2.4s" : "+w"(sum) : "w"(power), "w"((hn_vector)whole << 23));
    return sum;
}

// Each lane keeps a running total, and a weight is what that gains once it is rounded. So many
// weights of under half a step still count for as much as they should.
static float weigh_bytes(float *scores, size_t count, float factor, int8_t *weights) {
    const size_t end = hn_round_up(count, HN_VECTOR_BYTES);
    HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
        vst1q_f32(scores + count + v * HN_LANES, hn_all_reals(-INFINITY));
    }
    int32x4_t peaks[2] = {0}; // A score is HN_ROUNDER and its sum, so it is positive.
    for (size_t at = 0; at < end; at += HN_VECTOR_BYTES) {
        const int32x4x4_t x = vld1q_s32_x4((const int32_t *)scores + at);
        HN_UNROLL for (size_t i = 0; i < 2; i++) {
            peaks[i] = vmaxq_s32(peaks[i], vmaxq_s32(x.val[2 * i], x.val[2 * i + 1]));
        }
    }
    const float peak = hn_highest((hn_reals)vmaxq_s32(peaks[0], peaks[1]));
    hn_reals total = {0};
    int8x16_t before = {0};
    for (size_t at = 0; at < end; at += HN_VECTOR_BYTES) {
        hn_vector rounded[HN_BLOCK];
        HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
            const hn_reals below = vld1q_f32(scores + at + v * HN_LANES) - peak;
            total = add_power_of_two(
                total,
                vfmaq_n_f32((hn_reals)hn_reload((const hn_vector *)&top_exponent), below, factor));
            rounded[v] = (hn_vector)(total + HN_ROUNDER);
        }
        const int8x16_t totals = vuzp1q_s8((int8x16_t)hn_low_words(rounded[0], rounded[1]),
                                           (int8x16_t)hn_low_words(rounded[2], rounded[3]));
        const int8x16_t gains = vsubq_s8(totals, vextq_s8(before, totals, 3 * HN_LANES));
        hn_store(weights + at, hn_flip((hn_vector)gains));
        before = totals;
    }
    return hn_total(total);
}

#endif
