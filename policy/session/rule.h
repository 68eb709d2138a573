// A rule that picks questions: the paper's policy ψ, or one of its baselines.
//
// A rule only scores questions. The session applies the budget and `never_ask`, and asks the
// question that scores highest. A new rule is a file in rules/ and a row in rules/rules.h.
#ifndef HUNCH_POLICY_SESSION_RULE_H
#define HUNCH_POLICY_SESSION_RULE_H

#include "core/text/yaml.h"
#include "core/text/yaml_write.h"
#include "hunch/session.h"

typedef struct hn_rule {
    const char *name;               // Its value for `policy:`, and the key of its settings.
    bool needs_truth;               // See hn_session_set_truth.
    const struct hn_effect *effect; // Of an answer. NULL stands for hn_effect_replace.

    // The merit of asking an open question now. Never NaN, and the same until the answers change.
    double (*score)(hunch_session *session, size_t question);

    // What `stop.worth` is measured in. NULL for CIS in the form `magnitude`.
    double (*worth)(hunch_session *session, size_t question);

    // Its settings, which hn_policy_settings finds. A policy has every rule's, at first as zeros.
    // Any of these may be NULL. What they allocate goes in the policy's arena.
    size_t settings_size;
    hunch_status (*set_defaults)(hunch_policy *policy, hunch_error *error);
    hunch_status (*on_chosen)(hunch_policy *policy, hunch_error *error);
    void (*on_costs)(hunch_policy *policy);
    // The settings have been copied byte for byte. This gives the copy what they point to.
    hunch_status (*on_copied)(hunch_policy *copy, hunch_error *error);

    // The same in a policy file. `settings` is NULL if the file has none.
    hunch_status (*read)(const hn_yaml *settings, hunch_policy *policy, hunch_error *error);
    void (*write)(const hunch_policy *policy, hn_yaml_writer *w);
    // Writes any files that go beside the policy file at `path`, before that is written.
    hunch_status (*save)(hunch_policy *policy, const char *path, hunch_error *error);
    // Adds them to the policy's checksum, with hn_hash_numbers. Records hold that.
    void (*hash)(const hunch_policy *policy, uint64_t *hash);
} hn_rule;

#endif
