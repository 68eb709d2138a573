// The loops over labels and hidden units, where a session spends its time.
//
// They use AVX2 where the CPU has it, and otherwise SSE2 or NEON. Sums always run in eight lanes
// and without fused multiply-add, so every machine gets the same bits.
#ifndef HUNCH_POLICY_MATHS_VECTOR_H
#define HUNCH_POLICY_MATHS_VECTOR_H

#include <stddef.h>

enum {
    HN_LANES = 8,
};

// y += scales · rows, for `count` consecutive rows of `n`.
void hn_add_rows(float *restrict y, const float *scales, const float *rows, size_t count, size_t n);

// y += x
void hn_add(float *restrict y, const float *x, size_t n);

// y += (x − centre)²
void hn_add_squares(float *restrict y, const float *x, float centre, size_t n);

// y ×= scale
void hn_scale(float *y, float scale, size_t n);

float hn_dot(const float *a, const float *b, size_t n);

// y = a × b
void hn_multiply(float *restrict y, const float *a, const float *b, size_t n);

// y = x, held within ±1e30, and 0 for NaN. They may be the same array.
void hn_saturate(float *y, const float *x, size_t n);

// `n` is at least 1.
float hn_max(const float *x, size_t n);

// y = exp((x − top) × scale), to about one part in 10^7, where no exponent is above 0. They are
// held at −87, so that the result is always a normal number.
void hn_exp(float *restrict y, const float *x, float top, float scale, size_t n);

// The sum of what hn_exp would write.
double hn_sum_exp(const float *x, float top, float scale, size_t n);

// Rows of `n` floats, a multiple of HN_LANES, one after another.
typedef struct hn_rows {
    const float *values;
    size_t count;
} hn_rows;

// dots[j × a.count + i] += a[i] · b[j]. `a` has an even number of rows.
void hn_add_dots(float *dots, hn_rows a, hn_rows b, size_t n);

#endif
