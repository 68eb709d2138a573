// The part of a fit that says what known cases are like.
#ifndef HUNCH_POLICY_STUDY_FIT_FAMILIARITY_H
#define HUNCH_POLICY_STUDY_FIT_FAMILIARITY_H

#include "policy/study/calibrate.h"

// The labels' clouds, and the held-out cases' misfits. It needs the concept rates.
hunch_status hn_fit_familiarity(hn_fitting *f, hunch_error *error);

#endif
