// A policy file's `labels`: which labels can occur here, or how common each is.
#ifndef HUNCH_POLICY_PRIORS_H
#define HUNCH_POLICY_PRIORS_H

#include <stdio.h>

#include "hunch/policy.h"

struct hn_yaml;

// All zero if every label is as the model has it.
typedef struct hn_priors {
    double *weights; // [labels] Each multiplies a label's probability. Two or more are above 0.
    float *logits;   // [labels] What that adds to the head's logit.
    bool excludes;   // Some weight is 0.
} hn_priors;

// What the labels that a policy leaves out do to those that are left. Shared out among those alone,
// the probability would make a bird that is not on the list a certainty of one that is.
typedef struct hn_exclusion {
    size_t label;  // The likeliest of those left out, if together they are likelier than the rest.
    double credit; // Multiplies the probabilities that are shown. 1 unless there is such a label.
} hn_exclusion;

#define HN_NO_EXCLUSION ((hn_exclusion){HUNCH_NOT_FOUND, 1})

// From the head's outputs without the priors.
hn_exclusion hn_priors_exclusion(const hunch_policy *policy, const float *outputs);

hunch_status hn_priors_read(const struct hn_yaml *node, hunch_policy *policy, hunch_error *error);
void hn_priors_write(const hunch_policy *policy, FILE *stream);

// Gives a policy priors of its own, which are these weights.
hunch_status hn_priors_set(hunch_policy *policy, const double *weights, hunch_error *error);

// Accepts a NULL policy.
bool hn_policy_allows(const hunch_policy *policy, size_t label);

#endif
