// IEEE 754 half precision, held in 16 bits. Not every supported compiler has _Float16.
#ifndef HUNCH_CORE_HALF_H
#define HUNCH_CORE_HALF_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define HN_HALF_MAX 65504.0F

typedef union hn_float_bits {
    float value;
    uint32_t bits;
} hn_float_bits;

static inline float hn_half_to_float(uint16_t half) {
    const uint32_t magnitude = half & 0x7fffU;
    hn_float_bits result = {.bits = (magnitude << 13) + ((127 - 15) << 23)};
    if (magnitude < 0x0400) {
        result.value = (float)magnitude * 0x1p-24F;
    } else if (magnitude >= 0x7c00) {
        result.bits |= 0x7f800000;
    }
    result.bits |= (half & 0x8000U) << 16;
    return result.value;
}

static inline void hn_halves_to_floats(const uint16_t *halves, float *floats, size_t count) {
    for (size_t i = 0; i < count; i++) {
        floats[i] = hn_half_to_float(halves[i]);
    }
}

// Rounds to nearest, with ties to even.
static inline uint16_t hn_half_from_float(float value) {
    const uint32_t sign = ((hn_float_bits){value}.bits >> 16) & 0x8000;
    const hn_float_bits magnitude = {fabsf(value)};
    if (!(magnitude.value < 65520.0F)) {
        return (uint16_t)(sign | (isnan(value) ? 0x7e00 : 0x7c00));
    }
    if (magnitude.value < 0x1p-14F) {
        // Floats from 0.5 to 1 are 2^-24 apart, as subnormal halves are, so the sum rounds for us.
        return (uint16_t)(sign | ((hn_float_bits){magnitude.value + 0.5F}.bits & 0x7ff));
    }
    const uint32_t rounded = magnitude.bits + 0xfff + ((magnitude.bits >> 13) & 1);
    return (uint16_t)(sign | ((rounded >> 13) - ((127 - 15) << 10)));
}

#endif
