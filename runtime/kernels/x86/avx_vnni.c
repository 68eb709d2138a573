// Intel's N100, and its Core processors from the 12th generation on.
#include "runtime/kernels/sets.h"
#include "runtime/kernels/x86/ymm.h"

#define HN_SPLITS_ROWS false
#define HN_STACK_DEPTH 4
#define HN_BYTE_ROWS(vectors) 6

HN_INLINE hn_vector hn_dot_bytes(hn_vector sum, hn_vector unsigned_bytes, hn_vector signed_bytes) {
    HN_DOT_256(dpbusd, sum, unsigned_bytes, signed_bytes);
    return sum;
}

HN_INLINE hn_vector hn_dot_words(hn_vector sum, hn_vector a, hn_vector b) {
    HN_DOT_256(dpwssd, sum, a, b);
    return sum;
}

#include "runtime/kernels/loops/common.h"
#include "runtime/kernels/loops/winograd.h"

// These cores do two dot products in the time of three additions. Words are priced a fifth higher,
// so that Winograd's method is used only where it is well ahead.
static const hn_kernels set_loops = {
    HN_COMMON_LOOPS,
    HN_WINOGRAD_LOOPS,
    .byte_cost = 1.5F,
    .word_cost = 1.8F,
};

const hn_kernel_set hn_avx_vnni_set = {
    .name = "avx-vnni",
    .needs = {&cpuinfo_isa.avx2, &cpuinfo_isa.fma3, &cpuinfo_isa.avxvnni},
    .kernels = &set_loops,
};
