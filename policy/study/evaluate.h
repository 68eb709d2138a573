// Playing a table's answers under a policy: the metric at each budget.
#ifndef HUNCH_POLICY_STUDY_EVALUATE_H
#define HUNCH_POLICY_STUDY_EVALUATE_H

#include "policy/study/bootstrap.h"
#include "policy/study/screening.h"

typedef struct hn_point {
    double budget;
    hn_estimate metric;
    double spent;             // The mean over the cases.
    double top_five;          // The share of cases whose label is among the first five, or NaN.
    double calibration_error; // NaN for regression.
    double listed;            // The share of cases that get a shortlist.
    double coverage;          // The share of shortlists that hold the true label, and
    double shortlist;         // their mean length. Both are NaN if the policy has none.
    hn_screening *screenings; // [decisions]
} hn_point;

typedef struct hn_trace_step {
    hunch_choice choice;
    hunch_prediction after;
} hn_trace_step;

typedef struct hn_trace {
    hunch_prediction before;
    hn_trace_step *steps;
    size_t step_count;
} hn_trace;

typedef struct hn_curve {
    hn_point *points;
    size_t point_count;
    hn_estimate area; // See hn_curve_area.
    size_t draws;     // How many its figures are the mean of.
    hn_trace *traces; // [cases] At the largest budget, in the first draw. NULL unless asked for.
} hn_curve;

typedef struct hn_evaluation {
    const hunch_policy *policy;
    const double *budgets; // They increase, and take the place of the policy's own.
    size_t budget_count;   // At least 1.
    size_t resamples;      // For the intervals. With 0 there are none.
    bool trace;
} hn_evaluation;

// Each point is what sessions with that budget give. The curve is allocated in `arena`.
hunch_status hn_evaluate(hn_study *study, const hn_evaluation *evaluation, hn_arena *arena,
                         hn_curve *curve, hunch_error *error);

#endif
