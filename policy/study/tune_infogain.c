// The answer model, and then how far to trust it.
//
// An answer model does far better on the answers that it was fitted to. So trust, and all that the
// study measures afterwards, comes from playing each case with one that was fitted without it.
#include <math.h>
#include <string.h>

#include "policy/maths/head.h"
#include "policy/maths/vector.h"
#include "policy/rules/infogain.h"
#include "policy/study/answer_fit.h"
#include "policy/study/tune.h"

static const double trusts[] = {0.01,  0.02, 0.03, 0.04, 0.05, 0.06, 0.08, 0.1, 0.125, 0.15,
                                0.175, 0.2,  0.25, 0.3,  0.35, 0.4,  0.5,  0.6, 0.8,   1};

// What picks the questions on which all of those are tried.
#define TRIAL_TRUST 0.2

enum {
    FOLDS = 5,
    TRUSTS = HN_COUNT(trusts),
};

// Each label's cases take turns at the folds.
static hunch_status fit_folds(hn_study *study, hn_sample sample, hn_arena *scratch,
                              hunch_error *error) {
    hn_answer_model *folds = NULL;
    const hn_answer_model **held_out = NULL;
    size_t *seen = NULL;
    HN_TRY(HN_ALLOC(&study->arena, folds, FOLDS, error));
    HN_TRY(HN_ALLOC(&study->arena, held_out, study->count, error));
    HN_TRY(HN_ALLOC(scratch, seen, study->model->label_count, error));
    for (size_t i = 0; i < study->count; i++) {
        const size_t label = study->cases[i].truth.label;
        held_out[i] = &folds[(label + seen[label]++) % FOLDS];
    }
    for (size_t fold = 0; fold < FOLDS; fold++) {
        sample.count = 0;
        for (size_t i = 0; i < study->count; i++) {
            sample.cases[sample.count] = &study->cases[i];
            sample.count += held_out[i] != &folds[fold];
        }
        HN_TRY(hn_answer_model_create(study->model, &study->arena, &folds[fold], error));
        HN_TRY(hn_fit_answers(sample, &folds[fold], error));
        hn_progress_step(study->progress, "Fitting the answers", fold + 1, FOLDS);
    }
    study->held_out = held_out;
    return HUNCH_OK;
}

typedef struct trial {
    const hn_study *study;
    const hunch_policy *policy;
    float *work;    // [threads][3][labels]
    double *losses; // [cases][TRUSTS]
} trial;

static void copy_logits(const hunch_session *session, float *logits) {
    for (size_t y = 0; y < session->model->label_count; y++) {
        logits[y] = (float)hn_head_logit(session->model, hn_session_outputs(session), y);
    }
}

// The Brier score, Σ (P(y) − [y is true])². Unlike the likelihood, it is not ruled by the few cases
// whose true label is far down, which no answer will save.
static double brier_score(const hunch_session *session, const float *logits, float *p) {
    const size_t labels = session->model->label_count;
    const float top = hn_max(logits, labels);
    const float scale = (float)(1 / hn_head_temperature(session->model));
    hn_exp(p, logits, top, scale, labels);
    double total = 0;
    double squares = 0;
    for (size_t y = 0; y < labels; y++) {
        total += p[y];
        squares += (double)p[y] * p[y];
    }
    return squares / (total * total) - 2 * p[session->truth.label] / total + 1;
}

static void play_case(void *context, size_t thread, size_t index) {
    const trial *t = context;
    const size_t labels = t->study->model->label_count;
    float *before = t->work + thread * 3 * labels;
    float *logits = before + labels;
    hunch_session *session = hn_tuning_start(t->study, t->policy, thread, index);
    copy_logits(session, before);
    while (hn_policy_allows(t->policy, session->truth.label) && hn_study_ask(session)) {
        for (size_t i = 0; i < TRUSTS; i++) {
            const float share = (float)(trusts[i] / TRIAL_TRUST);
            copy_logits(session, logits);
            for (size_t y = 0; y < labels; y++) {
                logits[y] = before[y] + share * (logits[y] - before[y]);
            }
            t->losses[index * TRUSTS + i] += brier_score(session, logits, logits + labels);
        }
    }
}

// The trust with the least loss over all the steps of all cases, the lower of equals.
static hunch_status fit_trust(hn_study *study, hunch_policy *policy, hn_arena *scratch,
                              hunch_error *error) {
    trial t = {.study = study, .policy = policy};
    HN_TRY(HN_ALLOC(scratch, t.work, study->threads * 3 * study->model->label_count, error));
    HN_TRY(HN_ALLOC(scratch, t.losses, study->count * TRUSTS, error));
    hn_weighing_of(policy)->trust = TRIAL_TRUST;
    HN_TRY(hn_study_deal(study, policy, error));
    hn_study_each(study, (hn_stage){"Measuring trust", 0, 1}, study->count, play_case, &t);
    double least = INFINITY;
    for (size_t i = 0; i < TRUSTS; i++) {
        double loss = 0;
        for (size_t n = 0; n < study->count; n++) {
            loss += t.losses[n * TRUSTS + i];
        }
        hn_weighing_of(policy)->trust = loss < least ? trusts[i] : hn_weighing_of(policy)->trust;
        least = fmin(least, loss);
    }
    return HUNCH_OK;
}

hunch_status hn_tune_infogain(hn_study *study, hunch_policy *policy, hn_arena *scratch,
                              hunch_error *error) {
    hn_sample sample = {.model = study->model, .count = study->count};
    HN_TRY(HN_ALLOC(scratch, sample.cases, study->count, error));
    for (size_t i = 0; i < study->count; i++) {
        sample.cases[i] = &study->cases[i];
    }
    HN_TRY(hn_fit_certainty(sample, hn_weighing_of(policy)->certainty, error));
    HN_TRY(hn_fit_answers(sample, &hn_weighing_of(policy)->answers, error));
    HN_TRY(fit_folds(study, sample, scratch, error));
    if (hn_tuning_budgets_of(study, policy).count < 2) {
        hn_progress_warn(study->progress, "the budget buys no question, so trust stays as it is");
        return HUNCH_OK;
    }
    return fit_trust(study, policy, scratch, error);
}
