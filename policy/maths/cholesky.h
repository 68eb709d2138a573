// Symmetric matrices by their Cholesky factor L, which is lower triangular and stored by rows.
#ifndef HUNCH_POLICY_MATHS_CHOLESKY_H
#define HUNCH_POLICY_MATHS_CHOLESKY_H

#include <stddef.h>

typedef struct hn_triangle {
    const float *values; // [side][side]
    size_t side;
} hn_triangle;

// Adds v vᵀ to the lower half of a matrix.
void hn_add_outer(float *matrix, const float *v, size_t side);

// Turns the lower half of a matrix into its factor. No pivot is let fall below `least`.
hn_triangle hn_cholesky(float *matrix, size_t side, float least);

// v = L⁻¹ v
void hn_triangle_solve(hn_triangle factor, float *v);

// v = L⁻ᵀ v
void hn_triangle_solve_transposed(hn_triangle factor, float *v);

// v = Lᵀ v
void hn_triangle_apply_transposed(hn_triangle factor, float *v);

#endif
