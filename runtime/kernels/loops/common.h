// The loops that every set has, and the start of its hn_kernels.
#ifndef HUNCH_RUNTIME_KERNELS_LOOPS_COMMON_H
#define HUNCH_RUNTIME_KERNELS_LOOPS_COMMON_H

#include "runtime/kernels/loops/attention.h"
#include "runtime/kernels/loops/pack.h"
#include "runtime/kernels/loops/product.h"
#include "runtime/kernels/loops/rows.h"
#include "runtime/kernels/loops/window.h"
#include "runtime/kernels/loops/word_product.h"

#define HN_COMMON_LOOPS                                                                            \
    .lanes = HN_LANES, .panel_vectors = HN_PANEL_VECTORS, .stack_depth = HN_STACK_DEPTH,           \
    .pack = pack, .sum = sum_bytes, .multiply = multiply, .flip = flip_bytes,                      \
    .quantise = quantise, .range = range_of, .multiply_words = multiply_words, .stack = stack,     \
    .convolve_line = convolve_line, .pool = pool, .peak = peak_of, .to_words = to_words,           \
    .to_panels = to_panels, .weigh = weigh, .scale = scale_sums

#endif
