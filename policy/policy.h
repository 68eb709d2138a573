// The inside of a policy. Its owner may edit any field between two calls on the sessions that use
// it, except that costs change through hn_policy_set_costs, and the rule through
// hn_policy_set_rule.
#ifndef HUNCH_POLICY_POLICY_H
#define HUNCH_POLICY_POLICY_H

#include <stdio.h>

#include "core/model.h"
#include "core/text.h"
#include "hunch/policy.h"
#include "policy/answer_model.h"
#include "policy/decision.h"
#include "policy/policy_name.h"
#include "policy/priors.h"
#include "policy/rule.h"
#include "policy/scores.h"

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

enum {
    HN_SHORTLIST_FLOORS = 32,
};

// The top label, and every other whose probability reaches a floor that tuning has calibrated.
typedef struct hn_shortlist {
    double coverage;                    // 0 for no shortlist.
    double floors[HN_SHORTLIST_FLOORS]; // After each number of answers. The last serves for more.
    size_t floor_count;                 // 0 until it is tuned.
} hn_shortlist;

struct hunch_policy {
    const hunch_model *model;
    const hn_rule *rule;
    double budget; // A session copies it when it is created.
    hn_when_unaffordable when_unaffordable;
    bool *never_ask; // [questions]
    hn_stopping stop;
    hn_shortlist shortlist;
    hn_priors priors;

    double *costs;       // [questions] What an answer spends.
    double *given_costs; // [questions] The same before scaling, as the file has them.
    double total_cost;   // What the costs were scaled to add up to, or 0 if they were not.

    // Each rule's settings. All but the answer model are valid whichever rule is chosen.
    hn_coop coop;
    hn_infogain infogain;
    size_t *order;      // [questions] Greedy asks the first `order_count` of these in turn,
    size_t order_count; // and then the other questions in the model's order.
    uint64_t seed;      // For Random. A file holds up to 2^32 − 1.

    hunch_threshold threshold;
    hn_stages stages;

    // What it was read from, in its own arena. A copy has none.
    hn_policy_files files;
    bool carried; // They were inside the model.
    hn_policy_name name;
    hn_arena arena;
};

// No number in a policy file is larger, so that no sum or score overflows.
#define HN_POLICY_LARGEST 1e30

// Untuned CooP with unit costs and a budget of 5.
hunch_status hn_policy_create(const hunch_model *model, hunch_policy **policy, hunch_error *error);

// As hunch_policy_load, but also accepts a rule that needs the truth.
hunch_status hn_policy_read(const hunch_model *model, const char *path, hunch_policy **policy,
                            hunch_error *error);

// The same, from the text of a file that is, or will be, at `path`.
hunch_status hn_policy_parse(const hunch_model *model, const char *path, hn_mapping text,
                             hunch_policy **policy, hunch_error *error);

// Reads the policy inside the model, whatever lies beside it. Without one it gives the default.
hunch_status hn_policy_read_carried(const hunch_model *model, hunch_policy **policy,
                                    hunch_error *error);

// A copy that shares nothing but the model.
hunch_status hn_policy_copy(const hunch_policy *policy, hunch_policy **copy, hunch_error *error);

// A rule that weighs answers gets the untuned answer model, and needs sessions created after this.
hunch_status hn_policy_set_rule(hunch_policy *policy, const hn_rule *rule, hunch_error *error);

// Takes a cost above 0 for each question, scales them to add up to `total` unless that is 0, and
// resets CooP's cost range to hn_policy_cost_span. `costs` may be the policy's own `given_costs`.
void hn_policy_set_costs(hunch_policy *policy, const double *costs, double total);

// From the cheapest question to the dearest.
hn_range hn_policy_cost_span(const hunch_policy *policy);

// For the rules' settings. Each accepts a NULL node, and then leaves the result as it was.

// A number from 0 to HN_POLICY_LARGEST.
hunch_status hn_policy_read_amount(const struct hn_yaml *node, double *amount, hunch_error *error);

// A list of the model's questions, none of them twice. `questions` has room for all of them.
hunch_status hn_policy_read_questions(const struct hn_yaml *node, const hunch_model *model,
                                      size_t *questions, size_t *count, hunch_error *error);

// A number in full, with the point that YAML 1.1 readers need before an exponent.
hn_number_text hn_policy_number(double value);

// Writes YAML that reads back as the same policy, with the settings of the chosen rule only. Every
// number is written in full, so round what should be short.
void hn_policy_write(const hunch_policy *policy, FILE *stream);

// Replaces the file at `path` with `heading`, which is a line of comment or NULL, and the policy.
// If it was tuned from an `original` that was read, it keeps that one's comments, and its very text
// wherever the settings are the same. A fitted answer model goes beside it first, with
// "-CHECKSUM.answers" in place of ".yaml".
hunch_status hn_policy_save(const hunch_policy *policy, const hunch_policy *original,
                            const char *heading, const char *path, hunch_error *error);

#define HN_BUDGET_ROUNDING 1e-12

// Whether `cost` can be spent after `spent`. Rounding is forgiven: three times 0.1 fits 0.3.
static inline bool hn_budget_allows(double budget, double spent, double cost) {
    return spent + cost - budget <= budget * HN_BUDGET_ROUNDING;
}

#endif
