// The rules that pick questions: the paper's policy ψ and its baselines.
//
// A rule only scores questions. The session applies the budget and `never_ask`, and asks the
// question that scores highest. A new rule is a file in rules/ and a row in the table in rule.c.
#ifndef HUNCH_POLICY_RULE_H
#define HUNCH_POLICY_RULE_H

#include <stdio.h>

#include "hunch/session.h"

struct hn_yaml;

typedef struct hn_rule {
    const char *name; // Its value for `policy:`, and the key of its settings.
    bool needs_truth; // See hn_session_set_truth.

    // Answers are evidence, weighed by the policy's answer model, and are not given to the head.
    bool weighs_answers;

    // The merit of asking an open question now. Never NaN, and the same until the answers change.
    double (*score)(hunch_session *session, size_t question);

    // What `stop.worth` is measured in. NULL for CIS in the form `magnitude`.
    double (*worth)(hunch_session *session, size_t question);

    // Its settings in a policy file. Both are NULL if it has none.
    hunch_status (*read)(const struct hn_yaml *settings, hunch_policy *policy, hunch_error *error);
    void (*write)(const hunch_policy *policy, FILE *stream);
} hn_rule;

extern const hn_rule hn_rule_coop, hn_rule_greedy, hn_rule_infogain, hn_rule_random,
    hn_rule_skyline;

enum {
    HN_RULE_COUNT = 5,
};

extern const hn_rule *const hn_rules[HN_RULE_COUNT];

// Returns NULL with a message that suggests the nearest name.
const hn_rule *hn_rule_find(const char *name, hunch_error *error);

#endif
