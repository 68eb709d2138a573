// Greedy's settings.
#ifndef HUNCH_POLICY_RULES_GREEDY_H
#define HUNCH_POLICY_RULES_GREEDY_H

#include "policy/rules/rules.h"

typedef struct hn_greedy {
    size_t *order; // [questions] It asks the first `count` of these in turn,
    size_t count;  // and then the other questions in the model's order.
} hn_greedy;

static inline hn_greedy *hn_greedy_of(const hunch_policy *policy) {
    return hn_policy_settings(policy, &hn_rule_greedy);
}

#endif
