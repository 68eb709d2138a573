#include "policy/session/scores.h"

#include <math.h>

#include "policy/maths/head.h"
#include "policy/session/outcomes.h"

// −p ln p, which tends to 0 with p.
static double entropy_term(double p) {
    return p > 0 && p < 1 ? -p * log(p) : 0;
}

// CPU = H[p(c | x)]. The options of an `any` are independent, so their entropies add up.
double hn_cpu(const hunch_session *session, size_t question) {
    const hunch_question *asked = &session->model->questions[question];
    double entropy = 0;
    for (size_t i = 0; i < asked->option_count; i++) {
        const double p = session->chances[question][i];
        entropy += entropy_term(p) + (asked->kind == HUNCH_KIND_ANY ? entropy_term(1 - p) : 0);
    }
    return entropy;
}

// paper:     CIS = |E[P(k | answer)] − P(k)|
// magnitude: CIS = E|P(k | answer) − P(k)|
static double cis_of_label(hunch_session *session, size_t question, size_t label, double now,
                           hn_cis_form form) {
    hn_outcomes outcomes;
    hn_list_outcomes(session, question, label, &outcomes);
    double expected = 0;
    for (size_t a = 0; a < outcomes.count; a++) {
        const double change = outcomes.confidences[a] - now;
        expected += outcomes.chances[a] * (form == HN_CIS_PAPER ? change : fabs(change));
    }
    return fabs(expected);
}

// Independent labels each have one, and they add up.
double hn_cis(hunch_session *session, size_t question, hn_cis_form form) {
    const hunch_model *model = session->model;
    if (!model->head.multilabel) {
        return cis_of_label(session, question, session->label, session->confidence, form);
    }
    double sum = 0;
    for (size_t y = 0; y < model->label_count; y++) {
        sum += cis_of_label(session, question, y,
                            hn_head_probability(model, session->head_outputs, y, 1), form);
    }
    return sum;
}

// Σ H[E P(y | answer)] − E H[P(y | answer)]
double hn_label_information(hunch_session *session, size_t question) {
    double nats = 0;
    for (size_t y = 0; y < session->model->label_count; y++) {
        hn_outcomes outcomes;
        hn_list_outcomes(session, question, y, &outcomes);
        double mean = 0;
        for (size_t a = 0; a < outcomes.count; a++) {
            const double p = outcomes.confidences[a];
            mean += outcomes.chances[a] * p;
            nats -= outcomes.chances[a] * (entropy_term(p) + entropy_term(1 - p));
        }
        nats += entropy_term(mean) + entropy_term(1 - mean);
    }
    return fmax(nats, 0);
}
