#include "policy/maths/vector.h"

#include <stdint.h>
#include <string.h>

// Choosing a clone needs glibc's indirect functions, which run before ThreadSanitizer is ready.
// Clang 14 gives a cloned function a name that other files cannot link to.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__) &&                  \
    !defined(__clang__)
#define CLONED __attribute__((target_clones("avx2", "default")))
#else
#define CLONED
#endif
#define INLINE static inline __attribute__((always_inline))

// Eight lanes are one AVX2 register or two of NEON's. GCC keeps a vector in memory if it is wider
// than a register, so they are held in parts.
#ifdef __x86_64__
#define PART_LANES 8
#else
#define PART_LANES 4
#endif

typedef float part __attribute__((vector_size(PART_LANES * sizeof(float)), aligned(4), may_alias));

typedef struct lanes {
    part parts[HN_LANES / PART_LANES];
} lanes;

INLINE void add_values(lanes *sum, const float *x) {
    for (size_t p = 0; p < HN_LANES / PART_LANES; p++) {
        sum->parts[p] += ((const part *)x)[p];
    }
}

INLINE void add_products(lanes *sum, const float *a, const float *b) {
    for (size_t p = 0; p < HN_LANES / PART_LANES; p++) {
        sum->parts[p] += ((const part *)a)[p] * ((const part *)b)[p];
    }
}

INLINE float total(const lanes *sum) {
#define LANE(i) sum->parts[(i) / PART_LANES][(i) % PART_LANES]
    return ((LANE(0) + LANE(4)) + (LANE(2) + LANE(6))) +
           ((LANE(1) + LANE(5)) + (LANE(3) + LANE(7)));
#undef LANE
}

CLONED void hn_add_rows(float *restrict y, const float *scales, const float *rows, size_t count,
                        size_t n) {
    for (; count >= 4; count -= 4, scales += 4, rows += 4 * n) {
        for (size_t i = 0; i < n; i++) {
            y[i] += (scales[0] * rows[i] + scales[1] * rows[n + i]) +
                    (scales[2] * rows[2 * n + i] + scales[3] * rows[3 * n + i]);
        }
    }
    for (; count > 0; count--, scales++, rows += n) {
        for (size_t i = 0; i < n; i++) {
            y[i] += scales[0] * rows[i];
        }
    }
}

CLONED void hn_add(float *restrict y, const float *x, size_t n) {
    for (size_t i = 0; i < n; i++) {
        y[i] += x[i];
    }
}

CLONED void hn_add_squares(float *restrict y, const float *x, float centre, size_t n) {
    for (size_t i = 0; i < n; i++) {
        y[i] += (x[i] - centre) * (x[i] - centre);
    }
}

CLONED void hn_scale(float *y, float scale, size_t n) {
    for (size_t i = 0; i < n; i++) {
        y[i] *= scale;
    }
}

CLONED float hn_dot(const float *a, const float *b, size_t n) {
    lanes partial = {0};
    size_t i = 0;
    for (; i + HN_LANES <= n; i += HN_LANES) {
        add_products(&partial, a + i, b + i);
    }
    float sum = total(&partial);
    for (; i < n; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

CLONED void hn_multiply(float *restrict y, const float *a, const float *b, size_t n) {
    for (size_t i = 0; i < n; i++) {
        y[i] = a[i] * b[i];
    }
}

CLONED void hn_saturate(float *y, const float *x, size_t n) {
    const float limit = 1e30F;
    for (size_t i = 0; i < n; i++) {
        float value = x[i] == x[i] ? x[i] : 0;
        value = value < limit ? value : limit;
        y[i] = value > -limit ? value : -limit;
    }
}

CLONED float hn_max(const float *x, size_t n) {
    float top = x[0];
#pragma omp simd reduction(max : top)
    for (size_t i = 0; i < n; i++) {
        top = x[i] > top ? x[i] : top;
    }
    return top;
}

// min(|x|, limit), and `limit` for NaN. Comparing the bits keeps a branch out of the caller's loop.
INLINE float magnitude_up_to(float x, float limit) {
    int32_t bits = 0;
    int32_t most = 0;
    memcpy(&bits, &x, sizeof bits);
    memcpy(&most, &limit, sizeof most);
    bits &= INT32_MAX;
    bits = bits < most ? bits : most;
    memcpy(&x, &bits, sizeof x);
    return x;
}

// exp(x) = 2^k × exp(r), where k = round(x / ln 2) and r = x − k ln 2 is within ±0.35. There the
// Taylor series to r^7 is as good as a float.
INLINE float exp_of_negative(float x) {
    const float log2_e = 1.44269504F;
    const float ln2_high = 0.693359375F; // Few bits, so that k times it is exact.
    const float ln2_low = -2.12194440e-4F;
    x = -magnitude_up_to(x, 87);
    const int32_t k = (int32_t)(x * log2_e - 0.5F);
    const float r = (x - (float)k * ln2_high) - (float)k * ln2_low;
    const float r2 = r * r;
    const float tail = (1.0F / 2 + r * (1.0F / 6)) + r2 * ((1.0F / 24 + r * (1.0F / 120)) +
                                                           r2 * (1.0F / 720 + r * (1.0F / 5040)));
    const int32_t bits = (k + 127) << 23;
    float power = 0;
    memcpy(&power, &bits, sizeof power);
    return (1 + (r + r2 * tail)) * power;
}

CLONED void hn_exp(float *restrict y, const float *x, float top, float scale, size_t n) {
    for (size_t i = 0; i < n; i++) {
        y[i] = exp_of_negative((x[i] - top) * scale);
    }
}

CLONED double hn_sum_exp(const float *x, float top, float scale, size_t n) {
    enum {
        BLOCK = 256
    };
    float terms[BLOCK + HN_LANES];
    double sum = 0;
    for (size_t start = 0; start < n; start += BLOCK) {
        const size_t count = n - start < BLOCK ? n - start : BLOCK;
        hn_exp(terms, x + start, top, scale, count);
        memset(terms + count, 0, sizeof(lanes));
        lanes partial = {0};
        for (size_t i = 0; i < count; i += HN_LANES) {
            add_values(&partial, terms + i);
        }
        sum += total(&partial);
    }
    return sum;
}

// Two rows of `a` against `height` rows of `b`. With four, eight sums are in flight, which hides
// the latency of addition, and each load serves at least two of them.
INLINE void add_tile(float *dots, size_t dots_width, const float *a, const float *b, size_t height,
                     size_t n) {
    lanes sums[4][2] = {0};
    for (size_t i = 0; i < n; i += HN_LANES) {
        for (size_t j = 0; j < height; j++) {
            add_products(&sums[j][0], a + i, b + j * n + i);
            add_products(&sums[j][1], a + n + i, b + j * n + i);
        }
    }
    for (size_t j = 0; j < height; j++) {
        dots[j * dots_width] += total(&sums[j][0]);
        dots[j * dots_width + 1] += total(&sums[j][1]);
    }
}

CLONED void hn_add_dots(float *dots, hn_rows a, hn_rows b, size_t n) {
    for (size_t i = 0; i < a.count; i += 2) {
        size_t j = 0;
        for (; j + 4 <= b.count; j += 4) {
            add_tile(dots + j * a.count + i, a.count, a.values + i * n, b.values + j * n, 4, n);
        }
        for (; j < b.count; j++) {
            add_tile(dots + j * a.count + i, a.count, a.values + i * n, b.values + j * n, 1, n);
        }
    }
}
