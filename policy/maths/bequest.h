// An answer model that was fitted for a forerunner, which had fewer concepts or labels.
#ifndef HUNCH_POLICY_MATHS_BEQUEST_H
#define HUNCH_POLICY_MATHS_BEQUEST_H

#include "policy/maths/answer_model.h"

// Each list gives, for one of the forerunner's, its index in the model.
typedef struct hn_bequest {
    hn_answer_model answers; // For the caller to fill in.
    size_t *questions, *concepts, *labels;
    size_t question_count, concept_count, label_count;
    bool *known;  // [the model's labels] Whether the forerunner had each.
    float *guide; // [the model's labels] Room.
} hn_bequest;

hunch_status hn_bequest_prepare(const hunch_model *model, const hn_forerunner *forerunner,
                                hn_arena *arena, hn_bequest *bequest, hunch_error *error);

// Overwrites an untuned answer model with it. A concept that it lacked stays untuned. A label that
// it lacked is answered as those with like rates were.
void hn_bequest_pass_on(const hunch_model *model, const hn_bequest *bequest,
                        hn_answer_model *answers);

#endif
