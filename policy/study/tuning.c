// What the tuners share.
#include <math.h>

#include "policy/study/tune.h"

hn_tuning_budgets hn_tuning_budgets_of(const hn_study *study, const hunch_policy *policy) {
    hn_study_draw(study, policy, 0);
    const hunch_policy *drawn = study->players[0].policy;
    double total = 0;
    for (size_t q = 0; q < study->model->question_count; q++) {
        total += drawn->costs[q];
    }
    const double top = fmin(policy->budget, total);
    const double questions = top / hn_policy_cost_span(drawn).low * (1 + HN_BUDGET_ROUNDING);
    const double steps = fmin(floor(questions), HN_MAX_TUNING_POINTS - 1);
    hn_tuning_budgets budgets = {.count = 1 + (size_t)steps};
    for (size_t i = 1; i < budgets.count; i++) {
        budgets.values[i] = top * (double)i / steps;
    }
    return budgets;
}

hunch_session *hn_tuning_start(const hn_study *study, const hunch_policy *policy, size_t thread,
                               size_t index) {
    hunch_policy *own = study->players[thread].policy;
    hn_draw(study->draws, index % study->draws.count, policy, own);
    own->stop = (hn_stopping){0};
    hunch_session *session = hn_study_start(study, thread, index % study->count);
    if (index >= study->count) {
        hunch_session_start_description(session, NULL);
        hn_session_set_truth(session, study->cases[index % study->count].truth);
        hn_session_set_stream(session, index);
    }
    return session;
}
