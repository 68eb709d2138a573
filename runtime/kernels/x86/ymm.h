// What the loops need of 256-bit vectors, with AVX2. zmm.h says what each function does.
#ifndef HUNCH_RUNTIME_KERNELS_X86_YMM_H
#define HUNCH_RUNTIME_KERNELS_X86_YMM_H

#define HN_VECTOR_BYTES 32
#define HN_PANEL_VECTORS 2

#include "runtime/kernels/x86/intrinsics.h"

#include "runtime/kernels/loops/types.h"

typedef size_t hn_part;

HN_INLINE hn_part hn_first(size_t bytes) {
    return hn_least(bytes, HN_VECTOR_BYTES);
}

// Every bit of those bytes.
HN_INLINE hn_vector hn_mask_of(hn_part part) {
    static const uint64_t edge[] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, 0, 0, 0, 0};
    return hn_load((const char *)edge + HN_VECTOR_BYTES - part);
}

_Static_assert(HN_SLACK >= HN_VECTOR_BYTES / 2, "half a vector may be read past the end");

HN_INLINE hn_vector hn_load_part(const void *from, hn_part part) {
    if (part == HN_VECTOR_BYTES) {
        return hn_load(from);
    }
    const hn_vector x = part > HN_VECTOR_BYTES / 2
                            ? hn_load(from)
                            : (hn_vector)_mm256_castsi128_si256(_mm_loadu_si128(from));
    return x & hn_mask_of(part);
}

static __attribute__((noinline, cold)) void hn_store_odd(void *to, __m128i x, size_t count) {
    memcpy(to, &x, count);
}

// Stores up to 16 bytes.
HN_INLINE void hn_store_half(char *to, __m128i x, size_t count) {
    if (__builtin_expect(count == sizeof x, true)) {
        _mm_storeu_si128((__m128i *)to, x);
    } else if (count == sizeof x / 2) {
        _mm_storel_epi64((__m128i *)to, x);
    } else {
        hn_store_odd(to, x, count);
    }
}

HN_INLINE void hn_store_row(void *to, hn_vector x, size_t row, hn_part part) {
    const __m256i y = (__m256i)x;
    hn_store_half(to, row ? _mm256_extracti128_si256(y, 1) : _mm256_castsi256_si128(y), part);
}

HN_INLINE void hn_store_part(void *to, hn_vector x, hn_part part) {
    if (part == HN_VECTOR_BYTES) {
        hn_store(to, x);
        return;
    }
    const size_t low = hn_least(part, HN_VECTOR_BYTES / 2);
    hn_store_row(to, x, 0, low);
    hn_store_row((char *)to + low, x, 1, part - low);
}

HN_INLINE void hn_store_words(int16_t *to, hn_vector x) {
    const __m128i low = _mm256_castsi256_si128((__m256i)x);
    _mm_storeu_si128((__m128i *)to, _mm_packs_epi32(low, _mm256_extracti128_si256((__m256i)x, 1)));
}

// Half a vector of signed bytes, as words.
HN_INLINE hn_words hn_load_widened(const void *from) {
    return (hn_words)_mm256_cvtepi8_epi16(_mm_loadu_si128(from));
}

// The words of `a` and `b` in pairs. Word 8q + 4v + j of each goes to lane 4q + j of vector `v`.
HN_INLINE hn_vector hn_zip(hn_words a, hn_words b, size_t v) {
    return (hn_vector)(v ? _mm256_unpackhi_epi16((__m256i)a, (__m256i)b)
                         : _mm256_unpacklo_epi16((__m256i)a, (__m256i)b));
}

// Puts the bytes that hn_narrow gives, for two pixels of such lanes, in the order of the words.
HN_INLINE hn_vector hn_in_zip_order(hn_vector bytes) {
    return (hn_vector)_mm256_permute4x64_epi64((__m256i)bytes, 0xd8);
}

// Stores the low word of each lane at `low` and the high one at `high`, each in half a vector.
HN_INLINE void hn_store_unzipped(void *low, void *high, hn_vector x) {
    const __m256i order = _mm256_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15, //
                                           0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
    x = (hn_vector)_mm256_permute4x64_epi64(_mm256_shuffle_epi8((__m256i)x, order), 0xd8);
    hn_store_row(high, x, 1, HN_VECTOR_BYTES / 2);
    hn_store_row(low, x, 0, HN_VECTOR_BYTES / 2);
}

HN_INLINE hn_vector hn_round(hn_reals x) {
    return (hn_vector)_mm256_cvtps_epi32(x);
}

HN_INLINE hn_reals hn_multiply_add(hn_reals a, hn_reals b, hn_reals c) {
    return _mm256_fmadd_ps(a, b, c);
}

HN_INLINE hn_reals hn_min(hn_reals a, hn_reals b) {
    return _mm256_min_ps(a, b);
}

HN_INLINE hn_reals hn_max(hn_reals a, hn_reals b) {
    return _mm256_max_ps(a, b);
}

