// Fitting how people answer to the answers in a table, whether ideal or real.
#ifndef HUNCH_POLICY_STUDY_ANSWER_FIT_H
#define HUNCH_POLICY_STUDY_ANSWER_FIT_H

#include "policy/study/table.h"

typedef struct hn_sample {
    const hunch_model *model; // It has passed hn_answer_model_create.
    const hn_case **cases;
    size_t count; // May be 0.
} hn_sample;

// Replaces the values of an answer model.
hunch_status hn_fit_answers(hn_sample sample, hn_answer_model *answers, hunch_error *error);

// Weighs each certainty by how closely the answers so stated follow their labels' concept rates.
// The weights are all 1 if the sample does not tell certainties apart.
hunch_status hn_fit_certainty(hn_sample sample, double weights[HN_CERTAINTY_COUNT],
                              hunch_error *error);

#endif
