// Windows that keep the channels apart: depthwise convolutions and max pooling.
#ifndef HUNCH_RUNTIME_KERNELS_LOOPS_WINDOW_H
#define HUNCH_RUNTIME_KERNELS_LOOPS_WINDOW_H

#include "runtime/kernels/loops/tile.h"

// With two lines to a lane, a zero after each byte makes it a word.
HN_INLINE void stack_lines(hn_stack s, hn_part channels, size_t depth) {
    enum {
        SPACING = HN_STEP_BYTES / HN_STACK_DEPTH
    };
    hn_vector *to = s.blocks;
    for (size_t x = 0; x < s.width; x++, to += s.pitch * HN_BLOCK) {
        hn_vector column[HN_STEP_BYTES] = {0};
        HN_UNROLL for (size_t i = 0; i < depth; i++) {
            column[i * SPACING] = hn_flip(hn_load_part(s.lines[i] + x * s.stride, channels));
        }
        hn_interleave(column, to);
    }
}

static void stack(const hn_stack *s) {
    if (s->channels == HN_VECTOR_BYTES) {
        HN_WITH_CONSTANT(s->depth, HN_STACK_DEPTH, stack_lines, *s, hn_first(HN_VECTOR_BYTES));
    } else {
        HN_WITH_CONSTANT(s->depth, HN_STACK_DEPTH, stack_lines, *s, hn_first(s->channels));
    }
}

HN_INLINE void convolve_pixels(hn_depthwise_line d, const hn_vector *restrict filter, size_t taps) {
    const hn_int8_range range = hn_int8_range_of(d.finish.zero_point, d.finish.low, d.finish.high);
    const hn_part channels = hn_first(d.channels);
    const hn_vector *restrict window = d.blocks;
    for (size_t x = 0; x < d.width; x++, window += d.step * HN_BLOCK) {
        hn_vector sums[HN_BLOCK];
        HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
            sums[v] = filter[v];
        }
        for (size_t at = 0; at < taps * HN_BLOCK; at += HN_BLOCK) {
            HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
                const hn_vector weights = filter[2 * HN_BLOCK + at + v];
                sums[v] = HN_STACK_DEPTH == 2 ? hn_dot_words(sums[v], window[at + v], weights)
                                              : hn_dot_bytes(sums[v], window[at + v], weights);
            }
        }
        HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
            sums[v] = hn_round(hn_to_reals(sums[v]) * (hn_reals)filter[HN_BLOCK + v]);
        }
        hn_store_part(d.out + x * d.stride, hn_narrow(sums, range), channels);
    }
}

static void convolve_line(const hn_depthwise_line *line) {
    enum {
        USUAL = 3 * ((3 + HN_STACK_DEPTH - 1) / HN_STACK_DEPTH)
    }; // The taps of a 3x3 window.
    if (line->taps == USUAL) {
        hn_vector held[(2 + USUAL) * HN_BLOCK]; // In registers, if there are enough.
        HN_UNROLL for (size_t i = 0; i < HN_COUNT(held); i++) {
            held[i] = ((const hn_vector *)line->filter)[i];
        }
        convolve_pixels(*line, held, USUAL);
    } else {
        convolve_pixels(*line, line->filter, line->taps);
    }
}

static void pool(const hn_window *window, int8_t *maxima) {
    const hn_window w = *window;
    for (size_t c = 0; c < w.channels; c += HN_VECTOR_BYTES) {
        const hn_part part = hn_first(w.channels - c);
        hn_vector most = hn_flip(hn_all(0));
        for (size_t y = 0; y < w.height; y++) {
            for (size_t x = 0; x < w.width; x++) {
                most = hn_max_bytes(most,
                                    hn_load_part(w.first + y * w.pitch + x * w.channels + c, part));
            }
        }
        hn_store_part(maxima + c, most, part);
    }
}

#endif
