// The form of the likelihood, the echo and the trusts whose probabilities are nearest the truth.
//
// The logits are linear in trust, so one play of the cases scores every trust.
#include <math.h>
#include <string.h>

#include "policy/maths/head.h"
#include "policy/maths/vector.h"
#include "policy/rules/infogain.h"
#include "policy/study/tune.h"

static const double trusts[] = {0,   0.01, 0.02, 0.03, 0.04, 0.06, 0.08, 0.1, 0.125, 0.15,
                                0.2, 0.25, 0.3,  0.4,  0.5,  0.6,  0.7,  0.8, 0.9,   1};

// Each with the trust that picks the questions on which all of those are tried.
static const hn_weighing forms[] = {
    {.likelihood = HN_LIKELIHOOD_NORMAL, .trust = {0.2, 0.2, 0.2}},
    {.likelihood = HN_LIKELIHOOD_CHAIN, .trust = {0.7, 0.7, 0.7}},
    {.likelihood = HN_LIKELIHOOD_CHAIN, .trust = {0.7, 0.7, 0.7}, .echo = 0.05},
    {.likelihood = HN_LIKELIHOOD_CHAIN, .trust = {0.7, 0.7, 0.7}, .echo = 0.2},
};

enum {
    TRUSTS = HN_COUNT(trusts),
};

typedef struct played {
    double doubt;          // NaN for a description.
    double losses[TRUSTS]; // Over all its steps.
} played;

typedef struct trial {
    const hn_study *study;
    const hunch_policy *policy;
    float *work;   // [threads][4][labels]
    played *cases; // [2 × cases] As they are, and as descriptions.
} trial;

static void copy_logits(const hunch_session *session, float *logits) {
    for (size_t y = 0; y < session->model->label_count; y++) {
        logits[y] = (float)hn_head_logit(session->model, hn_session_outputs(session), y);
    }
}

// The Brier score, Σ (P(y) − [y is true])². Unlike the likelihood, it is not ruled by the few cases
// whose true label is far down, which no answer will save. A description's long shortlist depends
// on just those, so it is scored by the likelihood.
static double loss_of(const hunch_session *session, const float *logits, float *p) {
    const size_t labels = session->model->label_count;
    const float top = hn_max(logits, labels);
    const float scale = (float)(1 / hn_head_temperature(session->model));
    const double total = hn_sum_exp(logits, top, scale, labels);
    if (session->view_count == 0) {
        return log(total) + (top - logits[session->truth.label]) * scale;
    }
    hn_exp(p, logits, top, scale, labels);
    return hn_dot(p, p, labels) / (total * total) - 2 * p[session->truth.label] / total + 1;
}

static void play_case(void *context, size_t thread, size_t index) {
    const trial *t = context;
    const size_t labels = t->study->model->label_count;
    float *before = t->work + thread * 4 * labels;
    float *change = before + labels;
    float *logits = change + labels;
    hunch_session *session = hn_tuning_start(t->study, t->policy, thread, index);
    played *result = &t->cases[index];
    *result = (played){.doubt = session->view_count ? hn_session_doubt(session) : NAN};
    copy_logits(session, before);
    while (hn_policy_allows(t->policy, session->truth.label) && hn_study_ask(session)) {
        copy_logits(session, change);
        hn_add_rows(change, &(float){-1}, before, 1, labels);
        for (size_t i = 0; i < TRUSTS; i++) {
            const float share = (float)(trusts[i] / hn_weighing_of(t->policy)->trust.sure);
            memcpy(logits, before, labels * sizeof *logits);
            hn_add_rows(logits, &share, change, 1, labels);
            result->losses[i] += loss_of(session, logits, logits + labels);
        }
    }
}

// Of the descriptions, or else of the cases with an image, with lines between the trusts tried.
static double loss_at(const trial *t, hn_trust trust, bool described) {
    double loss = 0;
    for (const played *c = t->cases; c < t->cases + 2 * t->study->count; c++) {
        if ((bool)isnan(c->doubt) == described) {
            const double own = described ? trust.no_image : hn_trust_at(trust, c->doubt);
            size_t i = 1;
            while (i + 1 < TRUSTS && trusts[i] < own) {
                i++;
            }
            const double along = (own - trusts[i - 1]) / (trusts[i] - trusts[i - 1]);
            loss += c->losses[i - 1] + along * (c->losses[i] - c->losses[i - 1]);
        }
    }
    return loss;
}

// Gives the least loss. Of equals it takes the lower trusts, and doubt never lowers trust.
static double choose_trust(const trial *t, hn_trust *best) {
    double seen = INFINITY;
    double described = INFINITY;
    for (size_t i = 0; i < TRUSTS; i++) {
        for (size_t j = i; j < TRUSTS; j++) {
            const double loss = loss_at(t, (hn_trust){trusts[i], trusts[j], 0}, false);
            *best = loss < seen ? (hn_trust){trusts[i], trusts[j], best->no_image} : *best;
            seen = fmin(seen, loss);
        }
        const double loss = loss_at(t, (hn_trust){.no_image = trusts[i]}, true);
        best->no_image = loss < described ? trusts[i] : best->no_image;
        described = fmin(described, loss);
    }
    return seen + described;
}

static void take_form(hn_weighing *weighing, const hn_weighing *form) {
    weighing->likelihood = form->likelihood;
    weighing->echo = form->echo;
    weighing->trust = form->trust;
}

hunch_status hn_tune_trust(hn_study *study, hunch_policy *policy, hn_arena *scratch,
                           hunch_error *error) {
    trial t = {.study = study, .policy = policy};
    HN_TRY(HN_ALLOC(scratch, t.work, study->threads * 4 * study->model->label_count, error));
    HN_TRY(HN_ALLOC(scratch, t.cases, 2 * study->count, error));
    hn_weighing best = forms[0];
    double least = INFINITY;
    for (size_t i = 0; i < HN_COUNT(forms); i++) {
        hn_weighing form = forms[i];
        take_form(hn_weighing_of(policy), &form);
        HN_TRY(hn_study_deal(study, policy, error));
        hn_study_each(study, (hn_stage){"Measuring trust", i, HN_COUNT(forms)}, 2 * study->count,
                      play_case, &t);
        const double loss = choose_trust(&t, &form.trust);
        best = loss < least ? form : best;
        least = fmin(least, loss);
    }
    take_form(hn_weighing_of(policy), &best);
    return HUNCH_OK;
}
