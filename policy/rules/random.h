// Random's one setting.
#ifndef HUNCH_POLICY_RULES_RANDOM_H
#define HUNCH_POLICY_RULES_RANDOM_H

#include "policy/rules/rules.h"

// A file holds a seed of up to 2^32 − 1.
static inline uint64_t *hn_random_seed_of(const hunch_policy *policy) {
    return hn_policy_settings(policy, &hn_rule_random);
}

#endif
