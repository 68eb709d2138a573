// Whether what the backbone sees is like any label at all. A head must pick some label for a
// radiograph or an owl, but their concepts match no label's.
#ifndef HUNCH_POLICY_MATHS_FAMILIARITY_H
#define HUNCH_POLICY_MATHS_FAMILIARITY_H

#include "policy/maths/priors.h"

// −log of the chance that answers drawn from the predicted concepts are the same as answers drawn
// from a label's concept rates, for the label that makes it likeliest. Grades do not count.
// Nor do the labels that `priors`, which may be NULL, leave out. `p` is room for a value a
// concept.
double hn_misfit(const hunch_model *model, const hn_priors *priors, const float *rates,
                 const float *outputs, double *p);

#endif
