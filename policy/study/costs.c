#include "policy/study/costs.h"

#include "core/split_mix.h"
#include "policy/rules/random.h"

const char *const hn_cost_model_names[] = {"file", "scaled", "unit", "random"};

size_t hn_draws_needed(hn_draws draws, const hunch_policy *policy) {
    return draws.costs == HN_COSTS_RANDOM || policy->rule == &hn_rule_random ? draws.count : 1;
}

void hn_draw(hn_draws draws, size_t draw, const hunch_policy *policy, hunch_policy *copy) {
    *hn_random_seed_of(copy) = *hn_random_seed_of(policy) + draws.seed + draw;
    if (draws.costs == HN_COSTS_FILE) {
        return;
    }
    // Random's streams are numbered by case, so none of them is this one.
    const uint64_t stream = hn_split_mix(draws.seed + draw, UINT32_MAX);
    for (size_t q = 0; q < policy->model->question_count; q++) {
        copy->given_costs[q] = draws.costs == HN_COSTS_RANDOM ? 1 + 6 * hn_uniform(stream, q)
                               : draws.costs == HN_COSTS_UNIT ? 1
                                                              : policy->given_costs[q];
    }
    hn_policy_set_costs(copy, copy->given_costs, draws.costs == HN_COSTS_UNIT ? 0 : 100);
}
