#include "policy/study/screening.h"

#include <math.h>

static double share(size_t part, size_t whole) {
    return whole ? (double)part / (double)whole : NAN;
}

hn_verdict hn_verdict_of(const hunch_session *session, size_t decision) {
    const double positive = hn_positive_probability(session, decision);
    const hunch_decision made = session->model->head.multilabel
                                    ? hunch_session_label_decision(session, decision)
                                    : hunch_session_decision(session);
    return (hn_verdict){positive,
                        made ? made : hn_decide((hunch_threshold){0.5, 0.5, 0.5}, positive)};
}

void hn_screening_add(hn_screening *total, double weight, const hn_study *study, size_t decision,
                      hunch_threshold threshold, const hn_verdict *verdicts) {
    const double cut = isnan(threshold.value) ? 0.5 : threshold.value;
    size_t cases[2] = {0}; // These three are by the true label.
    size_t above[2] = {0};
    size_t decided[2][HUNCH_DECISION_REFER + 1] = {0};
    for (size_t i = 0; i < study->count; i++) {
        const int label = hn_truth_of(study->model, study->cases[i].truth, decision);
        if (label < 0) {
            continue;
        }
        cases[label]++;
        above[label] += verdicts[i].positive >= cut;
        decided[label][verdicts[i].decision]++;
    }
    const size_t referred = decided[0][HUNCH_DECISION_REFER] + decided[1][HUNCH_DECISION_REFER];
    total->sensitivity += weight * share(above[1], cases[1]);
    total->specificity += weight * share(cases[0] - above[0], cases[0]);
    total->referred += weight * share(referred, cases[0] + cases[1]);
    total->missed += weight * share(decided[1][HUNCH_DECISION_NEGATIVE], cases[1]);
    total->false_alarms += weight * share(decided[0][HUNCH_DECISION_POSITIVE], cases[0]);
}
