// The rollout (Chauhan et al., 2023, Algorithm 1), one turn at a time, since the caller does the
// asking:
//
//     while hunch_session_next gives a question i:      i ← ψ(S), if b ≤ B − q_i
//         hunch_session_answer(i, the answer)           S ← S ∪ {i}, b ← b + q_i
//     hunch_session_prediction                          argmax p(y | c_S, ĉ)
#include <math.h>

#include "policy/session/session.h"

size_t hn_rollout_choose(const hunch_policy *policy, const double *scores, double budget,
                         double spent) {
    size_t best = HUNCH_NOT_FOUND;
    for (size_t q = 0; q < policy->model->question_count; q++) {
        if (!isnan(scores[q]) && (best == HUNCH_NOT_FOUND || scores[q] > scores[best]) &&
            hn_rollout_considers(policy, q, budget, spent)) {
            best = q;
        }
    }
    const bool fits =
        best != HUNCH_NOT_FOUND && hn_budget_allows(budget, spent, policy->costs[best]);
    return fits ? best : HUNCH_NOT_FOUND;
}

static bool is_worth_its_cost(hunch_session *session, size_t question) {
    const hunch_policy *policy = session->policy;
    if (policy->stop.worth == 0) {
        return true;
    }
    const double worth = policy->rule->worth ? policy->rule->worth(session, question)
                                             : hn_cis(session, question, HN_CIS_MAGNITUDE);
    return worth >= policy->stop.worth * policy->costs[question];
}

static hunch_stop take_turn(hunch_session *session, double budget, double spent, size_t *question) {
    const hunch_policy *policy = session->policy;
    *question = HUNCH_NOT_FOUND;
    if (!policy || !hn_session_has_case(session) ||
        (policy->rule->needs_truth && !session->truth.answers)) {
        return HUNCH_STOP_NO_QUESTIONS;
    }
    if (policy->stop.confidence > 0 &&
        hunch_session_prediction(session).probability >= policy->stop.confidence) {
        return HUNCH_STOP_CONFIDENT;
    }
    hunch_stop stop = HUNCH_STOP_NO_QUESTIONS;
    for (size_t q = 0; q < session->model->question_count; q++) {
        const bool open = hn_session_is_open(session, q) && !policy->never_ask[q];
        const bool worth_scoring = open && hn_rollout_considers(policy, q, budget, spent);
        session->scores[q] = worth_scoring ? policy->rule->score(session, q) : NAN;
        stop = open ? HUNCH_STOP_BUDGET : stop;
    }
    while ((*question = hn_rollout_choose(policy, session->scores, budget, spent)) !=
           HUNCH_NOT_FOUND) {
        if (is_worth_its_cost(session, *question)) {
            return HUNCH_STOP_NONE;
        }
        session->scores[*question] = NAN;
        stop = HUNCH_STOP_NOT_WORTH_IT;
    }
    return stop;
}

size_t hn_rollout_next(hunch_session *session) {
    size_t question = 0;
    take_turn(session, session->budget, hunch_session_spent(session), &question);
    return question;
}

bool hn_rollout_is_over(hunch_session *session, double budget, double spent) {
    size_t question = 0;
    return take_turn(session, budget, spent, &question) != HUNCH_STOP_NONE;
}

hunch_stop hunch_session_stop_reason(hunch_session *session) {
    size_t question = 0;
    return take_turn(session, session->budget, hunch_session_spent(session), &question);
}

bool hunch_session_next(hunch_session *session, hunch_choice *choice) {
    const size_t question = hn_rollout_next(session);
    if (question == HUNCH_NOT_FOUND) {
        return false;
    }
    *choice = (hunch_choice){
        .question = question,
        .cpu = hn_cpu(session, question),
        .cis = hn_cis(session, question, session->policy->cis),
        .cost = session->policy->costs[question],
        .score = session->scores[question],
    };
    return true;
}
