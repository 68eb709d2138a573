// AMD Zen 4 and 5, and Intel's Xeons from Cascade Lake on.
#include "runtime/kernels/sets.h"
#include "runtime/kernels/x86/zmm.h"

#define HN_SPLITS_ROWS false
#define HN_STACK_DEPTH 4
#define HN_BYTE_ROWS(vectors) ((vectors) == HN_PANEL_VECTORS ? 6 : 8)

// Adds to each lane the products of its four unsigned and four signed bytes,
HN_INLINE hn_vector hn_dot_bytes(hn_vector sum, hn_vector unsigned_bytes, hn_vector signed_bytes) {
    HN_DOT_512(dpbusd, sum, unsigned_bytes, signed_bytes);
    return sum;
}

// or of its two pairs of signed words.
HN_INLINE hn_vector hn_dot_words(hn_vector sum, hn_vector a, hn_vector b) {
    HN_DOT_512(dpwssd, sum, a, b);
    return sum;
}

#include "runtime/kernels/loops/common.h"

static const hn_kernels set_loops = {HN_COMMON_LOOPS};

const hn_kernel_set hn_avx512_vnni_set = {
    .name = "avx512-vnni",
    .needs = {&cpuinfo_isa.avx512vnni, &cpuinfo_isa.avx512bw, &cpuinfo_isa.avx512dq,
              &cpuinfo_isa.avx512vl},
    .kernels = &set_loops,
};
