// What the kernels share about 512-bit vectors.
#ifndef HUNCH_RUNTIME_VNNI_VECTOR_H
#define HUNCH_RUNTIME_VNNI_VECTOR_H

#include <immintrin.h>

#include "core/graph.h"

// Loops with these unroll fully in each caller, so that arrays of vectors become registers.
#define HN_INLINE static inline __attribute__((always_inline))
#define HN_UNROLL _Pragma("GCC unroll 16")

enum {
    HN_LANES = 16,        // Of 32 bits.
    HN_VECTOR_BYTES = 64, // Also the channels of a block: four vectors of sums, or one of results.
    HN_BLOCK = HN_VECTOR_BYTES / HN_LANES,
};

static inline size_t hn_least(size_t a, size_t b) {
    return a < b ? a : b;
}

// How many pieces of `size` it takes to cover `count`.
static inline size_t hn_pieces(size_t count, size_t size) {
    return (count + size - 1) / size;
}

// Where a share begins, if `count` things are dealt evenly into `shares`.
static inline size_t hn_share_start(size_t count, size_t share, size_t shares) {
    return count * share / shares;
}

// The first `count` bytes or lanes of a vector, or all of them.
static inline __mmask64 hn_first(size_t count) {
    return count < HN_VECTOR_BYTES ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
}

// Adds to each lane the products of its four unsigned and four signed bytes, or of its two pairs of
// signed words. With the intrinsics, GCC 12 copies every sum from register to register.
HN_INLINE __m512i hn_dot_bytes(__m512i sum, __m512i unsigned_bytes, __m512i signed_bytes) {
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(unsigned_bytes), "v"(signed_bytes));
    return sum;
}

HN_INLINE __m512i hn_dot_words(__m512i sum, __m512i a, __m512i b) {
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
}

// Adds 128 to each signed byte, since one side of the multiplication must be unsigned.
HN_INLINE __m512i hn_to_unsigned(__m512i bytes) {
    return _mm512_xor_si512(bytes, _mm512_set1_epi8(INT8_MIN));
}

// A node's int8 zero point and clamp, in every word or byte.
typedef struct hn_int8_range {
    __m512i zero_point, low, high;
} hn_int8_range;

static inline hn_int8_range hn_int8_range_of(const hn_node *node) {
    return (hn_int8_range){_mm512_set1_epi16((int16_t)node->format.zero_point),
                           _mm512_set1_epi8(hn_quantise(node->clamp.low, node->format)),
                           _mm512_set1_epi8(hn_quantise(node->clamp.high, node->format))};
}

HN_INLINE __m512i hn_rescale(__m512i sums, __m512 scales) {
    return _mm512_cvtps_epi32(_mm512_mul_ps(_mm512_cvtepi32_ps(sums), scales));
}

// Narrows a block to int8. Lane 4q + j of vector v becomes byte 16q + 4v + j.
HN_INLINE __m512i hn_narrow(const __m512i steps[HN_BLOCK], hn_int8_range range) {
    const __m512i bytes = _mm512_packs_epi16(
        _mm512_adds_epi16(_mm512_packs_epi32(steps[0], steps[1]), range.zero_point),
        _mm512_adds_epi16(_mm512_packs_epi32(steps[2], steps[3]), range.zero_point));
    return _mm512_min_epi8(_mm512_max_epi8(bytes, range.low), range.high);
}

// Puts the bytes that hn_narrow gives in the order of the vectors and their lanes.
HN_INLINE __m512i hn_in_lane_order(__m512i bytes) {
    return _mm512_permutexvar_epi32(
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), bytes);
}

#endif
