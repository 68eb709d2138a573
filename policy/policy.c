// Making, copying and changing policies.
#include "policy/policy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const hn_when_unaffordable_names[] = {"skip", "stop"};

static hunch_status allocate_arrays(hunch_policy *policy, hunch_error *error) {
    const size_t count = policy->model->question_count;
    HN_TRY(HN_ALLOC(&policy->arena, policy->never_ask, count, error));
    HN_TRY(HN_ALLOC(&policy->arena, policy->costs, count, error));
    HN_TRY(HN_ALLOC(&policy->arena, policy->given_costs, count, error));
    return HN_ALLOC(&policy->arena, policy->order, count, error);
}

// A policy with the settings of `pattern`, and zeroed arrays of its own.
static hunch_status allocate(const hunch_policy *pattern, hunch_policy **policy,
                             hunch_error *error) {
    *policy = NULL;
    hunch_policy *made = malloc(sizeof *made);
    if (!made) {
        return hn_out_of_memory(error);
    }
    *made = *pattern;
    made->files = (hn_policy_files){0};
    made->arena = (hn_arena){0};
    const hunch_status status = allocate_arrays(made, error);
    if (status != HUNCH_OK) {
        hunch_policy_free(made);
        return status;
    }
    *policy = made;
    return HUNCH_OK;
}

hunch_status hn_policy_create(const hunch_model *model, hunch_policy **policy, hunch_error *error) {
    // Under a linear head a value's swings cancel, and the paper's form is always 0.
    const hn_cis_form form = model->task == HUNCH_TASK_REGRESSION ? HN_CIS_MAGNITUDE : HN_CIS_PAPER;
    const hunch_policy defaults = {
        .model = model,
        .rule = &hn_rule_coop,
        .budget = 5,
        .threshold = HN_NO_THRESHOLD,
        .coop = hn_coop_untuned(model, form),
        .infogain = {.trust = 0.1, .certainty = {1, 1, 1, 1}},
    };
    HN_TRY(allocate(&defaults, policy, error));
    for (size_t q = 0; q < model->question_count; q++) {
        (*policy)->given_costs[q] = 1;
    }
    hn_policy_set_costs(*policy, (*policy)->given_costs, 0);
    return HUNCH_OK;
}

hunch_status hn_policy_set_rule(hunch_policy *policy, const hn_rule *rule, hunch_error *error) {
    if (rule->weighs_answers) {
        HN_TRY(hn_answer_model_create(policy->model, &policy->arena, &policy->infogain.answers,
                                      error));
    }
    policy->rule = rule;
    return HUNCH_OK;
}

static hunch_status copy_tables(const hunch_policy *policy, hunch_policy *copy,
                                hunch_error *error) {
    const hn_answer_model *answers = &policy->infogain.answers;
    if (answers->count) {
        HN_TRY(hn_answer_model_create(copy->model, &copy->arena, &copy->infogain.answers, error));
        memcpy(copy->infogain.answers.values, answers->values, answers->count * sizeof(float));
        copy->infogain.answers.fitted = answers->fitted;
    }
    return policy->priors.weights ? hn_priors_set(copy, policy->priors.weights, error) : HUNCH_OK;
}

hunch_status hn_policy_copy(const hunch_policy *policy, hunch_policy **copy, hunch_error *error) {
    const size_t count = policy->model->question_count;
    HN_TRY(allocate(policy, copy, error));
    memcpy((*copy)->never_ask, policy->never_ask, count * sizeof *policy->never_ask);
    memcpy((*copy)->costs, policy->costs, count * sizeof *policy->costs);
    memcpy((*copy)->given_costs, policy->given_costs, count * sizeof *policy->given_costs);
    memcpy((*copy)->order, policy->order, count * sizeof *policy->order);
    const hunch_status status = copy_tables(policy, *copy, error);
    if (status != HUNCH_OK) {
        hunch_policy_free(*copy);
        *copy = NULL;
    }
    return status;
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
    policy->coop.cost_range = hn_policy_cost_span(policy);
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
    return policy->shortlist.floor_count ? policy->shortlist.coverage : 0;
}

bool hunch_policy_weighs_certainty(const hunch_policy *policy) {
    const double *weights = policy->infogain.certainty;
    bool differ = false;
    for (size_t i = 1; i < HN_CERTAINTY_COUNT; i++) {
        differ |= weights[i] != weights[0];
    }
    return differ && policy->rule->weighs_answers;
}
