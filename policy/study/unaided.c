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

// Gives how many of the labels that it adds were right.
static double tally_labels(const hunch_session *session, hn_reliability *reliability) {
    const hunch_model *model = session->model;
    if (!model->head.multilabel) {
        const hunch_prediction top = hunch_session_prediction(session);
        hn_reliability_add(reliability, top.probability, top.label == session->truth.label);
        return top.label == session->truth.label;
    }
    double right = 0;
    for (size_t y = 0; y < model->label_count; y++) {
        const int is = hn_truth_of(model, session->truth, y);
        if (is >= 0) {
            hn_reliability_add(reliability, hn_positive_probability(session, y), is);
            right += (hn_positive_probability(session, y) >= 0.5) == is;
        }
    }
    return right;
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
            if (c->outputs && !c->truth.answers[q].cannot_tell) {
                tally_concepts(question, c->outputs + question->first_concept, c->truth.answers[q],
                               &tally);
            }
        }
        hn_case_start(c, session);
        const hunch_prediction prediction = hunch_session_prediction(session);
        right += tally_labels(session, &reliability);
        squares += pow(prediction.value - c->truth.value, 2);
    }
    const bool has_labels = model->label_count > 0;
    return (hn_unaided){
        .cases = table->count,
        .accuracy = has_labels ? right / (double)reliability.count : NAN,
        .rmse = has_labels ? NAN : sqrt(squares / (double)table->count),
        .concept_error = tally.concepts > 0 ? tally.wrong / tally.concepts : NAN,
        .concept_rmse = tally.grades > 0 ? sqrt(tally.squares / tally.grades) : NAN,
        .calibration_error = has_labels ? hn_calibration_error(&reliability) : NAN,
    };
}
