#include "policy/session/decision.h"

#include "policy/session/session.h"

double hn_positive_probability(const hunch_session *session) {
    hunch_prediction top[2];
    hunch_session_top(session, top, HN_COUNT(top));
    return top[0].label == 1 ? top[0].probability : top[1].probability;
}

hunch_decision hn_decide(hunch_threshold threshold, double positive_probability) {
    if (positive_probability >= threshold.refer_high) {
        return HUNCH_DECISION_POSITIVE;
    }
    return positive_probability < threshold.refer_low ? HUNCH_DECISION_NEGATIVE
                                                      : HUNCH_DECISION_REFER;
}

hunch_threshold hunch_policy_threshold(const hunch_policy *policy) {
    return policy->threshold;
}

hn_knowledge hn_session_knowledge(const hunch_session *session) {
    hn_knowledge known = {0};
    for (size_t q = 0; q < session->model->question_count; q++) {
        const hunch_step *step = session->step_of[q];
        if (step && !step->answer.cannot_tell) {
            known.count++;
            known.cost += session->policy->costs[q];
        }
        known.gaps |= step && step->answer.cannot_tell;
    }
    return known;
}

// Whether the case is as those that tuned the threshold were: the policy's own budget buys these
// answers, and with them it would ask no more.
static bool is_complete(const hunch_session *session, hn_knowledge known) {
    const hunch_policy *policy = session->policy;
    hunch_session *scratch = (hunch_session *)session; // Only its room for trials changes.
    return !known.gaps && hn_budget_allows(known.cost, 0, policy->stages.threshold_from) &&
           hn_budget_allows(policy->budget, known.cost, 0) &&
           hn_rollout_is_over(scratch, policy->budget, known.cost);
}

hunch_threshold hunch_session_threshold(const hunch_session *session) {
    const hunch_policy *policy = session->policy;
    if (!hn_session_has_case(session) || !policy || isnan(policy->threshold.value)) {
        return HN_NO_THRESHOLD;
    }
    const hn_knowledge known = hn_session_knowledge(session);
    if (is_complete(session, known)) {
        return policy->threshold;
    }
    const hn_range band = known.count < policy->stages.count ? policy->stages.cuts[known.count]
                                                             : (hn_range){0, INFINITY};
    return (hunch_threshold){band.low, band.low, band.high};
}

hunch_decision hunch_session_decision(const hunch_session *session) {
    const hunch_threshold threshold = hunch_session_threshold(session);
    return isnan(threshold.value) ? HUNCH_DECISION_NONE
                                  : hn_decide(threshold, hn_positive_probability(session));
}

bool hunch_session_is_provisional(hunch_session *session) {
    return hunch_session_decision(session) != HUNCH_DECISION_NONE &&
           hunch_session_stop_reason(session) == HUNCH_STOP_NONE;
}

const char *hunch_decision_name(hunch_decision decision) {
    static const char *const names[] = {NULL, "negative", "positive", "refer"};
    return (size_t)decision < HN_COUNT(names) ? names[decision] : NULL;
}
