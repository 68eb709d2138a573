// Making, copying and changing policies.
#include "policy/session/policy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const hn_when_unaffordable_names[] = {"skip", "stop"};

static hunch_status allocate_arrays(hunch_policy *policy, hunch_error *error) {
    const size_t count = policy->model->question_count;
    HN_TRY(HN_ALLOC(&policy->arena, policy->never_ask, count, error));
    HN_TRY(HN_ALLOC(&policy->arena, policy->standings, count, error));
    HN_TRY(HN_ALLOC(&policy->arena, policy->cuts, hn_decision_count(policy->model), error));
    HN_TRY(HN_ALLOC(&policy->arena, policy->costs, count, error));
    HN_TRY(HN_ALLOC(&policy->arena, policy->given_costs, count, error));
    HN_TRY(HN_ALLOC(&policy->arena, policy->settings, policy->rule_count, error));
    for (size_t i = 0; i < policy->rule_count; i++) {
        policy->settings[i] = hn_arena_alloc(&policy->arena, 1, policy->rules[i]->settings_size);
        HN_TRY(policy->settings[i] ? HUNCH_OK : hn_out_of_memory(error));
    }
    return HUNCH_OK;
}

static hunch_status set_defaults(const hunch_policy *pattern, hunch_policy *policy,
                                 hunch_error *error) {
    for (size_t q = 0; q < pattern->model->question_count; q++) {
        policy->costs[q] = policy->given_costs[q] = 1;
    }
    for (size_t d = 0; d < hn_decision_count(pattern->model); d++) {
        policy->cuts[d].threshold = HN_NO_THRESHOLD;
    }
    for (const hn_rule *const *r = policy->rules; r < policy->rules + policy->rule_count; r++) {
        HN_TRY((*r)->set_defaults ? (*r)->set_defaults(policy, error) : HUNCH_OK);
    }
    return hn_policy_set_rule(policy, policy->rules[0], error);
}

static hunch_status copy_arrays(const hunch_policy *policy, hunch_policy *copy,
                                hunch_error *error) {
    const size_t count = policy->model->question_count;
    memcpy(copy->never_ask, policy->never_ask, count * sizeof *policy->never_ask);
    memcpy(copy->standings, policy->standings, count * sizeof *policy->standings);
    memcpy(copy->cuts, policy->cuts, hn_decision_count(policy->model) * sizeof *policy->cuts);
    memcpy(copy->costs, policy->costs, count * sizeof *policy->costs);
    memcpy(copy->given_costs, policy->given_costs, count * sizeof *policy->given_costs);
    for (size_t i = 0; i < policy->rule_count; i++) {
        const hn_rule *rule = policy->rules[i];
        memcpy(copy->settings[i], policy->settings[i], rule->settings_size);
        HN_TRY(rule->on_copied ? rule->on_copied(copy, error) : HUNCH_OK);
    }
    const double *weights = policy->priors.weights;
    return weights ? hn_priors_create(copy->model, weights, &copy->arena, &copy->priors, error)
                   : HUNCH_OK;
}

// A policy with the members of `pattern`, and arrays of its own, which `fill` fills.
static hunch_status make(const hunch_policy *pattern,
                         hunch_status (*fill)(const hunch_policy *, hunch_policy *, hunch_error *),
                         hunch_policy **policy, hunch_error *error) {
    *policy = NULL;
    hunch_policy *made = malloc(sizeof *made);
    if (!made) {
        return hn_out_of_memory(error);
    }
    *made = *pattern;
    made->files = (hn_policy_files){0};
    made->arena = (hn_arena){0};
    hunch_status status = allocate_arrays(made, error);
    status = status == HUNCH_OK ? fill(pattern, made, error) : status;
    if (status != HUNCH_OK) {
        hunch_policy_free(made);
        return status;
    }
    *policy = made;
    return HUNCH_OK;
}

hunch_status hn_policy_create_with(const hunch_model *model, const hn_rule *const *rules,
                                   size_t count, hunch_policy **policy, hunch_error *error) {
    const hunch_policy defaults = {
        .model = model,
        .budget = 5,
        // Under a linear head a value's swings cancel, and the paper's form is always 0.
        .cis = model->task == HUNCH_TASK_REGRESSION ? HN_CIS_MAGNITUDE : HN_CIS_PAPER,
        .rules = rules,
        .rule_count = count,
    };
    return make(&defaults, set_defaults, policy, error);
}

hunch_status hn_policy_copy(const hunch_policy *policy, hunch_policy **copy, hunch_error *error) {
    return make(policy, copy_arrays, copy, error);
}

hunch_status hn_policy_set_rule(hunch_policy *policy, const hn_rule *rule, hunch_error *error) {
    HN_TRY(rule->on_chosen ? rule->on_chosen(policy, error) : HUNCH_OK);
    policy->rule = rule;
    return HUNCH_OK;
}

void hunch_policy_free(hunch_policy *policy) {
    if (policy) {
        hn_arena_free(&policy->arena);
        free(policy);
    }
}

void hn_policy_set_costs(hunch_policy *policy, const double *costs, double total) {
    const size_t count = policy->model->question_count;
    double sum = 0;
    for (size_t q = 0; q < count; q++) {
        sum += costs[q];
    }
    for (size_t q = 0; q < count; q++) {
        policy->given_costs[q] = costs[q];
        policy->costs[q] = total > 0 ? costs[q] * total / sum : costs[q];
    }
    policy->total_cost = total;
    for (size_t i = 0; i < policy->rule_count; i++) {
        if (policy->rules[i]->on_costs) {
            policy->rules[i]->on_costs(policy);
        }
    }
}

hn_range hn_policy_cost_span(const hunch_policy *policy) {
    hn_range span = {INFINITY, 0};
    for (size_t q = 0; q < policy->model->question_count; q++) {
        span = (hn_range){fmin(span.low, policy->costs[q]), fmax(span.high, policy->costs[q])};
    }
    return span;
}

double hunch_policy_budget(const hunch_policy *policy) {
    return policy->budget;
}

double hunch_policy_cost(const hunch_policy *policy, size_t question) {
    return question < policy->model->question_count ? policy->costs[question] : NAN;
}

double hunch_policy_coverage(const hunch_policy *policy) {
    return hn_shortlist_is_tuned(&policy->shortlist) ? policy->shortlist.coverage : 0;
}