HN_INLINE hn_vector hn_max_ints(hn_vector a, hn_vector b) {
    return (hn_vector)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

HN_INLINE hn_vector hn_max_bytes(hn_vector a, hn_vector b) {
    return (hn_vector)_mm256_max_epi8((__m256i)a, (__m256i)b);
}

// Swaps each lane with the one that is 4, 2 or 1 away.
HN_INLINE hn_reals hn_swap(hn_reals x, size_t distance) {
    return distance == 4   ? _mm256_permute2f128_ps(x, x, 1)
           : distance == 2 ? _mm256_shuffle_ps(x, x, 0x4e)
                           : _mm256_shuffle_ps(x, x, 0xb1);
}

HN_INLINE float hn_highest(hn_reals x) {
    x = hn_max(x, hn_swap(x, 4));
    x = hn_max(x, hn_swap(x, 2));
    return hn_max(x, hn_swap(x, 1))[0];
}

HN_INLINE float hn_total(hn_reals x) {
    x += hn_swap(x, 4);
    x += hn_swap(x, 2);
    return (x + hn_swap(x, 1))[0];
}

HN_INLINE int32_t hn_total_ints(hn_vector x) {
    x += (hn_vector)hn_swap((hn_reals)x, 4);
    x += (hn_vector)hn_swap((hn_reals)x, 2);
    return (int32_t)(x + (hn_vector)hn_swap((hn_reals)x, 1))[0];
}

HN_INLINE hn_reals hn_fraction(hn_reals x) {
    return x - _mm256_floor_ps(x);
}

HN_INLINE hn_reals hn_scale_by(hn_reals y, hn_reals x) {
    const hn_vector exponent = hn_round(hn_max(_mm256_floor_ps(x), hn_all_reals(-100)));
    return (hn_reals)((hn_vector)y + (exponent << 23));
}

HN_INLINE hn_vector hn_narrow(const hn_vector steps[HN_BLOCK], hn_int8_range range) {
    const __m256i *x = (const __m256i *)steps;
    const __m256i bytes = _mm256_packs_epi16(
        _mm256_adds_epi16(_mm256_packs_epi32(x[0], x[1]), (__m256i)range.zero_point),
        _mm256_adds_epi16(_mm256_packs_epi32(x[2], x[3]), (__m256i)range.zero_point));
    return (hn_vector)_mm256_min_epi8(_mm256_max_epi8(bytes, (__m256i)range.low),
                                      (__m256i)range.high);
}

HN_INLINE hn_vector hn_in_lane_order(hn_vector bytes) {
    return (hn_vector)_mm256_permutevar8x32_epi32((__m256i)bytes,
                                                  _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

HN_INLINE void hn_interleave(const hn_vector x[HN_STEP_BYTES], hn_vector block[HN_BLOCK]) {
    const __m256i *y = (const __m256i *)x;
    const __m256i low[] = {_mm256_unpacklo_epi8(y[0], y[1]), _mm256_unpacklo_epi8(y[2], y[3])};
    const __m256i high[] = {_mm256_unpackhi_epi8(y[0], y[1]), _mm256_unpackhi_epi8(y[2], y[3])};
    block[0] = (hn_vector)_mm256_unpacklo_epi16(low[0], low[1]);
    block[1] = (hn_vector)_mm256_unpackhi_epi16(low[0], low[1]);
    block[2] = (hn_vector)_mm256_unpacklo_epi16(high[0], high[1]);
    block[3] = (hn_vector)_mm256_unpackhi_epi16(high[0], high[1]);
}

// Transposes the squares of four lanes where they are, and then swaps two of the squares.
HN_INLINE void hn_transpose(hn_vector x[HN_LANES]) {
    __m256i y[HN_LANES];
    HN_UNROLL for (size_t i = 0; i < HN_LANES; i += 4) {
        const __m256i *z = (const __m256i *)x + i;
        const __m256i low[] = {_mm256_unpacklo_epi32(z[0], z[1]),
                               _mm256_unpacklo_epi32(z[2], z[3])};
        const __m256i high[] = {_mm256_unpackhi_epi32(z[0], z[1]),
                                _mm256_unpackhi_epi32(z[2], z[3])};
        y[i] = _mm256_unpacklo_epi64(low[0], low[1]);
        y[i + 1] = _mm256_unpackhi_epi64(low[0], low[1]);
        y[i + 2] = _mm256_unpacklo_epi64(high[0], high[1]);
        y[i + 3] = _mm256_unpackhi_epi64(high[0], high[1]);
    }
    HN_UNROLL for (size_t i = 0; i < 4; i++) {
        x[i] = (hn_vector)_mm256_permute2x128_si256(y[i], y[i + 4], 0x20);
        x[i + 4] = (hn_vector)_mm256_permute2x128_si256(y[i], y[i + 4], 0x31);
    }
}

#endif
