// Random numbers with no state to advance, so that nothing depends on the order of their use.
#ifndef HUNCH_CORE_SPLIT_MIX_H
#define HUNCH_CORE_SPLIT_MIX_H

#include <stdint.h>

// Output number `index` of the SplitMix64 generator that starts from `seed`.
static inline uint64_t hn_split_mix(uint64_t seed, uint64_t index) {
    uint64_t x = seed + (index + 1) * UINT64_C(0x9E3779B97F4A7C15);
    x = (x ^ (x >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94D049BB133111EB);
    return x ^ (x >> 31);
}

// The same, as a number from 0 up to but not including 1.
static inline double hn_uniform(uint64_t seed, uint64_t index) {
    return (double)(hn_split_mix(seed, index) >> 11) * 0x1p-53;
}

#endif
