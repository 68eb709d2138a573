// What the backbone's outputs and a person's answers say about concepts: p(c | x) in the paper.
#ifndef HUNCH_POLICY_MATHS_CONCEPTS_H
#define HUNCH_POLICY_MATHS_CONCEPTS_H

#include "core/model/model.h"
#include "hunch/session.h"

// The words for a certainty in files and messages. An unstated one has "".
#define HN_CERTAINTY_COUNT (HUNCH_CERTAINTY_DEFINITELY + 1)
extern const char *const hn_certainty_names[HN_CERTAINTY_COUNT];

// In these, `outputs`, `p` and `inputs` begin at the question's first concept.

// The uncalibrated probability of each concept: the sigmoid of its output, or for the kind `one`
// the softmax. A grade has none, and gets its z-scored value.
void hn_concept_probabilities(const hunch_question *question, const float *outputs, double *p);

// The calibrated chance that a person's answer includes each of the question's options.
void hn_option_chances(const hunch_model *model, const hunch_question *question,
                       const float *outputs, double *chances);

// What the head takes for a question that is still open.
void hn_predicted_inputs(const hunch_model *model, const hunch_question *question,
                         const float *outputs, float *inputs);

// What the head takes once it is answered with these options.
void hn_answered_inputs(const hunch_model *model, const hunch_question *question, uint64_t options,
                        float *inputs);

// Whether an answer makes the question's i-th concept true. Not for a grade.
static inline bool hn_answer_affirms(const hunch_question *question, uint64_t options, size_t i) {
    return (options >> (question->kind == HUNCH_KIND_YES_NO ? 1 : i)) & 1;
}

// A concept's probability when every answer is as likely as another. Not for a grade.
static inline float hn_even_odds(const hunch_question *question) {
    return question->kind == HUNCH_KIND_ONE ? 1 / (float)question->option_count : 0.5F;
}

// What the head takes for one concept, other than a grade, that is known to be true or false.
float hn_known_input(const hunch_model *model, size_t concept, bool truth);

// Fails if the head is on logits and lacks the fitted inputs that stand for this question's
// answers.
hunch_status hn_check_answerable(const hunch_model *model, const hunch_question *question,
                                 hunch_error *error);

// Fails if `answer` is not one that this question can have.
hunch_status hn_check_answer(const hunch_question *question, hunch_answer answer,
                             hunch_error *error);

#endif
