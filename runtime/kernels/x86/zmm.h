// What the loops need of 512-bit vectors.
#ifndef HUNCH_RUNTIME_KERNELS_X86_ZMM_H
#define HUNCH_RUNTIME_KERNELS_X86_ZMM_H

#define HN_VECTOR_BYTES 64
#define HN_PANEL_VECTORS 4

#include "runtime/kernels/x86/intrinsics.h"

#include "runtime/kernels/loops/types.h"

// The first bytes of a vector.
typedef __mmask64 hn_part;

HN_INLINE hn_part hn_first(size_t bytes) {
    return bytes < HN_VECTOR_BYTES ? ((uint64_t)1 << bytes) - 1 : UINT64_MAX;
}

// The other bytes are 0.
HN_INLINE hn_vector hn_load_part(const void *from, hn_part part) {
    return (hn_vector)_mm512_maskz_loadu_epi8(part, from);
}

HN_INLINE void hn_store_part(void *to, hn_vector x, hn_part part) {
    _mm512_mask_storeu_epi8(to, part, (__m512i)x);
}

// A vector of results has HN_BLOCK / HN_PANEL_VECTORS rows of a panel. This stores one of them.
HN_INLINE void hn_store_row(void *to, hn_vector x, size_t row, hn_part part) {
    (void)row;
    hn_store_part(to, x, part);
}

// Stores each lane as a word, in half a vector.
HN_INLINE void hn_store_words(int16_t *to, hn_vector x) {
    _mm256_storeu_si256((__m256i *)to, _mm512_cvtsepi32_epi16((__m512i)x));
}

HN_INLINE hn_vector hn_round(hn_reals x) {
    return (hn_vector)_mm512_cvtps_epi32(x);
}

HN_INLINE hn_reals hn_multiply_add(hn_reals a, hn_reals b, hn_reals c) {
    return _mm512_fmadd_ps(a, b, c);
}

// These two give `b` if either is not a number.
HN_INLINE hn_reals hn_min(hn_reals a, hn_reals b) {
    return _mm512_min_ps(a, b);
}

HN_INLINE hn_reals hn_max(hn_reals a, hn_reals b) {
    return _mm512_max_ps(a, b);
}

HN_INLINE hn_vector hn_max_ints(hn_vector a, hn_vector b) {
    return (hn_vector)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

HN_INLINE hn_vector hn_max_bytes(hn_vector a, hn_vector b) {
    return (hn_vector)_mm512_max_epi8((__m512i)a, (__m512i)b);
}

// These three are over the lanes of one vector.
HN_INLINE float hn_highest(hn_reals x) {
    return _mm512_reduce_max_ps(x);
}

HN_INLINE float hn_total(hn_reals x) {
    return _mm512_reduce_add_ps(x);
}

HN_INLINE int32_t hn_total_ints(hn_vector x) {
    return _mm512_reduce_add_epi32((__m512i)x);
}

// x less the whole number below it.
HN_INLINE hn_reals hn_fraction(hn_reals x) {
    return _mm512_reduce_ps(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
}

// y times 2 to the power of the whole number below x. y is from 1/2 to 2, and x is at most 0.
HN_INLINE hn_reals hn_scale_by(hn_reals y, hn_reals x) {
    return _mm512_scalef_ps(y, x);
}

// Narrows a block to int8. Lane 4q + j of vector v becomes byte 16q + 4v + j.
HN_INLINE hn_vector hn_narrow(const hn_vector steps[HN_BLOCK], hn_int8_range range) {
    const __m512i *x = (const __m512i *)steps;
    const __m512i bytes = _mm512_packs_epi16(
        _mm512_adds_epi16(_mm512_packs_epi32(x[0], x[1]), (__m512i)range.zero_point),
        _mm512_adds_epi16(_mm512_packs_epi32(x[2], x[3]), (__m512i)range.zero_point));
    return (hn_vector)_mm512_min_epi8(_mm512_max_epi8(bytes, (__m512i)range.low),
                                      (__m512i)range.high);
}

// Puts the bytes that hn_narrow gives in the order of the vectors and their lanes.
HN_INLINE hn_vector hn_in_lane_order(hn_vector bytes) {
    return (hn_vector)_mm512_permutexvar_epi32(
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), (__m512i)bytes);
}

// Makes a block in which each lane has a byte of each of `x`, in the order that hn_narrow undoes.
HN_INLINE void hn_interleave(const hn_vector x[HN_STEP_BYTES], hn_vector block[HN_BLOCK]) {
    const __m512i *y = (const __m512i *)x;
    const __m512i low[] = {_mm512_unpacklo_epi8(y[0], y[1]), _mm512_unpacklo_epi8(y[2], y[3])};
    const __m512i high[] = {_mm512_unpackhi_epi8(y[0], y[1]), _mm512_unpackhi_epi8(y[2], y[3])};
    block[0] = (hn_vector)_mm512_unpacklo_epi16(low[0], low[1]);
    block[1] = (hn_vector)_mm512_unpackhi_epi16(low[0], low[1]);
    block[2] = (hn_vector)_mm512_unpacklo_epi16(high[0], high[1]);
    block[3] = (hn_vector)_mm512_unpackhi_epi16(high[0], high[1]);
}

// Each round interleaves the first half of the vectors with the second. Four make a transpose.
HN_INLINE void hn_transpose(hn_vector x[HN_LANES]) {
    const hn_vector low = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    const hn_vector high = low + HN_LANES / 2;
    HN_UNROLL for (size_t round = 0; round < 4; round++) {
        hn_vector mixed[HN_LANES];
        HN_UNROLL for (size_t i = 0; i < HN_LANES; i++) {
            mixed[i] = (hn_vector)_mm512_permutex2var_epi32(
                (__m512i)x[i / 2], (__m512i)(i % 2 ? high : low), (__m512i)x[i / 2 + HN_LANES / 2]);
        }
        HN_UNROLL for (size_t i = 0; i < HN_LANES; i++) {
            x[i] = mixed[i];
        }
    }
}

#endif
