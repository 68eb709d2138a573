#include "policy/maths/cholesky.h"

#include <math.h>

#include "policy/maths/vector.h"

void hn_add_outer(float *matrix, const float *v, size_t side) {
    for (size_t i = 0; i < side; i++) {
        hn_add_rows(matrix + i * side, &v[i], v, 1, i + 1);
    }
}

hn_triangle hn_cholesky(float *matrix, size_t side, float least) {
    for (size_t i = 0; i < side; i++) {
        float *row = matrix + i * side;
        for (size_t j = 0; j < i; j++) {
            row[j] = (row[j] - hn_dot(row, matrix + j * side, j)) / matrix[j * side + j];
        }
        row[i] = sqrtf(fmaxf(row[i] - hn_dot(row, row, i), least));
    }
    return (hn_triangle){matrix, side};
}

void hn_triangle_solve(hn_triangle factor, float *v) {
    for (size_t i = 0; i < factor.side; i++) {
        const float *row = factor.values + i * factor.side;
        v[i] = (v[i] - hn_dot(row, v, i)) / row[i];
    }
}

void hn_triangle_solve_transposed(hn_triangle factor, float *v) {
    for (size_t i = factor.side; i-- > 0;) {
        const float *row = factor.values + i * factor.side;
        v[i] /= row[i];
        hn_add_rows(v, &(float){-v[i]}, row, 1, i);
    }
}

void hn_triangle_apply_transposed(hn_triangle factor, float *v) {
    for (size_t i = 0; i < factor.side; i++) {
        const float *row = factor.values + i * factor.side;
        hn_add_rows(v, &(float){v[i]}, row, 1, i);
        v[i] *= row[i];
    }
}
