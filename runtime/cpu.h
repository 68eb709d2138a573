// What this machine's processor offers.
#ifndef HUNCH_RUNTIME_CPU_H
#define HUNCH_RUNTIME_CPU_H

#include "hunch/base.h"

typedef struct hn_processor {
    char name[64];
    size_t cores;            // Fast physical cores that this process may keep busy. At least 1.
    bool fp16_arithmetic;    // Whether fp16 models are computed in fp16.
    const char *features[8]; // Those that XNNPACK's choice of kernels depends on.
    size_t feature_count;
} hn_processor;

// Readies cpuinfo, through which Hunch and XNNPACK choose their kernels. The first call hides from
// it whatever is beyond HUNCH_ISA, so that a benchmark can stand in for a lesser x86 CPU.
hunch_status hn_cpu_start(hunch_error *error);

hn_processor hn_cpu_describe(void);

// Of these cores, at most CPU_SETSIZE, how many are fast and within the quota of this process's
// control group. It reads /proc and /sys under `root`.
size_t hn_cpu_worth_using(const char *root, const int *ids, size_t count);

#endif
