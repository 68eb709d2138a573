#include "policy/maths/answer_model.h"

#include <math.h>

// Untuned, people are taken to depart from a label's concepts this often.
#define UNTUNED_SLIP 0.2F

float hn_answer_share(const hunch_question *question, double value) {
    if (question->kind == HUNCH_KIND_GRADE) {
        const double lowest = question->options[0].level;
        value = (value - lowest) / (question->options[question->option_count - 1].level - lowest);
    }
    return value > 0 ? (float)(value < 1 ? value : 1) : 0;
}

float hn_answer_said(const hunch_question *question, uint64_t options, size_t i) {
    if (question->kind == HUNCH_KIND_GRADE) {
        return hn_answer_share(question, question->options[__builtin_ctzll(options)].level);
    }
    return hn_answer_affirms(question, options, i);
}

static hunch_status check_model(const hunch_model *model, hunch_error *error) {
    if (model->task == HUNCH_TASK_REGRESSION) {
        return hn_unsupported(error, "infogain needs labels, and this model predicts a value");
    }
    if (model->fit.concept_rates.count == 0) {
        return hn_unsupported(error,
                              "infogain needs each label's concept rates: convert the model \"%s\" "
                              "with --fit",
                              model->name);
    }
    if (model->concept_count > HN_ANSWER_MODEL_CONCEPTS ||
        model->fit.concept_rates.count > HN_ANSWER_MODEL_MEANS) {
        return hn_fail(error, HUNCH_ERROR_LIMIT,
                       "infogain takes up to %d concepts, and up to %d labels times concepts",
                       HN_ANSWER_MODEL_CONCEPTS, HN_ANSWER_MODEL_MEANS);
    }
    return HUNCH_OK;
}

hunch_status hn_answer_model_alloc(size_t questions, size_t concepts, size_t labels,
                                   hn_arena *arena, hn_answer_model *answers, hunch_error *error) {
    *answers = (hn_answer_model){.count = questions + concepts * (labels + concepts)};
    HN_TRY(HN_ALLOC(arena, answers->values, answers->count, error));
    answers->told = answers->values;
    answers->means = answers->told + questions;
    answers->covariance = answers->means + concepts * labels;
    return HUNCH_OK;
}

hunch_status hn_answer_model_create(const hunch_model *model, hn_arena *arena,
                                    hn_answer_model *answers, hunch_error *error) {
    HN_TRY(check_model(model, error));
    const size_t concepts = model->concept_count;
    const size_t labels = model->label_count;
    HN_TRY(hn_answer_model_alloc(model->question_count, concepts, labels, arena, answers, error));
    for (size_t q = 0; q < model->question_count; q++) {
        const hunch_question *question = &model->questions[q];
        answers->told[q] = 1;
        for (size_t i = 0; i < question->concept_count; i++) {
            const size_t c = question->first_concept + i;
            answers->covariance[c * concepts + c] = 1;
            for (size_t y = 0; y < labels; y++) {
                const float rate =
                    hn_answer_share(question, model->fit.concept_rates.values[y * concepts + c]);
                answers->means[c * labels + y] = UNTUNED_SLIP + (1 - 2 * UNTUNED_SLIP) * rate;
            }
        }
    }
    return HUNCH_OK;
}
