// The table of rules.
#ifndef HUNCH_POLICY_RULES_RULES_H
#define HUNCH_POLICY_RULES_RULES_H

#include "policy/session/policy.h"

// Each is defined as hn_rule_NAME, in NAME.c. The first is the default.
#define HN_RULES(ROW) ROW(coop) ROW(greedy) ROW(random) ROW(skyline) ROW(infogain)

#define HN_DECLARE_RULE(name) extern const hn_rule hn_rule_##name;
#define HN_COUNT_RULE(name) HN_RULE_##name,
HN_RULES(HN_DECLARE_RULE)
enum {
    HN_RULES(HN_COUNT_RULE) HN_RULE_COUNT
};

extern const hn_rule *const hn_rules[HN_RULE_COUNT];

// Returns NULL with a message that suggests the nearest name.
const hn_rule *hn_rule_find(const char *name, hunch_error *error);

// The default rule, untuned, with unit costs and a budget of 5.
hunch_status hn_policy_create(const hunch_model *model, hunch_policy **policy, hunch_error *error);

// What "infogain" means for independent labels. It has no settings.
extern const hn_rule hn_rule_infogain_multilabel;

#endif
