#include "policy/file/name.h"

#include <string.h>

#include "policy/rules/settings.h"

uint64_t hn_policy_hash_settings(const hunch_policy *policy) {
    const hunch_threshold threshold = policy->threshold;
    uint64_t hash = 0;
    HN_HASH(&hash, policy->budget, policy->when_unaffordable, policy->stop.confidence,
            policy->stop.worth, policy->shortlist.coverage);
    for (size_t q = 0; q < policy->model->question_count; q++) {
        HN_HASH(&hash, policy->given_costs[q], policy->total_cost, policy->never_ask[q]);
    }
    hn_hash_numbers(&hash, policy->shortlist.floors, policy->shortlist.floor_count);
    hn_hash_numbers(&hash, policy->priors.weights,
                    policy->priors.weights ? policy->model->label_count : 0);
    if (!isnan(threshold.value)) {
        HN_HASH(&hash, threshold.value, threshold.refer_low, threshold.refer_high,
                policy->stages.threshold_from);
    }
    for (size_t i = 0; i < policy->stages.count; i++) {
        HN_HASH(&hash, policy->stages.cuts[i].low, policy->stages.cuts[i].high);
    }
    hn_hash_bytes(&hash, policy->rule->name, strlen(policy->rule->name));
    if (policy->rule->hash) {
        policy->rule->hash(policy, &hash);
    }
    return hash;
}

static uint64_t hash_files(const void *text, size_t size, hn_mapping answers) {
    uint64_t hash = 0;
    hn_hash_bytes(&hash, text, size);
    if (answers.size) {
        hn_hash_bytes(&hash, answers.data, answers.size);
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
