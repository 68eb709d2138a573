// The choice among the ways to compute a convolution with one group, by counting their operations.
#ifndef HUNCH_RUNTIME_KERNELS_COST_H
#define HUNCH_RUNTIME_KERNELS_COST_H

#include "runtime/program.h"

// Without their kernels.
extern const hn_method hn_conv_methods[8];

// Whether a set has the loops for one of them.
bool hn_kernels_offer(const hn_kernels *kernels, hn_method method);

// The fastest of those that are exact for these weights.
hn_method hn_cheapest_conv(const hn_kernels *kernels, const hn_node *conv);

#endif
