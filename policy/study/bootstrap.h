// A curve's metric, with intervals from resampling the cases.
//
// Every budget, draw and policy of a study meets the same resamples.
#ifndef HUNCH_POLICY_STUDY_BOOTSTRAP_H
#define HUNCH_POLICY_STUDY_BOOTSTRAP_H

#include "policy/study/study.h"

// The 95% percentile interval is NaN at both ends if there are no resamples.
typedef struct hn_estimate {
    double value, low, high;
} hn_estimate;

// The caller fills in the first part and calls hn_bootstrap_begin.
typedef struct hn_bootstrap {
    const hn_study *study;
    const double *budgets;
    size_t budget_count;
    size_t resamples;

    size_t draws;       // How many have been added.
    const float *marks; // [budgets][cases] Of the draw being added.
    uint32_t *orders;   // [budgets][cases]
    uint32_t *weights;  // [threads][cases]
    double *sums;    // [1 + resamples][budgets] Over the draws. The first row is the table itself.
    double *samples; // [1 + resamples]
} hn_bootstrap;

hunch_status hn_bootstrap_begin(hn_bootstrap *bootstrap, hn_arena *arena, hunch_error *error);

// Adds one draw's marks, a column for each budget.
void hn_bootstrap_add(hn_bootstrap *bootstrap, const float *marks);

// The last draw's at one budget, prepared.
hn_marks hn_bootstrap_marks(const hn_bootstrap *bootstrap, size_t budget);

// These give the mean of the draws.
hn_estimate hn_bootstrap_point(const hn_bootstrap *bootstrap, size_t budget);
hn_estimate hn_bootstrap_area(const hn_bootstrap *bootstrap);

#endif
