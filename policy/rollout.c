// The rollout (Chauhan et al., 2023, Algorithm 1), one turn at a time, since the caller does the
// asking:
//
//     while hunch_session_next gives a question i:      i ← ψ(S), if b ≤ B − q_i
//         hunch_session_answer(i, the answer)           S ← S ∪ {i}, b ← b + q_i
//     hunch_session_prediction                          argmax p(y | c_S, ĉ)
#include <math.h>

#include "policy/session.h"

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

size_t hn_rollout_next(hunch_session *session) {
    const hunch_policy *policy = session->policy;
    if (!policy || session->cases == 0 || (policy->rule->needs_truth && !session->truth.answers)) {
        return HUNCH_NOT_FOUND;
    }
    const double spent = hunch_session_spent(session);
    for (size_t q = 0; q < session->model->question_count; q++) {
        const bool worth_scoring = hn_session_is_open(session, q) &&
                                   hn_rollout_considers(policy, q, session->budget, spent);
        session->scores[q] = worth_scoring ? policy->rule->score(session, q) : NAN;
    }
    return hn_rollout_choose(policy, session->scores, session->budget, spent);
}

bool hunch_session_next(hunch_session *session, hunch_choice *choice) {
    const size_t question = hn_rollout_next(session);
    if (question == HUNCH_NOT_FOUND) {
        return false;
    }
    *choice = (hunch_choice){
        .question = question,
        .cpu = hn_cpu(session, question),
        .cis = hn_cis(session, question, session->policy->coop.cis),
        .cost = session->policy->costs[question],
        .score = session->scores[question],
    };
    return true;
}
