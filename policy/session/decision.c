#include "policy/session/decision.h"

#include "policy/maths/head.h"
#include "policy/session/session.h"

double hn_positive_probability(const hunch_session *session, size_t decision) {
    if (session->model->head.multilabel) {
        return hn_head_shown(session->model, session->head_outputs, decision);
    }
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
    return hn_decision_count(policy->model) == 1 ? policy->cuts[0].threshold : HN_NO_THRESHOLD;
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
static bool is_complete(const hunch_session *session, const hn_cuts *cuts, hn_knowledge known) {
    const hunch_policy *policy = session->policy;
    hunch_session *scratch = (hunch_session *)session; // Only its room for trials changes.
    return !known.gaps && hn_budget_allows(known.cost, 0, cuts->stages.threshold_from) &&
           hn_budget_allows(policy->budget, known.cost, 0) &&
           hn_rollout_is_over(scratch, policy->budget, known.cost);
}

static hunch_threshold cuts_now(const hunch_session *session, size_t decision) {
    if (session->view_count == 0 || !session->policy ||
        decision >= hn_decision_count(session->model) ||
        isnan(session->policy->cuts[decision].threshold.value)) {
        return HN_NO_THRESHOLD;
    }
    const hn_cuts *cuts = &session->policy->cuts[decision];
    const hn_knowledge known = hn_session_knowledge(session);
    if (is_complete(session, cuts, known)) {
        return cuts->threshold;
    }
    const hn_range band =
        known.count < cuts->stages.count ? cuts->stages.cuts[known.count] : (hn_range){0, INFINITY};
    return (hunch_threshold){band.low, band.low, band.high};
}

hunch_threshold hunch_session_threshold(const hunch_session *session) {
    return session->model->head.multilabel ? HN_NO_THRESHOLD : cuts_now(session, 0);
}

hunch_threshold hunch_session_label_threshold(const hunch_session *session, size_t label) {
    return session->model->head.multilabel ? cuts_now(session, label) : HN_NO_THRESHOLD;
}

static hunch_decision decide(const hunch_session *session, size_t decision) {
    const hunch_threshold threshold = cuts_now(session, decision);
    return isnan(threshold.value)
               ? HUNCH_DECISION_NONE
               : hn_decide(threshold, hn_positive_probability(session, decision));
}

hunch_decision hunch_session_label_decision(const hunch_session *session, size_t label) {
    return session->model->head.multilabel ? decide(session, label) : HUNCH_DECISION_NONE;
}

bool hunch_session_has_label(const hunch_session *session, size_t label) {
    if (!hn_session_has_case(session) || label >= session->model->label_count) {
        return false;
    }
    if (!session->model->head.multilabel) {
        return label == session->label;
    }
    const hunch_decision decision = decide(session, label);
    return decision ? decision == HUNCH_DECISION_POSITIVE : session->head_outputs[label] >= 0;
}

hunch_decision hunch_session_decision(const hunch_session *session) {
    const size_t count = hn_decision_count(session->model);
    size_t counts[HUNCH_DECISION_REFER + 1] = {0};
    for (size_t d = 0; d < count; d++) {
        counts[decide(session, d)]++;
    }
    if (counts[HUNCH_DECISION_POSITIVE] > 0 ||
        (session->view_count > 0 && hunch_session_critical(session) != HUNCH_NOT_FOUND)) {
        return HUNCH_DECISION_POSITIVE;
    }
    if (counts[HUNCH_DECISION_NONE] == count) {
        return HUNCH_DECISION_NONE;
    }
    bool clear = counts[HUNCH_DECISION_NEGATIVE] == count;
    for (size_t q = 0; q < session->model->question_count; q++) {
        clear &= !hunch_session_suspects(session, q);
    }
    return clear ? HUNCH_DECISION_NEGATIVE : HUNCH_DECISION_REFER;
}

bool hunch_session_is_provisional(hunch_session *session) {
    return hunch_session_decision(session) != HUNCH_DECISION_NONE &&
           hunch_session_stop_reason(session) == HUNCH_STOP_NONE;
}

const char *hunch_decision_name(hunch_decision decision) {
    static const char *const names[] = {NULL, "negative", "positive", "refer"};
    return (size_t)decision < HN_COUNT(names) ? names[decision] : NULL;
}
