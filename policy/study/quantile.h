// A quantile of a sample.
#ifndef HUNCH_POLICY_STUDY_QUANTILE_H
#define HUNCH_POLICY_STUDY_QUANTILE_H

#include <stddef.h>

// With a line between neighbours, as NumPy has it. Sorts the values. NaN if there are none.
float hn_quantile(float *values, size_t count, double fraction);

#endif
