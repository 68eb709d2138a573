#include "policy/rules/rules.h"

#define ADDRESS(name) &hn_rule_##name,
const hn_rule *const hn_rules[] = {HN_RULES(ADDRESS)};

hunch_status hn_policy_create(const hunch_model *model, hunch_policy **policy, hunch_error *error) {
    return hn_policy_create_with(model, hn_rules, HN_RULE_COUNT, policy, error);
}

const hn_rule *hn_rule_find(const char *name, hunch_error *error) {
    const char *names[HN_RULE_COUNT];
    for (size_t i = 0; i < HN_RULE_COUNT; i++) {
        names[i] = hn_rules[i]->name;
    }
    const size_t index = hn_names_find(HN_NAMES(names, HN_RULE_COUNT), name, "policy", error);
    return index == HUNCH_NOT_FOUND ? NULL : hn_rules[index];
}
