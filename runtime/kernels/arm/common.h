// The loops that both sets have, and the start of their hn_kernels.
#ifndef HUNCH_RUNTIME_KERNELS_ARM_COMMON_H
#define HUNCH_RUNTIME_KERNELS_ARM_COMMON_H

#include "runtime/kernels/arm/elements.h"
#include "runtime/kernels/arm/product.h"
#include "runtime/kernels/arm/rows.h"
#include "runtime/kernels/arm/softmax.h"
#include "runtime/kernels/loops/pack.h"

#define HN_COMMON_LOOPS                                                                            \
    .lanes = HN_LANES, .panel_vectors = HN_PANEL_VECTORS, .signed_rows = true, .pack = pack,       \
    .sum = sum_bytes, .multiply = multiply, .quantise = quantise, .range = range_of,               \
    .weigh_bytes = weigh_bytes, .hardswish = hardswish, .total_rows = total_rows, .gelu = gelu,    \
    .tap_patch = tap_patch, .tap_fp32_patch = tap_fp32_patch, .standardise = standardise

#endif
