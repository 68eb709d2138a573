// The settings of the rule `infogain`.
#ifndef HUNCH_POLICY_RULES_INFOGAIN_H
#define HUNCH_POLICY_RULES_INFOGAIN_H

#include "policy/maths/answer_model.h"
#include "policy/rules/rules.h"

typedef struct hn_infogain {
    hn_weighing weighing; // It has an answer model only once the rule is chosen.
    const char *file;     // What the policy file calls the answer model's file, or NULL.
} hn_infogain;

static inline hn_weighing *hn_weighing_of(const hunch_policy *policy) {
    return &((hn_infogain *)hn_policy_settings(policy, &hn_rule_infogain))->weighing;
}

#endif
