// The inside of a policy. Its owner may edit any field between two calls on the sessions that use
// it, except that costs change through hn_policy_set_costs, and the rule through
// hn_policy_set_rule.
#ifndef HUNCH_POLICY_SESSION_POLICY_H
#define HUNCH_POLICY_SESSION_POLICY_H

#include "core/model/model.h"
#include "hunch/policy.h"
#include "hunch/subject.h"
#include "policy/maths/priors.h"
#include "policy/session/decision.h"
#include "policy/session/finding.h"
#include "policy/session/rule.h"
#include "policy/session/scores.h"
#include "policy/session/shortlist.h"

// No number in a policy file is larger, so that no sum or score overflows.
#define HN_POLICY_LARGEST 1e30

// What to do when the best question costs more than is left.
typedef enum hn_when_unaffordable {
    HN_UNAFFORDABLE_SKIP, // Ask the best question that fits.
    HN_UNAFFORDABLE_STOP, // End the case, as the paper's Algorithm 1 does.
    HN_UNAFFORDABLE_COUNT,
} hn_when_unaffordable;

extern const char *const hn_when_unaffordable_names[HN_UNAFFORDABLE_COUNT];

// When to end a case with budget left. Each is 0 for never.
typedef struct hn_stopping {
    double confidence; // The top label's probability, as shown.
    double worth;      // The least that a question must be worth for each unit of its cost.
} hn_stopping;

// What records know a policy by: its settings, however its file spells them.
// All zero for the default policy.
typedef struct hn_policy_name {
    uint64_t settings;
    // Records of Hunch 0.1 hold a checksum of the files. This is it for the bytes as they are, and
    // for the text without the carriage returns and byte-order mark that an editor may have added.
    uint64_t files[2];
} hn_policy_name;

struct hunch_policy {
    const hunch_model *model;
    const hn_rule *rule;
    double budget; // A session copies it when it is created.
    hn_when_unaffordable when_unaffordable;
    bool *never_ask;        // [questions]
    hn_standing *standings; // [questions]
    hn_stopping stop;
    hn_shortlist shortlist;
    hn_priors priors;
    hunch_origin place; // It has no time.

    double *costs;       // [questions] What an answer spends.
    double *given_costs; // [questions] The same before scaling, as the file has them.
    double total_cost;   // What the costs were scaled to add up to, or 0 if they were not.

    hn_cis_form cis; // In which questions are measured and shown.

    const hn_rule *const *rules; // All that it could have,
    void **settings;             // and what each of them keeps.
    size_t rule_count;

    hn_cuts *cuts; // [decisions]

    // What it was read from, in its own arena. A copy has none.
    hn_policy_files files;
    bool carried; // They were inside the model.
    hn_policy_name name;
    hn_arena arena;
};

// A policy with the first of these rules, untuned, with unit costs and a budget of 5.
hunch_status hn_policy_create_with(const hunch_model *model, const hn_rule *const *rules,
                                   size_t count, hunch_policy **policy, hunch_error *error);

static inline void *hn_policy_settings(const hunch_policy *policy, const hn_rule *rule) {
    size_t i = 0;
    while (policy->rules[i] != rule) {
        i++;
    }
    return policy->settings[i];
}

// Accepts a NULL policy.
static inline bool hn_policy_allows(const hunch_policy *policy, size_t label) {
    return !policy || hn_priors_allow(&policy->priors, label);
}

// A copy that shares nothing but the model.
hunch_status hn_policy_copy(const hunch_policy *policy, hunch_policy **copy, hunch_error *error);

// A rule with another effect needs sessions created after this.
hunch_status hn_policy_set_rule(hunch_policy *policy, const hn_rule *rule, hunch_error *error);

// Takes a cost above 0 for each question, scales them to add up to `total` unless that is 0.
// `costs` may be the policy's own `given_costs`.
void hn_policy_set_costs(hunch_policy *policy, const double *costs, double total);

// From the cheapest question to the dearest.
hn_range hn_policy_cost_span(const hunch_policy *policy);

#define HN_BUDGET_ROUNDING 1e-12

// Whether `cost` can be spent after `spent`. Rounding is forgiven: three times 0.1 fits 0.3.
static inline bool hn_budget_allows(double budget, double spent, double cost) {
    return spent + cost - budget <= budget * HN_BUDGET_ROUNDING;
}

#endif
