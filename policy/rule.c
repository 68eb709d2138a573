#include "policy/rule.h"

#include "core/text.h"

const hn_rule *const hn_rules[] = {
    &hn_rule_coop, &hn_rule_greedy, &hn_rule_random, &hn_rule_skyline, &hn_rule_infogain,
};

const hn_rule *hn_rule_find(const char *name, hunch_error *error) {
    const char *names[HN_RULE_COUNT];
    for (size_t i = 0; i < HN_RULE_COUNT; i++) {
        names[i] = hn_rules[i]->name;
    }
    const size_t index = hn_names_find(HN_NAMES(names, HN_RULE_COUNT), name, "policy", error);
    return index == HUNCH_NOT_FOUND ? NULL : hn_rules[index];
}
