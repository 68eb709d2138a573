// The Cortex-A72 of a Raspberry Pi 4, and other cores with plain NEON.
//
// One unit multiplies eight bytes a cycle, and the other adds pairs of products to the sums. So a
// step of a panel has the first two bytes of four columns, and then their other two. A step of
// words likewise has the first word of each, and then the second.
#include "runtime/kernels/arm/vector.h"
#include "runtime/kernels/sets.h"

#define HN_BYTE_ROWS 5

HN_INLINE hn_vector hn_arranged(hn_vector step) {
    return (hn_vector)vqtbl1q_u8(
        (uint8x16_t)step, (uint8x16_t){0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15});
}

// The A72 unzips more slowly than it narrows.
HN_INLINE int16x8_t hn_low_words(hn_vector a, hn_vector b) {
    int16x8_t words;
    __asm__("xtn %0.4h, %1.4s" : "=w"(words) : "w"(a));
    __asm__("xtn2 %0.8h, %1.4s" : "+w"(words) : "w"(b));
    return words;
}

// The lanes' total is that of the products, though each has others than its own.
HN_INLINE hn_vector hn_dot_bytes(hn_vector sum, hn_vector a, hn_vector b) {
    const int16x8_t low = vmull_s8(vget_low_s8((int8x16_t)a), vget_low_s8((int8x16_t)b));
    return (hn_vector)vpadalq_s16((int32x4_t)sum, vmlal_high_s8(low, (int8x16_t)a, (int8x16_t)b));
}

HN_INLINE void hn_add_step(hn_vector *sums, const uint8_t *step, const hn_vector *columns,
                           size_t vectors) {
    int16x8x2_t halves;
    __asm__("ld2r {%S0.8h, %T0.8h}, %1" : "=w"(halves) : "Q"(*(const uint8_t(*)[4])step));
    int16x8_t pairs[HN_PANEL_VECTORS];
    HN_UNROLL for (size_t v = 0; v < vectors; v++) {
        __asm__ volatile("smull %0.8h, %1.8b, %2.8b"
                         : "=w"(pairs[v])
                         : "w"(columns[v]), "w"(halves.val[0]));
    }
    HN_UNROLL for (size_t v = 0; v < vectors; v++) {
        __asm__ volatile("smlal2 %0.8h, %1.16b, %2.16b"
                         : "+w"(pairs[v])
                         : "w"(columns[v]), "w"(halves.val[1]));
    }
    HN_UNROLL for (size_t v = 0; v < vectors; v++) {
        __asm__ volatile("sadalp %0.4s, %1.8h" : "+w"(sums[v]) : "w"(pairs[v]));
    }
}

// Every lane of `step` has the same two words.
HN_INLINE hn_vector hn_dot_words(hn_vector sum, hn_vector step, hn_vector columns) {
    __asm__("smlal %0.4s, %1.4h, %2.h[0]\n\tsmlal2 %0.4s, %1.8h, %2.h[1]"
            : "+w"(sum)
            : "w"(columns), "x"(step));
    return sum;
}

HN_INLINE hn_words hn_load_widened(const void *from) {
    return vmovl_s8(vld1_s8(from));
}

// Takes a step as hn_arranged leaves it.
HN_INLINE void hn_store_unzipped(void *low, void *high, hn_vector x) {
    const uint8x16_t order = {0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15};
    const uint8x16_t bytes = vqtbl1q_u8((uint8x16_t)x, order);
    vst1_u8(high, vget_high_u8(bytes));
    vst1_u8(low, vget_low_u8(bytes));
}

#include "runtime/kernels/arm/common.h"
#include "runtime/kernels/arm/taps.h"
#include "runtime/kernels/loops/winograd.h"
#include "runtime/kernels/loops/word_product.h"

// Words are priced a fifth higher than they issue, for what Winograd's method costs the caches.
static const hn_kernels set_loops = {
    HN_COMMON_LOOPS,
    HN_WINOGRAD_LOOPS,
    .band_bytes = 12 << 10,
    .pairs_products = true,
    .byte_cost = 4,
    .word_cost = 4.8F,
    .multiply_words = multiply_words,
    .most_tapped_side = HN_MOST_SIDE,
};

const hn_kernel_set hn_neon_set = {
    .name = "neon",
    .arm_core = 0xd08, // Cortex-A72
    .kernels = &set_loops,
};
