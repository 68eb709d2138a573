// The loops in this folder are written once, and compiled for each kernel set. A set's file first
// defines HN_VECTOR_BYTES and includes this. It then defines what differs between CPUs, as
// x86/zmm.h does, includes the loops, and lists them in its hn_kernels.
#ifndef HUNCH_RUNTIME_KERNELS_LOOPS_TYPES_H
#define HUNCH_RUNTIME_KERNELS_LOOPS_TYPES_H

#include <string.h>

#include "runtime/kernels/kernels.h"

enum {
    HN_LANES = HN_VECTOR_BYTES / HN_STEP_BYTES,
    HN_BLOCK = 4, // So many vectors of sums make one of int8 results.
};

// C's operators work on each lane of these, and a cast keeps the bits.
#define HN_VECTOR_OF(type) type __attribute__((vector_size(HN_VECTOR_BYTES)))
typedef HN_VECTOR_OF(uint32_t) hn_vector; // Sums, which wrap around, or bits of no one type.
typedef HN_VECTOR_OF(int32_t) hn_ints;
typedef HN_VECTOR_OF(int16_t) hn_words;
typedef HN_VECTOR_OF(float) hn_reals;

HN_INLINE hn_vector hn_load(const void *from) {
    hn_vector x;
    memcpy(&x, from, sizeof x);
    return x;
}

HN_INLINE void hn_store(void *to, hn_vector x) {
    memcpy(to, &x, sizeof x);
}

HN_INLINE hn_vector hn_all(uint32_t x) {
    return x + (hn_vector){0};
}

HN_INLINE hn_reals hn_all_reals(float x) {
    return x - (hn_reals){0};
}

HN_INLINE hn_vector hn_all_steps(const void *step) {
    uint32_t x = 0;
    memcpy(&x, step, sizeof x);
    return hn_all(x);
}

HN_INLINE hn_reals hn_to_reals(hn_vector sums) {
    return __builtin_convertvector((hn_ints)sums, hn_reals);
}

// Adds 128 to each signed byte, since one side of a multiplication must be unsigned.
HN_INLINE hn_vector hn_flip(hn_vector bytes) {
    return bytes ^ 0x80808080;
}

// An int8 zero point in every word, and a clamp in every byte.
typedef struct hn_int8_range {
    hn_vector zero_point, low, high;
} hn_int8_range;

HN_INLINE hn_int8_range hn_int8_range_of(int8_t zero_point, int8_t low, int8_t high) {
    return (hn_int8_range){hn_all((uint16_t)zero_point * 0x10001U),
                           hn_all((uint8_t)low * 0x1010101U), hn_all((uint8_t)high * 0x1010101U)};
}

#endif
