// A policy: the costs, the budget and the rule that picks each question, for one model.
#ifndef HUNCH_POLICY_H
#define HUNCH_POLICY_H

#include "hunch/model.h"

typedef struct hunch_policy hunch_policy;

// Reads a policy file. A NULL path means the model's own: see hunch_model_has_policy. If it has
// none, that gives untuned CooP with unit costs and a budget of 5.
HUNCH_API hunch_status hunch_policy_load(const hunch_model *model, const char *path,
                                         hunch_policy **policy, hunch_error *error);

// Accepts NULL.
HUNCH_API void hunch_policy_free(hunch_policy *policy);

HUNCH_API double hunch_policy_budget(const hunch_policy *policy);

// Returns NaN for a question out of range.
HUNCH_API double hunch_policy_cost(const hunch_policy *policy, size_t question);

// The share of cases whose shortlist holds the true label, such as 0.95, or 0 if there is none.
HUNCH_API double hunch_policy_coverage(const hunch_policy *policy);

// Whether an answer's certainty changes anything, and so is worth asking for.
HUNCH_API bool hunch_policy_weighs_certainty(const hunch_policy *policy);

#endif
