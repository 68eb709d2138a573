// The statistics that `convert --fit` stores in a model.
#ifndef HUNCH_POLICY_STUDY_FIT_H
#define HUNCH_POLICY_STUDY_FIT_H

#include "policy/study/table.h"

typedef struct hn_fit_request {
    const hunch_model *model; // With its head finished. Any fit that it has is ignored.
    const hn_table *held_out; // With its truth and outputs.
    const hn_table *train;    // With hn_fit_train_parts, filled if it has inputs. Or NULL.
    bool percentile_answers;  // For a head on logits: the 5th and 95th percentiles, not medians.
    hn_progress progress;
} hn_fit_request;

// What to read of the --fit-train table. Only a head that takes logits needs the backbone run over
// it.
static inline unsigned hn_fit_train_parts(const hunch_model *model) {
    const hn_head_input input = model->head.input;
    const bool runs = input == HN_HEAD_LOGITS || input == HN_HEAD_LOGITS_AND_ANSWERS;
    return HN_TABLE_TRUTH | (runs ? HN_TABLE_INPUTS : 0);
}

// The fit's arrays are allocated in `arena`. `fit` may be the model's own.
hunch_status hn_fit_make(const hn_fit_request *request, hn_arena *arena, hn_fit *fit,
                         hunch_error *error);

#endif
