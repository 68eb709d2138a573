// The rollout (Chauhan et al., 2023, Algorithm 1), one turn at a time, since the caller does the
// asking:
//
//     while hunch_session_next gives a question i:      i ← ψ(S), if b ≤ B − q_i
//         hunch_session_answer(i, the answer)           S ← S ∪ {i}, b ← b + q_i
//     hunch_session_prediction                          argmax p(y | c_S, ĉ)
#include <math.h>

#include "policy/maths/head.h"
#include "policy/session/session.h"

static hn_urgency urgency(const hunch_session *session, size_t question, double budget,
                          double spent) {
    return hn_budget_allows(budget, spent, session->policy->costs[question])
               ? hn_urgency_of(session, question)
               : HN_URGENCY_NONE;
}

size_t hn_rollout_choose(const hunch_session *session, const double *scores, double budget,
                         double spent) {
    const hunch_policy *policy = session->policy;
    size_t best = HUNCH_NOT_FOUND;
    hn_urgency most = HN_URGENCY_NONE;
    for (size_t q = 0; q < policy->model->question_count; q++) {
        if (isnan(scores[q]) || !hn_rollout_considers(policy, q, budget, spent)) {
            continue;
        }
        const hn_urgency own = urgency(session, q, budget, spent);
        if (best == HUNCH_NOT_FOUND || own > most || (own == most && scores[q] > scores[best])) {
            best = q;
            most = own;
        }
    }
    const bool fits =
        best != HUNCH_NOT_FOUND && hn_budget_allows(budget, spent, policy->costs[best]);
    return fits ? best : HUNCH_NOT_FOUND;
}

static bool is_worth_its_cost(hunch_session *session, size_t question) {
    const hunch_policy *policy = session->policy;
    if (policy->stop.worth == 0 || hn_urgency_of(session, question)) {
        return true;
    }
    const double worth = policy->rule->worth ? policy->rule->worth(session, question)
                                             : hn_cis(session, question, HN_CIS_MAGNITUDE);
    return worth >= policy->stop.worth * policy->costs[question];
}

// Independent labels must each be that sure, one way or the other.
static bool is_confident(const hunch_session *session, double budget, double spent) {
    const hunch_model *model = session->model;
    double least = hunch_session_prediction(session).probability;
    for (size_t y = 0; model->head.multilabel && y < model->label_count; y++) {
        const double p = hn_head_shown(model, session->head_outputs, y);
        least = fmin(y ? least : 1, fmax(p, 1 - p));
    }
    for (size_t q = 0; q < model->question_count; q++) {
        if (hn_session_is_open(session, q) && !session->policy->never_ask[q] &&
            urgency(session, q, budget, spent)) {
            return false;
        }
    }
    return least >= session->policy->stop.confidence;
}

static hunch_stop take_turn(hunch_session *session, double budget, double spent, size_t *question) {
    const hunch_policy *policy = session->policy;
    *question = HUNCH_NOT_FOUND;
    if (!policy || !hn_session_has_case(session) ||
        (policy->rule->needs_truth && !session->truth.answers)) {
        return HUNCH_STOP_NO_QUESTIONS;
    }
    if (hunch_session_critical(session) != HUNCH_NOT_FOUND) {
        return HUNCH_STOP_CRITICAL;
    }
    if (policy->stop.confidence > 0 && is_confident(session, budget, spent)) {
        return HUNCH_STOP_CONFIDENT;
    }
    hunch_stop stop = HUNCH_STOP_NO_QUESTIONS;
    for (size_t q = 0; q < session->model->question_count; q++) {
        const bool open = hn_session_is_open(session, q) && !policy->never_ask[q];
        const bool worth_scoring = open && hn_rollout_considers(policy, q, budget, spent);
        session->scores[q] = worth_scoring ? policy->rule->score(session, q) : NAN;
        stop = open ? HUNCH_STOP_BUDGET : stop;
    }
    while ((*question = hn_rollout_choose(session, session->scores, budget, spent)) !=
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
