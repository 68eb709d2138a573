#include "policy/study/tune.h"

#include <math.h>

static const struct {
    const hn_rule *rule;
    hn_tuner *tune;
} tuners[] = {
    {&hn_rule_coop, hn_tune_coop},
    {&hn_rule_greedy, hn_tune_greedy},
    {&hn_rule_infogain, hn_tune_infogain},
};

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
    return hn_study_start(study, thread, index);
}

static hunch_status run(hn_tuner *tuner, hn_study *study, hunch_policy *policy,
                        hunch_error *error) {
    HN_TRY(hn_study_deal(study, policy, error));
    hn_arena scratch = {0};
    const hunch_status status = tuner(study, policy, &scratch, error);
    hn_arena_free(&scratch);
    return status;
}

hunch_status hn_tune(hn_study *study, hunch_policy *policy, hunch_error *error) {
    bool tuned = false;
    for (size_t i = 0; i < HN_COUNT(tuners); i++) {
        if (tuners[i].rule == policy->rule) {
            HN_TRY(run(tuners[i].tune, study, policy, error));
            tuned = true;
        }
    }
    if (policy->shortlist.coverage > 0) {
        return run(hn_tune_shortlist, study, policy, error);
    }
    if (!tuned) {
        hn_progress_warn(study->progress, "this policy has nothing to tune, and stays as it is");
    }
    return HUNCH_OK;
}
