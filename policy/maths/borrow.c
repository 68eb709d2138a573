#include "policy/maths/borrow.h"

#include <math.h>

// What the usual slope counts for, as a sum of the guide's squared deviations.
#define PRIOR 0.1

void hn_borrow(hn_borrowing how, float *values, size_t step) {
    double count = 0;
    double mean_guide = 0;
    double mean_value = 0;
    double squares = PRIOR;
    double products = PRIOR * how.usual_slope;
    for (size_t y = 0; y < how.labels; y++) {
        if (how.known[y]) {
            const double guide = how.guide[y * how.guide_step];
            const double away = guide - mean_guide;
            mean_guide += away / ++count;
            mean_value += (values[y * step] - mean_value) / count;
            squares += away * (guide - mean_guide);
            products += away * (values[y * step] - mean_value);
        }
    }
    for (size_t y = 0; y < how.labels; y++) {
        if (!how.known[y]) {
            const double value =
                mean_value + products / squares * (how.guide[y * how.guide_step] - mean_guide);
            values[y * step] = (float)(how.is_share ? fmin(fmax(value, 0), 1) : value);
        }
    }
}
