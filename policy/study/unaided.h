// How a model does before any answer.
#ifndef HUNCH_POLICY_STUDY_UNAIDED_H
#define HUNCH_POLICY_STUDY_UNAIDED_H

#include "policy/study/table.h"

// A figure that the model has no use for is NaN.
typedef struct hn_unaided {
    size_t cases;
    double accuracy, rmse;    // Of the label, or of a regressed value.
    double concept_error;     // The share of concepts, grades apart, that it gets wrong.
    double concept_rmse;      // Of the grades, in levels.
    double calibration_error; // Of the top label's probability.
} hn_unaided;

// Starts each case of a table, which has its truth and outputs, in the session.
hn_unaided hn_measure_unaided(hunch_session *session, const hn_table *table);

#endif
