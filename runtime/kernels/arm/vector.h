// What the loops need of NEON. x86/zmm.h says what each function does.
#ifndef HUNCH_RUNTIME_KERNELS_ARM_VECTOR_H
#define HUNCH_RUNTIME_KERNELS_ARM_VECTOR_H

#include <arm_neon.h>

#include "core/simd.h"

#define HN_VECTOR_BYTES 16
#define HN_PANEL_VECTORS 4
#define HN_UNROLL _Pragma("GCC unroll 25")

#include "runtime/kernels/loops/types.h"

// Adding this to a float within 2^22 of 0 leaves the nearest integer in the low bits. The other way
// round, an integer that is added to its bits has become a float. On these cores that is far
// cheaper than a conversion.
#define HN_ROUNDER 0x1.8p23F

typedef size_t hn_part;

HN_INLINE hn_part hn_first(size_t bytes) {
    return hn_least(bytes, HN_VECTOR_BYTES);
}

_Static_assert(HN_SLACK >= HN_VECTOR_BYTES, "a vector may be read past the end");

HN_INLINE hn_vector hn_load_part(const void *from, hn_part part) {
    static const uint64_t edge[] = {UINT64_MAX, UINT64_MAX, 0, 0};
    return part == HN_VECTOR_BYTES
               ? hn_load(from)
               : hn_load(from) & hn_load((const char *)edge + HN_VECTOR_BYTES - part);
}

// Loads a constant anew. Where an instruction overwrites it, a copy from another register would
// take a turn of the vector units, which are the bottleneck.
HN_INLINE hn_vector hn_reload(const hn_vector *constant) {
    return *(const volatile hn_vector *)constant;
}

// It makes no call, which would push the caller's vectors out of their registers.
HN_INLINE void hn_store_part(void *to, hn_vector x, hn_part part) {
    if (part == HN_VECTOR_BYTES) {
        hn_store(to, x);
        return;
    }
    char *at = to;
    if (part & 8) {
        vst1_u8((uint8_t *)at, vget_low_u8((uint8x16_t)x));
        at += 8;
    }
    if (part & 4) {
        const uint32_t lane = part & 8 ? x[2] : x[0];
        memcpy(at, &lane, sizeof lane);
        at += 4;
    }
    uint32_t rest = part & 8 ? (part & 4 ? x[3] : x[2]) : (part & 4 ? x[1] : x[0]);
    HN_UNROLL for (size_t i = 0; i < 3; i++, rest >>= 8) {
        if (i < part % 4) {
            at[i] = (char)rest;
        }
    }
}

HN_INLINE void hn_store_row(void *to, hn_vector x, size_t row, hn_part part) {
    (void)row;
    hn_store_part(to, x, part);
}

HN_INLINE hn_vector hn_round(hn_reals x) {
    return (hn_vector)vcvtnq_s32_f32(x);
}

HN_INLINE hn_reals hn_multiply_add(hn_reals a, hn_reals b, hn_reals c) {
    return vfmaq_f32(c, a, b);
}

HN_INLINE hn_reals hn_min(hn_reals a, hn_reals b) {
    return vminq_f32(a, b);
}

HN_INLINE hn_reals hn_max(hn_reals a, hn_reals b) {
    return vmaxq_f32(a, b);
}

HN_INLINE float hn_highest(hn_reals x) {
    return vmaxvq_f32(x);
}

HN_INLINE float hn_total(hn_reals x) {
    return vaddvq_f32(x);
}

HN_INLINE int32_t hn_total_ints(hn_vector x) {
    return (int32_t)vaddvq_u32(x);
}

HN_INLINE hn_vector hn_saturate_words(int16x8_t low, int16x8_t high) {
    return (hn_vector)vqmovn_high_s16(vqmovn_s16(low), high);
}

// Here the bytes come in the order of the lanes.
HN_INLINE hn_vector hn_narrow(const hn_vector steps[HN_BLOCK], hn_int8_range range) {
    int16x8_t words[2];
    HN_UNROLL for (size_t i = 0; i < 2; i++) {
        words[i] =
            vqmovn_high_s32(vqmovn_s32((int32x4_t)steps[2 * i]), (int32x4_t)steps[2 * i + 1]);
        words[i] = vqaddq_s16(words[i], (int16x8_t)range.zero_point);
    }
    const int8x16_t bytes = (int8x16_t)hn_saturate_words(words[0], words[1]);
    return (hn_vector)vminq_s8(vmaxq_s8(bytes, (int8x16_t)range.low), (int8x16_t)range.high);
}

HN_INLINE hn_vector hn_in_lane_order(hn_vector bytes) {
    return bytes;
}

// Takes each lane of two vectors, or with `high` the others, into one: a0 b0 a2 b2.
HN_INLINE hn_vector hn_alternate(hn_vector a, hn_vector b, bool high) {
    return high ? vtrn2q_u32(a, b) : vtrn1q_u32(a, b);
}

HN_INLINE hn_vector hn_join_halves(hn_vector a, hn_vector b, bool high) {
    return (hn_vector)(high ? vtrn2q_u64((uint64x2_t)a, (uint64x2_t)b)
                            : vtrn1q_u64((uint64x2_t)a, (uint64x2_t)b));
}

// A set defines these. The first lays out a step of a panel as its products want it.
HN_INLINE hn_vector hn_arranged(hn_vector step);
// The low word of each lane of both.
HN_INLINE int16x8_t hn_low_words(hn_vector a, hn_vector b);

// Of floats to which HN_ROUNDER has been added, and which were within 2^15 of 0. It saturates.
HN_INLINE hn_vector hn_rounded_bytes(const hn_reals x[HN_BLOCK]) {
    return hn_saturate_words(hn_low_words((hn_vector)x[0], (hn_vector)x[1]),
                             hn_low_words((hn_vector)x[2], (hn_vector)x[3]));
}

HN_INLINE void hn_transpose(hn_vector x[HN_LANES]) {
    const hn_vector pairs[] = {hn_alternate(x[0], x[1], false), hn_alternate(x[0], x[1], true),
                               hn_alternate(x[2], x[3], false), hn_alternate(x[2], x[3], true)};
    HN_UNROLL for (size_t i = 0; i < HN_LANES; i++) {
        x[i] = hn_arranged(hn_join_halves(pairs[i % 2], pairs[i % 2 + 2], i >= 2));
    }
}

#endif
