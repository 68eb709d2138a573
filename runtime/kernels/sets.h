// The kernel sets of this build.
#ifndef HUNCH_RUNTIME_KERNELS_SETS_H
#define HUNCH_RUNTIME_KERNELS_SETS_H

#include "runtime/program.h"

typedef struct hn_kernel_set {
    const char *name;
    bool (*runs_here)(void);
    bool (*wins_here)(void);   // Whether it was measured or modelled to be faster on such a core.
    const hn_kernels *kernels; // NULL for "xnnpack", which is none of Hunch's.
} hn_kernel_set;

// The fastest first. The last is "xnnpack", which runs anywhere.
extern const hn_kernel_set hn_kernel_sets[];
extern const size_t hn_kernel_set_count;

// The set that HUNCH_KERNELS names, or else the first that runs and wins on this CPU.
hunch_status hn_kernel_set_choose(const hn_kernel_set **set, hunch_error *error);

// A set's method for a node. Its `prepare` is NULL if the set has none.
hn_method hn_kernels_method(const hn_kernels *kernels, const hn_node *node);

#endif
