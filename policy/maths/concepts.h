// What the backbone's outputs and a person's answers say about concepts: p(c | x) in the paper.
#ifndef HUNCH_POLICY_MATHS_CONCEPTS_H
#define HUNCH_POLICY_MATHS_CONCEPTS_H

#include "core/model/model.h"
#include "hunch/session.h"

// The words for a certainty in files and messages. An unstated one has "".
#define HN_CERTAINTY_COUNT (HUNCH_CERTAINTY_DEFINITELY + 1)
extern const char *const hn_certainty_names[HN_CERTAINTY_COUNT];

// The most inputs of the head that one question has.
#define HN_MAX_QUESTION_INPUTS (HUNCH_MAX_OPTIONS * HN_MAX_CONCEPT_INPUTS)

// In these, `outputs`, `p` and `inputs` begin at the question's first concept.

// The uncalibrated probability of each concept: the sigmoid of its output, or for the kind `one`
// the softmax. A grade has none, and gets its z-scored value.
void hn_concept_probabilities(const hunch_question *question, const float *outputs, double *p);

// The calibrated chance that a person's answer includes each of the question's options.
void hn_option_chances(const hunch_model *model, const hunch_question *question,
                       const float *outputs, double *chances);

// A concept's output for a subject of which nothing is known.
float hn_usual_output(const hunch_model *model, const hunch_question *question, size_t concept);

// What the head takes for a question that is still open.
void hn_predicted_inputs(const hunch_model *model, const hunch_question *question,
                         const float *outputs, float *inputs);

// What the head takes once it is answered with these options. `outputs` are the question's.
void hn_answered_inputs(const hunch_model *model, const hunch_question *question,
                        const float *outputs, uint64_t options, float *inputs);

// Whether an answer makes the question's i-th concept true. Not for a grade.
static inline bool hn_answer_affirms(const hunch_question *question, uint64_t options, size_t i) {
    return (options >> (question->kind == HUNCH_KIND_YES_NO ? 1 : i)) & 1;
}

// A concept's probability when every answer is as likely as another. Not for a grade.
static inline float hn_even_odds(const hunch_question *question) {
    return question->kind == HUNCH_KIND_ONE ? 1 / (float)question->option_count : 0.5F;
}

// How the inputs of one concept, other than a grade, change as its answer turns to `truth`.
void hn_input_changes(const hunch_model *model, size_t concept, bool truth, float *changes);

// Fails if the head is on logits and lacks the fitted inputs that stand for this question's
// answers.
hunch_status hn_check_answerable(const hunch_model *model, const hunch_question *question,
                                 hunch_error *error);

// Fails unless there is a finite one for each concept.
hunch_status hn_check_concept_outputs(const hunch_model *model, hunch_outputs outputs,
                                      hunch_error *error);

// Fails if `answer` is not one that this question can have.
hunch_status hn_check_answer(const hunch_question *question, hunch_answer answer,
                             hunch_error *error);

#endif
