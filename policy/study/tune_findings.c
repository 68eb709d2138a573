// Each finding's own cuts.
#include <math.h>

#include "policy/study/band.h"

typedef struct tuning {
    const hn_study *study;
    double *probabilities; // [questions][cases]
    int *truths;           // Likewise.
} tuning;

static void look(void *context, size_t thread, size_t index) {
    const tuning *t = context;
    const hunch_session *session = hn_study_start(t->study, thread, index);
    for (size_t q = 0; q < session->model->question_count; q++) {
        const hunch_answer answer = session->truth.answers[q];
        const bool counts = session->model->questions[q].kind == HUNCH_KIND_YES_NO &&
                            !answer.cannot_tell && session->view_count > 0;
        t->truths[q * t->study->count + index] = counts ? answer.options == 2 : -1;
        t->probabilities[q * t->study->count + index] =
            counts ? hn_finding_probability(session, q) : 0;
    }
}

// A finding with too few cases to vouch for it is never unlikely, and is likely only above a half.
static hn_range cuts_for(hn_sample sample, hn_targets targets) {
    const hn_ranks ranks = {hn_rank_for(targets.sensitivity, hn_sample_sort(sample, 1)),
                            hn_rank_for(targets.specificity, hn_sample_sort(sample, 0))};
    const hn_range band = hn_find_band(sample, ranks);
    return (hn_range){band.low, ranks.missed ? fmax(band.low, band.high) : fmax(band.high, 0.5)};
}

static hunch_status tune(hn_study *study, hunch_policy *policy, hn_targets targets,
                         hn_arena *scratch, hunch_error *error) {
    const hunch_model *model = study->model;
    tuning t = {.study = study};
    double *sorted = NULL;
    HN_TRY(HN_ALLOC(scratch, t.probabilities, model->question_count * study->count, error));
    HN_TRY(HN_ALLOC(scratch, t.truths, model->question_count * study->count, error));
    HN_TRY(HN_ALLOC(scratch, sorted, study->count, error));
    HN_TRY(hn_study_deal(study, policy, error));
    hn_study_each(study, (hn_stage){"Judging the findings", 0, 1}, study->count, look, &t);
    bool any = false;
    for (size_t q = 0; q < model->question_count; q++) {
        if (model->questions[q].kind == HUNCH_KIND_YES_NO) {
            const hn_sample sample = {study->count, t.probabilities + q * study->count,
                                      t.truths + q * study->count, sorted};
            policy->standings[q].cuts = cuts_for(sample, targets);
            policy->standings[q].judged = any = true;
        }
    }
    return any ? HUNCH_OK : hn_invalid(error, "the model has no finding: no question is yes_no");
}

hunch_status hn_tune_findings(hn_study *study, hunch_policy *policy, hn_targets targets,
                              hunch_error *error) {
    hn_arena scratch = {0};
    const hunch_status status = tune(study, policy, targets, &scratch, error);
    hn_arena_free(&scratch);
    return status;
}
