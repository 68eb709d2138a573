// Making probabilities mean what they say, from held-out cases with their truth and outputs.
#ifndef HUNCH_POLICY_STUDY_CALIBRATE_H
#define HUNCH_POLICY_STUDY_CALIBRATE_H

#include "policy/study/fit.h"

// These fill in their part of `fit` from `arena`, if the model has a use for it. The caller frees
// `scratch`.
typedef struct hn_fitting {
    const hn_fit_request *request;
    hn_fit fit;
    hn_arena *arena;
    hn_arena scratch;
} hn_fitting;

// One isotonic regression of the true answers on p, pooled over all concepts but grades.
hunch_status hn_fit_isotonic(hn_fitting *fitting, hunch_error *error);

// The temperature that gives the true labels their highest likelihood before any answer.
hunch_status hn_fit_temperature(hn_fitting *fitting, hunch_error *error);

#endif
