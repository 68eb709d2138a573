// Takes the place of the header of this name, so that any CPU can run any x86 kernel set. SIMDe has
// most of the intrinsics in portable C. The rest are here, as Intel's guide defines them.
#ifndef HUNCH_TESTS_SIMULATED_INTRINSICS_H
#define HUNCH_TESTS_SIMULATED_INTRINSICS_H

#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_INLINE
#include <math.h>
#include <simde/x86/avx512.h>
#include <simde/x86/fma.h>

#define HN_INLINE static __attribute__((unused))
#define HN_UNROLL
#define HN_SETTLE(x) (void)(x)

#define HN_DOT_512(name, sum, a, b) simulate_##name(&(sum), &(a), &(b), 16)
#define HN_DOT_256(name, sum, a, b) simulate_##name(&(sum), &(a), &(b), 8)
#define HN_ADD_256(sum, x) ((sum) += (__typeof__(sum))(x))

HN_INLINE void simulate_dpbusd(void *sums, const void *a, const void *b, size_t lanes) {
    for (size_t i = 0; i < 4 * lanes; i++) {
        ((uint32_t *)sums)[i / 4] += (uint32_t)(((const uint8_t *)a)[i] * ((const int8_t *)b)[i]);
    }
}

HN_INLINE void simulate_dpwssd(void *sums, const void *a, const void *b, size_t lanes) {
    for (size_t i = 0; i < 2 * lanes; i++) {
        ((uint32_t *)sums)[i / 2] += (uint32_t)(((const int16_t *)a)[i] * ((const int16_t *)b)[i]);
    }
}

HN_INLINE void simulate_masked_copy(void *to, const void *from, uint64_t mask) {
    for (size_t i = 0; i < 64; i++) {
        if (mask >> i & 1) {
            ((char *)to)[i] = ((const char *)from)[i];
        }
    }
}

HN_INLINE simde__m512i simulate_masked_load(uint64_t mask, const void *from) {
    simde__m512i x = {0};
    simulate_masked_copy(&x, from, mask);
    return x;
}

HN_INLINE void simulate_masked_store(void *to, uint64_t mask, simde__m512i x) {
    simulate_masked_copy(to, &x, mask);
}

typedef int32_t simulated_ints __attribute__((vector_size(64)));

HN_INLINE simde__m512i simulate_round(simde__m512 x) {
    simulated_ints y;
    for (size_t i = 0; i < 16; i++) {
        y[i] = fabsf(x[i]) < 0x1p31F ? (int32_t)rintf(x[i]) : INT32_MIN;
    }
    return (simde__m512i)y;
}

HN_INLINE simde__m512 simulate_fraction(simde__m512 x) {
    for (size_t i = 0; i < 16; i++) {
        x[i] -= floorf(x[i]);
    }
    return x;
}

HN_INLINE float simulate_fold(simde__m512 x, int add) {
    for (size_t i = 1; i < 16; i++) {
        x[0] = add ? x[0] + x[i] : fmaxf(x[0], x[i]);
    }
    return x[0];
}

HN_INLINE int32_t simulate_total(simde__m512i x) {
    uint32_t total = 0;
    for (size_t i = 0; i < 16; i++) {
        total += (uint32_t)((simulated_ints)x)[i];
    }
    return (int32_t)total;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
#undef _mm512_maskz_loadu_epi8
#undef _mm512_mask_storeu_epi8
#undef _mm512_cvtps_epi32
#undef _mm512_reduce_ps
#undef _mm512_reduce_max_ps
#undef _mm512_reduce_add_ps
#undef _mm512_reduce_add_epi32
#define __mmask64 uint64_t
#define _mm512_maskz_loadu_epi8 simulate_masked_load
#define _mm512_mask_storeu_epi8 simulate_masked_store
#define _mm512_cvtps_epi32 simulate_round
#define _mm512_reduce_ps(x, downwards) simulate_fraction(x)
#define _mm512_reduce_max_ps(x) simulate_fold(x, 0)
#define _mm512_reduce_add_ps(x) simulate_fold(x, 1)
#define _mm512_reduce_add_epi32 simulate_total
// NOLINTEND(bugprone-reserved-identifier)

#endif
