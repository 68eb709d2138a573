#include "policy/policy_name.h"

#include <string.h>
#include <xxhash.h>

#include "policy/policy.h"

static void add_bytes(uint64_t *hash, const void *data, size_t size) {
    *hash = XXH3_64bits_withSeed(data, size, *hash);
}

static void add(uint64_t *hash, const double *numbers, size_t count) {
    add_bytes(hash, &(double){(double)count}, sizeof(double));
    for (size_t i = 0; i < count; i++) {
        add_bytes(hash, &(double){numbers[i] + 0.0}, sizeof(double)); // No −0.
    }
}

#define ADD(hash, ...) add(hash, (double[]){__VA_ARGS__}, HN_COUNT(((double[]){__VA_ARGS__})))

static void add_rule(uint64_t *hash, const hunch_policy *policy) {
    add_bytes(hash, policy->rule->name, strlen(policy->rule->name));
    if (policy->rule == &hn_rule_coop) {
        const hn_coop c = policy->coop;
        ADD(hash, c.alpha, c.beta, c.gamma, c.cis, c.cpu_range.low, c.cpu_range.high,
            c.cis_range.low, c.cis_range.high, c.cost_range.low, c.cost_range.high);
    } else if (policy->rule == &hn_rule_infogain) {
        ADD(hash, policy->infogain.trust);
        add(hash, policy->infogain.certainty, HN_CERTAINTY_COUNT);
        add_bytes(hash, policy->files.answers.data, policy->files.answers.size);
    } else if (policy->rule == &hn_rule_random) {
        ADD(hash, (double)policy->seed);
    }
    for (size_t i = 0; policy->rule == &hn_rule_greedy && i < policy->order_count; i++) {
        ADD(hash, (double)policy->order[i]);
    }
}

uint64_t hn_policy_hash_settings(const hunch_policy *policy) {
    const hunch_threshold threshold = policy->threshold;
    uint64_t hash = 0;
    ADD(&hash, policy->budget, policy->when_unaffordable, policy->stop.confidence,
        policy->stop.worth, policy->shortlist.coverage);
    for (size_t q = 0; q < policy->model->question_count; q++) {
        ADD(&hash, policy->given_costs[q], policy->total_cost, policy->never_ask[q]);
    }
    add(&hash, policy->shortlist.floors, policy->shortlist.floor_count);
    add(&hash, policy->priors.weights, policy->priors.weights ? policy->model->label_count : 0);
    if (!isnan(threshold.value)) {
        ADD(&hash, threshold.value, threshold.refer_low, threshold.refer_high,
            policy->stages.threshold_from);
    }
    for (size_t i = 0; i < policy->stages.count; i++) {
        ADD(&hash, policy->stages.cuts[i].low, policy->stages.cuts[i].high);
    }
    add_rule(&hash, policy);
    return hash;
}

static uint64_t hash_files(const void *text, size_t size, hn_mapping answers) {
    uint64_t hash = 0;
    add_bytes(&hash, text, size);
    if (answers.size) {
        add_bytes(&hash, answers.data, answers.size);
    }
    return hash;
}

hunch_status hn_policy_give_name(hunch_policy *policy, uint64_t unset, hunch_error *error) {
    const hn_mapping text = policy->files.text;
    unsigned char *bare = NULL;
    size_t size = 0;
    HN_TRY(HN_ALLOC(&policy->arena, bare, text.size, error));
    for (size_t i = strspn((const char *)text.data, "\xef\xbb\xbf"); i < text.size; i++) {
        bare[size] = text.data[i];
        size += text.data[i] != '\r';
    }
    const uint64_t settings = hn_policy_hash_settings(policy);
    policy->name = (hn_policy_name){
        .settings = settings == unset ? 0 : settings,
        .files = {hash_files(text.data, text.size, policy->files.answers),
                  hash_files(bare, size, policy->files.answers)},
    };
    return HUNCH_OK;
}
