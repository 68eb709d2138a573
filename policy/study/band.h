// The cuts that meet a sensitivity and a specificity, on average, in new cases like a sample.
#ifndef HUNCH_POLICY_STUDY_BAND_H
#define HUNCH_POLICY_STUDY_BAND_H

#include "policy/study/screening.h"

typedef struct hn_sample {
    size_t count;
    const double *probabilities;
    const int *truths; // 1, 0, or -1 if it is not known.
    double *sorted;    // Room for them all.
} hn_sample;

// How many of the worst cases of each kind may lie past its cut, counting the one that sets it.
// With 0, the cases are too few to vouch for any cut.
typedef struct hn_ranks {
    size_t missed, false_alarms;
} hn_ranks;

size_t hn_rank_for(double target, size_t count);

// Sorts the probabilities of the cases with this truth into `sorted`, and returns how many.
size_t hn_sample_sort(hn_sample sample, int truth);

// Its low end may lie above its high one, where the two kinds are far apart.
hn_range hn_find_band(hn_sample sample, hn_ranks ranks);

#endif
