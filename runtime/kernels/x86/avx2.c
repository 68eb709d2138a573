// AMD Zen 1 to 3, and Intel's Core processors from Haswell on.
#include "runtime/kernels/sets.h"
#include "runtime/kernels/x86/ymm.h"

#define HN_SPLITS_ROWS true
#define HN_STACK_DEPTH 2
#define HN_BYTE_ROWS(vectors) 5

HN_INLINE hn_vector hn_dot_words(hn_vector sum, hn_vector a, hn_vector b) {
    HN_ADD_256(sum, _mm256_madd_epi16((__m256i)a, (__m256i)b));
    return sum;
}

// Each pair of products saturates at 16 bits. That holds 255 times 128, so a pair is exact if its
// signed bytes have opposite signs, or add up to no more than 128.
HN_INLINE hn_vector hn_dot_bytes(hn_vector sum, hn_vector unsigned_bytes, hn_vector signed_bytes) {
    const __m256i pairs = _mm256_maddubs_epi16((__m256i)unsigned_bytes, (__m256i)signed_bytes);
    return hn_dot_words(sum, (hn_vector)pairs, hn_all(0x10001));
}

#include "runtime/kernels/loops/common.h"
#include "runtime/kernels/loops/sliding.h"
#include "runtime/kernels/loops/winograd.h"

// Every bit of the steps that are sure to be exact.
HN_INLINE __m256i exact_steps(__m256i x) {
    const __m256i pairs = _mm256_abs_epi16(_mm256_maddubs_epi16(_mm256_set1_epi8(1), x));
    const __m256i excess = _mm256_subs_epu16(pairs, _mm256_set1_epi16(128));
    return _mm256_cmpeq_epi32(excess, _mm256_setzero_si256());
}

// Clamps the steps that are not `exact` to where they are.
HN_INLINE __m256i make_exact(__m256i x, __m256i exact) {
    const __m256i clamped =
        _mm256_min_epi8(_mm256_max_epi8(x, _mm256_set1_epi8(-64)), _mm256_set1_epi8(64));
    return _mm256_blendv_epi8(clamped, x, exact);
}

HN_INLINE unsigned lanes_without(__m256i bits) {
    return 0xff & ~(unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(bits));
}

HN_INLINE void add_extras(hn_extra_steps *extras, size_t first, __m256i x, unsigned lanes) {
    int8_t steps[HN_LANES][HN_STEP_BYTES];
    hn_store(steps, (hn_vector)x);
    for (; lanes; lanes &= lanes - 1, extras->end++) {
        const unsigned lane = (unsigned)__builtin_ctz(lanes);
        extras->end->step = (uint16_t)(first + lane);
        extras->end->slot = extras->slot;
        memcpy(extras->end->bytes, steps[lane], HN_STEP_BYTES);
    }
}

// A byte less the centre is within 191 of 0, so it takes at most three parts of 64.
HN_INLINE void split_vector(__m256i x, __m256i centre, size_t step, uint8_t *to,
                            hn_extra_steps *extras) {
    const __m256i wrapped = _mm256_sub_epi8(x, centre);
    const __m256i bounded = _mm256_subs_epi8(x, centre);
    const __m256i exact =
        _mm256_and_si256(exact_steps(bounded), _mm256_cmpeq_epi32(wrapped, bounded));
    if (!lanes_without(exact)) {
        hn_store(to + step * HN_STEP_BYTES, (hn_vector)wrapped);
        return;
    }
    const __m256i first = make_exact(bounded, exact);
    const __m256i rest = _mm256_sub_epi8(wrapped, first);
    const __m256i rest_exact = exact_steps(rest);
    const __m256i second = make_exact(rest, rest_exact);
    hn_store(to + step * HN_STEP_BYTES, (hn_vector)first);
    add_extras(extras, step, second, lanes_without(exact));
    add_extras(extras, step, _mm256_sub_epi8(rest, second), lanes_without(rest_exact));
}

static int32_t split_row(const uint8_t *row, hn_runs runs, int8_t centre, uint8_t *to,
                         hn_extra_steps *extras) {
    const hn_vector centres = (hn_vector)_mm256_set1_epi8(centre);
    const size_t run_steps = hn_pieces(runs.bytes, HN_STEP_BYTES);
    hn_extra_steps added = *extras;
    hn_vector sums = {0};
    for (size_t run = 0; run < runs.count; run++, row += runs.pitch) {
        for (size_t at = 0; at < runs.bytes; at += HN_VECTOR_BYTES) {
            const hn_part part = hn_first(runs.bytes - at);
            const hn_vector x = hn_load_part(row + at, part);
            const hn_vector less = part < HN_VECTOR_BYTES ? centres & hn_mask_of(part) : centres;
            sums = hn_dot_bytes(sums, hn_all(0x1010101), x);
            split_vector((__m256i)x, (__m256i)less, run * run_steps + at / HN_STEP_BYTES, to,
                         &added);
        }
    }
    extras->end = added.end;
    return hn_total_ints(sums);
}

static void widen(const int8_t *from, size_t count, uint8_t *to) {
    for (size_t i = 0; i < count; i += HN_VECTOR_BYTES / 2) {
        hn_store(to + 2 * i, (hn_vector)hn_load_widened(from + i));
    }
}

// The costs are as measured on Zen 3.
static const hn_kernels set_loops = {
    HN_COMMON_LOOPS,        HN_WINOGRAD_LOOPS, .byte_cost = 3.5F, .word_cost = 2.2F,
    .split_row = split_row, .widen = widen,    .slide = slide,
};

const hn_kernel_set hn_avx2_set = {
    .name = "avx2",
    .needs = {&cpuinfo_isa.avx2, &cpuinfo_isa.fma3},
    .kernels = &set_loops,
};
