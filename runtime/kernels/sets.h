// The kernel sets of this build.
#ifndef HUNCH_RUNTIME_KERNELS_SETS_H
#define HUNCH_RUNTIME_KERNELS_SETS_H

#include "runtime/program.h"

typedef struct hn_kernel_set {
    const char *name;
    bool (*runs_here)(void);
    const hn_kernels *kernels; // NULL for "xnnpack", which is none of Hunch's.
} hn_kernel_set;

// The fastest first. The last is "xnnpack", which runs anywhere.
extern const hn_kernel_set hn_kernel_sets[];

// The set that HUNCH_KERNELS names, or else the first that this CPU can run.
hunch_status hn_kernel_set_choose(const hn_kernel_set **set, hunch_error *error);

// A set's method for a node. Its `prepare` is NULL if the set has none.
hn_method hn_kernels_method(const hn_kernels *kernels, const hn_node *node);

#endif
