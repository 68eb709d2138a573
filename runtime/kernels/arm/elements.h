// What lies between the products. The int8 loops give the bits of the general methods on x86.
#ifndef HUNCH_RUNTIME_KERNELS_ARM_ELEMENTS_H
#define HUNCH_RUNTIME_KERNELS_ARM_ELEMENTS_H

#include "runtime/kernels/arm/vector.h"

// Adds a vector of bytes to a block of lanes that all hold `start`.
HN_INLINE void widen_onto(hn_vector start, int8x16_t bytes, hn_vector lanes[HN_BLOCK]) {
    const int16x8_t words[] = {vmovl_s8(vget_low_s8(bytes)), vmovl_high_s8(bytes)};
    HN_UNROLL for (size_t i = 0; i < 2; i++) {
        lanes[2 * i] = (hn_vector)vaddw_s16((int32x4_t)start, vget_low_s16(words[i]));
        lanes[2 * i + 1] = (hn_vector)vaddw_high_s16((int32x4_t)start, words[i]);
    }
}

// From 0 to 1, floats are in the order of their bits.
HN_INLINE hn_reals clamp_to_unit(hn_reals x) {
    return (hn_reals)vminq_s32(vmaxq_s32((int32x4_t)x, vdupq_n_s32(0)), (int32x4_t)hn_all_reals(1));
}

static void hardswish(const hn_scaled_steps *steps) {
    const hn_scaled_steps s = *steps;
    for (size_t at = 0, c = s.channel; at < s.count; at += HN_VECTOR_BYTES) {
        hn_vector lanes[HN_BLOCK];
        hn_reals results[HN_BLOCK];
        widen_onto((hn_vector)hn_all_reals(HN_ROUNDER), vld1q_s8(s.in + at), lanes);
        HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++, c += HN_LANES) {
            const hn_reals x =
                ((hn_reals)lanes[v] - HN_ROUNDER) * vld1q_f32(s.gain + c) + vld1q_f32(s.bias + c);
            const hn_reals y = x * vld1q_f32(s.factor + c) * clamp_to_unit(x * (1.0F / 6) + 0.5F);
            results[v] = y + s.zero_point + HN_ROUNDER;
        }
        hn_store(s.out + at, hn_rounded_bytes(results));
        c -= c >= s.channels ? s.channels : 0;
    }
}

// The last vector of channels overlaps the one before.
static void total_rows(const int8_t *in, size_t rows, size_t channels, int zero_point,
                       float *sums) {
    // Few enough rows for their sum to fit a word, and for them to stay in the first cache.
    const size_t batch = hn_least(64, 4 + (2 << 10) / channels);
    for (size_t first = 0; first < rows; first += batch) {
        const size_t count = hn_least(rows - first, batch);
        for (size_t c = 0; c < channels; c += HN_VECTOR_BYTES) {
            const size_t at = hn_least(c, channels - HN_VECTOR_BYTES);
            int16x8_t words[2] = {0};
            for (size_t row = first; row < first + count; row++) {
                const int8x16_t x = vld1q_s8(in + row * channels + at);
                words[0] = vaddw_s8(words[0], vget_low_s8(x));
                words[1] = vaddw_high_s8(words[1], x);
            }
            const int16x8_t zeros = vdupq_n_s16((int16_t)(zero_point * (int)count));
            const hn_vector repeated = hn_load_part(&(hn_vector){~0U, ~0U, ~0U, ~0U}, c - at);
            const int8x16x2_t unwanted = vzipq_s8((int8x16_t)repeated, (int8x16_t)repeated);
            HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
                const int16x8_t totals = (words[v / 2] - zeros) & ~(int16x8_t)unwanted.val[v / 2];
                const int32x4_t lanes =
                    v % 2 ? vmovl_high_s16(totals) : vmovl_s16(vget_low_s16(totals));
                float *to = sums + at + v * HN_LANES;
                vst1q_f32(to, vld1q_f32(to) + vcvtq_f32_s32(lanes));
            }
        }
    }
}

// GELU is max(x, 0) less |x| times the normal distribution's tail beyond |x|. The tail's eighth
// root is nearly a quintic, so that no division is needed, and the result is within 2e-6.
HN_INLINE hn_reals gelu_of(hn_reals x) {
#define ALL(value)                                                                                 \
    { value, value, value, value }
    static const hn_reals terms[] = {ALL(0.0019562068F), ALL(-0.0011544081F), ALL(-0.031664371F),
                                     ALL(-0.091521606F), ALL(0.91700887F)};
    const hn_reals size = hn_min(vabsq_f32(x), hn_all_reals(5.5F));
    hn_reals tail = hn_all_reals(-0.00019308709F);
    HN_UNROLL for (size_t i = 0; i < HN_COUNT(terms); i++) {
        tail = hn_multiply_add(tail, size, (hn_reals)hn_reload((const hn_vector *)&terms[i]));
    }
    HN_UNROLL for (size_t i = 0; i < 3; i++) {
        tail *= tail;
    }
    return vfmsq_f32(hn_max(x, hn_all_reals(0)), size, tail);
}

static void gelu(const float *in, size_t count, float *out) {
    size_t at = 0;
    for (; at + HN_BLOCK * HN_LANES <= count; at += HN_BLOCK * HN_LANES) {
        hn_reals y[HN_BLOCK];
        HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
            y[v] = gelu_of(vld1q_f32(in + at + v * HN_LANES));
        }
        HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
            vst1q_f32(out + at + v * HN_LANES, y[v]);
        }
    }
    for (; at < count; at++) {
        out[at] = gelu_of(hn_all_reals(in[at]))[0];
    }
}

#endif
