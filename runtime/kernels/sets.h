// The kernel sets of this build.
#ifndef HUNCH_RUNTIME_KERNELS_SETS_H
#define HUNCH_RUNTIME_KERNELS_SETS_H

#include <cpuinfo.h>

#include "runtime/program.h"

#define HN_MOST_NEEDS 4

// A set's file defines one of these as hn_NAME_set. It is all data, since any function in that file
// could hold an instruction that this CPU lacks.
typedef struct hn_kernel_set {
    const char *name;
    const bool *needs[HN_MOST_NEEDS]; // Members of cpuinfo_isa that must be true.
    uint32_t arm_core; // If not 0, the part number of the one core on which it is a default.
    const hn_kernels *kernels; // NULL for "xnnpack", which is none of Hunch's.
} hn_kernel_set;

// The fastest first. The last is "xnnpack", which runs anywhere.
extern const hn_kernel_set *const hn_kernel_sets[];
extern const size_t hn_kernel_set_count;

// Call hn_cpu_start first.
bool hn_kernel_set_runs_here(const hn_kernel_set *set);

// The set that HUNCH_KERNELS names, or else the first that runs and wins on this CPU.
hunch_status hn_kernel_set_choose(const hn_kernel_set **set, hunch_error *error);

// A set's method for a node. Its `prepare` is NULL if the set has none.
hn_method hn_kernels_method(const hn_kernels *kernels, const hn_node *node);

#endif
