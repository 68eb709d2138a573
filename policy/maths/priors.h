// Which labels can occur here, or how common each is.
#ifndef HUNCH_POLICY_MATHS_PRIORS_H
#define HUNCH_POLICY_MATHS_PRIORS_H

#include "core/model/model.h"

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

hunch_status hn_priors_create(const hunch_model *model, const double *weights, hn_arena *arena,
                              hn_priors *priors, hunch_error *error);

// Accepts NULL for no priors.
static inline bool hn_priors_allow(const hn_priors *priors, size_t label) {
    return !priors || !priors->weights || priors->weights[label] > 0;
}

// From the head's outputs without the priors.
hn_exclusion hn_priors_exclusion(const hunch_model *model, const hn_priors *priors,
                                 const float *outputs);

#endif
