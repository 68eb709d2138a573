#include "policy/study/quantile.h"

#include <math.h>
#include <stdlib.h>

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

float hn_quantile(float *values, size_t count, double fraction) {
    if (count == 0) {
        return NAN;
    }
    qsort(values, count, sizeof *values, compare_floats);
    const double place = fraction * (double)(count - 1);
    const double below = values[(size_t)place];
    return (float)(below + (values[(size_t)ceil(place)] - below) * (place - floor(place)));
}
