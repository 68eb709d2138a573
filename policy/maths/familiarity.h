// Whether what the backbone sees is like any label at all. A head must pick some label for a
// radiograph or an owl, but their concepts match no label's.
#ifndef HUNCH_POLICY_MATHS_FAMILIARITY_H
#define HUNCH_POLICY_MATHS_FAMILIARITY_H

#include "policy/maths/priors.h"

typedef struct hn_misfit_room {
    double *p;          // [concepts]
    float *point;       // [concepts]
    float *sums, *work; // As hn_head_run takes them.
} hn_misfit_room;

// A head on logits and answers is for concepts that describe each image, and those differ much
// within a label. Its cases are measured against the labels' clouds, and others' against their
// rates.
bool hn_misfit_goes_by_clouds(const hunch_model *model, const hn_fit *fit);

// Whether the model has a measure of fit that tells known labels from others.
bool hn_misfit_tells(const hunch_model *model, const hn_fit *fit);

// How badly concept outputs fit the label that they fit best, from 0 up. The labels that `priors`,
// which may be NULL, leave out do not count.
double hn_misfit(const hunch_model *model, const hn_priors *priors, const hn_fit *fit,
                 const float *outputs, hn_misfit_room room);

#endif
