// The paper's cost models (Chauhan et al., 2023, section 4.5), and seeded draws of them.
#ifndef HUNCH_POLICY_STUDY_COSTS_H
#define HUNCH_POLICY_STUDY_COSTS_H

#include "policy/session/policy.h"

typedef enum hn_cost_model {
    HN_COSTS_FILE,   // The policy's own.
    HN_COSTS_SCALED, // The same, scaled to a total of 100.
    HN_COSTS_UNIT,
    HN_COSTS_RANDOM, // Uniform from 1 to 7, then scaled to a total of 100.
    HN_COST_MODEL_COUNT,
} hn_cost_model;

extern const char *const hn_cost_model_names[HN_COST_MODEL_COUNT];

// What is left to chance: random costs and Random's order. Results are means over the draws.
typedef struct hn_draws {
    hn_cost_model costs;
    size_t count;
    uint64_t seed;
} hn_draws;

// How many draws differ for this policy: all of them, or just one.
size_t hn_draws_needed(hn_draws draws, const hunch_policy *policy);

// Gives `copy`, a copy of `policy`, the costs and the seed of one draw. Every policy gets the same
// random costs in the same draw.
void hn_draw(hn_draws draws, size_t draw, const hunch_policy *policy, hunch_policy *copy);

#endif
