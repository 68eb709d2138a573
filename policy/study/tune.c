#include "policy/study/tune.h"

#include "policy/rules/rules.h"

static const struct {
    const hn_rule *rule;
    hn_tuner *tune;
} tuners[] = {
    {&hn_rule_coop, hn_tune_coop},
    {&hn_rule_greedy, hn_tune_greedy},
    {&hn_rule_infogain, hn_tune_infogain},
};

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
