#include "policy/session/scores.h"

#include <math.h>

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
double hn_cis(hunch_session *session, size_t question, hn_cis_form form) {
    hn_outcomes outcomes;
    hn_list_outcomes(session, question, &outcomes);
    double expected = 0;
    for (size_t a = 0; a < outcomes.count; a++) {
        const double change = outcomes.confidences[a] - session->confidence;
        expected += outcomes.chances[a] * (form == HN_CIS_PAPER ? change : fabs(change));
    }
    return fabs(expected);
}
