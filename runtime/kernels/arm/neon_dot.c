// The Cortex-A76 of a Raspberry Pi 5, and other cores with the dot product.
#include "runtime/kernels/arm/vector.h"
#include "runtime/kernels/sets.h"

#define HN_BYTE_ROWS 6

HN_INLINE hn_vector hn_arranged(hn_vector step) {
    return step;
}

HN_INLINE int16x8_t hn_low_words(hn_vector a, hn_vector b) {
    return vuzp1q_s16((int16x8_t)a, (int16x8_t)b);
}

// Adds to each lane the products of its four signed bytes in each. With the intrinsics, GCC 12
// copies sums from register to register.
HN_INLINE hn_vector hn_dot_bytes(hn_vector sum, hn_vector a, hn_vector b) {
    __asm__("sdot %0.4s, %1.16b, %2.16b" : "+w"(sum) : "w"(a), "w"(b));
    return sum;
}

HN_INLINE void hn_add_step(hn_vector *sums, const uint8_t *step, const hn_vector *columns,
                           size_t vectors) {
    float bytes = 0; // So that they are loaded into a vector register.
    memcpy(&bytes, step, sizeof bytes);
    HN_UNROLL for (size_t v = 0; v < vectors; v++) {
        __asm__("sdot %0.4s, %1.16b, %2.4b[0]" : "+w"(sums[v]) : "w"(columns[v]), "w"(bytes));
    }
}

#include "runtime/kernels/arm/common.h"
#include "runtime/kernels/arm/gate.h"
#include "runtime/kernels/arm/sliding.h"

static const hn_kernels set_loops = {
    HN_COMMON_LOOPS, .band_bytes = 48 << 10, .stack_depth = HN_STEP_BYTES,   .most_tapped_side = 3,
    .gate = gate,    .stack = stack,         .convolve_line = convolve_line,
};

const hn_kernel_set hn_neon_dot_set = {
    .name = "neon-dot",
    .needs = {&cpuinfo_isa.dot},
    .arm_core = 0xd0b, // Cortex-A76
    .kernels = &set_loops,
};
