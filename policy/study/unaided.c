#include "policy/study/unaided.h"

#include <math.h>

#include "policy/study/metric.h"

typedef struct concept_tally {
    double wrong, concepts;
    double squares, grades;
} concept_tally;

// A concept is predicted true if its logit is above 0, or for the kind `one` if it is the highest.
static void tally_concepts(const hunch_question *question, const float *outputs, hunch_answer truth,
                           concept_tally *tally) {
    if (question->kind == HUNCH_KIND_GRADE) {
        const double miss =
            outputs[0] * question->std + question->mean - hn_answer_value(question, truth, 0);
        tally->squares += miss * miss;
        tally->grades++;
        return;
    }
    size_t top = 0;
    for (size_t i = 1; i < question->concept_count; i++) {
        top = outputs[i] > outputs[top] ? i : top;
    }
    for (size_t i = 0; i < question->concept_count; i++) {
        const bool predicted = question->kind == HUNCH_KIND_ONE ? i == top : outputs[i] > 0;
        tally->wrong += predicted != hn_answer_value(question, truth, i);
        tally->concepts++;
    }
}

hn_unaided hn_measure_unaided(hunch_session *session, const hn_table *table) {
    const hunch_model *model = table->model;
    concept_tally tally = {0};
    hn_reliability reliability = {0};
    double right = 0;
    double squares = 0;
    for (const hn_case *c = table->cases; c < table->cases + table->count; c++) {
        for (size_t q = 0; q < model->question_count; q++) {
            const hunch_question *question = &model->questions[q];
            if (!c->truth.answers[q].cannot_tell) {
                tally_concepts(question, c->outputs + question->first_concept, c->truth.answers[q],
                               &tally);
            }
        }
        hunch_session_start(session, (hunch_outputs){c->outputs, model->concept_count}, NULL);
        const hunch_prediction prediction = hunch_session_prediction(session);
        hn_reliability_add(&reliability, prediction.probability,
                           prediction.label == c->truth.label);
        right += prediction.label == c->truth.label;
        squares += pow(prediction.value - c->truth.value, 2);
    }
    const bool has_labels = model->label_count > 0;
    return (hn_unaided){
        .cases = table->count,
        .accuracy = has_labels ? right / (double)table->count : NAN,
        .rmse = has_labels ? NAN : sqrt(squares / (double)table->count),
        .concept_error = tally.concepts > 0 ? tally.wrong / tally.concepts : NAN,
        .concept_rmse = tally.grades > 0 ? sqrt(tally.squares / tally.grades) : NAN,
        .calibration_error = has_labels ? hn_calibration_error(&reliability) : NAN,
    };
}
