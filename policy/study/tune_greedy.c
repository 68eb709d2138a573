// Greedy's order: add, one at a time, the question that most improves the metric.
#include <math.h>

#include "policy/rules/greedy.h"
#include "policy/study/tune.h"

enum {
    // The work grows as the square of the order's length. So past this, the order ends with the
    // most questions that the budget could buy.
    ALWAYS_ORDERED = 64,
};

typedef struct ordering {
    const hn_study *study;
    hn_greedy *greedy; // With the order so far.
    size_t *open;      // The other questions that may be asked.
    size_t open_count;
    float *marks; // [open][cases]
} ordering;

static void try_open_questions(void *context, size_t thread, size_t index) {
    const ordering *o = context;
    const hn_study *study = o->study;
    hunch_session *session = hn_study_start(study, thread, index);
    const hn_truth truth = study->cases[index].truth;
    for (size_t i = 0; i < o->greedy->count; i++) {
        hn_study_reveal(session, o->greedy->order[i]);
    }
    for (size_t i = 0; i < o->open_count; i++) {
        const float *outputs = hn_session_suppose(session, o->open[i], truth.answers[o->open[i]]);
        hn_metric_mark(study->metric, study->model, outputs, truth,
                       hn_study_marks_at(study, o->marks, i, index));
    }
}

// Moves the best open question, the earlier of equals, to the end of the order.
static void take_best(ordering *o, const double *values) {
    size_t best = 0;
    for (size_t i = 1; i < o->open_count; i++) {
        best = hn_metric_is_better(o->study->metric, values[i], values[best]) ? i : best;
    }
    o->greedy->order[o->greedy->count++] = o->open[best];
    for (o->open_count--; best < o->open_count; best++) {
        o->open[best] = o->open[best + 1];
    }
}

hunch_status hn_tune_greedy(hn_study *study, hunch_policy *policy, hn_arena *scratch,
                            hunch_error *error) {
    const size_t questions = study->model->question_count;
    ordering o = {.study = study, .greedy = hn_greedy_of(policy)};
    double *values = NULL;
    HN_TRY(HN_ALLOC(scratch, o.open, questions, error));
    HN_TRY(HN_ALLOC(scratch, o.marks, questions * hn_study_marks(study), error));
    HN_TRY(HN_ALLOC(scratch, values, questions, error));
    for (size_t q = 0; q < questions; q++) {
        o.open[o.open_count] = q;
        o.open_count += !policy->never_ask[q];
    }
    hn_study_draw(study, policy, 0);
    const double affordable =
        ceil(policy->budget / hn_policy_cost_span(study->players[0].policy).low);
    const size_t length = (size_t)fmin(fmax(affordable, ALWAYS_ORDERED), (double)o.open_count);
    for (o.greedy->count = 0; o.greedy->count < length;) {
        const hn_stage stage = {"Ordering the questions", o.greedy->count, length};
        hn_study_each(study, stage, study->count, try_open_questions, &o);
        HN_TRY(hn_study_measure(study, o.marks, o.open_count, values, error));
        take_best(&o, values);
    }
    return HUNCH_OK;
}
