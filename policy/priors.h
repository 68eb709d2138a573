// A policy file's `labels`: which labels can occur here, or how common each is.
#ifndef HUNCH_POLICY_PRIORS_H
#define HUNCH_POLICY_PRIORS_H

#include <stdio.h>

#include "hunch/policy.h"

struct hn_yaml;

// Both are NULL if every label is as the model has it.
typedef struct hn_priors {
    double *weights; // [labels] Each multiplies a label's probability. Two or more are above 0.
    float *logits;   // [labels] What that adds to the head's logit.
} hn_priors;

hunch_status hn_priors_read(const struct hn_yaml *node, hunch_policy *policy, hunch_error *error);
void hn_priors_write(const hunch_policy *policy, FILE *stream);

// Gives a policy priors of its own, which are these weights.
hunch_status hn_priors_set(hunch_policy *policy, const double *weights, hunch_error *error);

// Accepts a NULL policy.
bool hn_policy_allows(const hunch_policy *policy, size_t label);

#endif
