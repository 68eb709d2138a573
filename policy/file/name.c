#include "policy/file/name.h"

#include <string.h>

#include "policy/rules/settings.h"

static void hash_cuts(const hn_cuts *cuts, uint64_t *hash) {
    const hunch_threshold threshold = cuts->threshold;
    if (!isnan(threshold.value)) {
        HN_HASH(hash, threshold.value, threshold.refer_low, threshold.refer_high,
                cuts->stages.threshold_from);
    }
    for (size_t i = 0; i < cuts->stages.count; i++) {
        HN_HASH(hash, cuts->stages.cuts[i].low, cuts->stages.cuts[i].high);
    }
}

uint64_t hn_policy_hash_settings(const hunch_policy *policy) {
    uint64_t hash = 0;
    HN_HASH(&hash, policy->budget, policy->when_unaffordable, policy->stop.confidence,
            policy->stop.worth, policy->shortlist.coverage);
    for (size_t q = 0; q < policy->model->question_count; q++) {
        HN_HASH(&hash, policy->given_costs[q], policy->total_cost, policy->never_ask[q]);
    }
    for (size_t i = 0; i < HN_SHORTLIST_LIMITS; i++) {
        const hn_by_step *limits = &policy->shortlist.limits[i];
        if (i == HN_SHORTLIST_FLOORS || limits->count > 0) { // As records have always had it.
            hn_hash_numbers(&hash, limits->values, limits->count);
        }
    }
    hn_hash_numbers(&hash, policy->priors.weights,
                    policy->priors.weights ? policy->model->label_count : 0);
    if (policy->place.placed) {
        HN_HASH(&hash, policy->place.latitude, policy->place.longitude);
    }
    for (size_t d = 0; d < hn_decision_count(policy->model); d++) {
        if (policy->model->head.multilabel) {
            HN_HASH(&hash, (double)d);
        }
        hash_cuts(&policy->cuts[d], &hash);
    }
    for (size_t q = 0; q < policy->model->question_count; q++) {
        const hn_standing s = policy->standings[q];
        if (s.always_ask || s.critical || s.judged) {
            HN_HASH(&hash, (double)q, s.always_ask, s.critical, s.judged, s.cuts.low, s.cuts.high);
        }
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
