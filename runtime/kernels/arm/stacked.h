// Depthwise convolutions on stacked lines, for a core with the dot product.
#ifndef HUNCH_RUNTIME_KERNELS_ARM_STACKED_H
#define HUNCH_RUNTIME_KERNELS_ARM_STACKED_H

#include "runtime/kernels/arm/window.h"
#include "runtime/kernels/loops/tile.h"

// Makes a block in which each lane has a byte of each of `x`. With a depth of 2, they come twice.
HN_INLINE void interleave(const int8x16_t x[HN_STEP_BYTES], size_t depth, hn_vector *block) {
    const int8x16x2_t upper = vzipq_s8(x[0], x[1]);
    const int8x16x2_t lower = depth > 2 ? vzipq_s8(x[2], x[3]) : upper;
    HN_UNROLL for (size_t i = 0; i < 2; i++) {
        const int16x8x2_t lanes = vzipq_s16((int16x8_t)upper.val[i], (int16x8_t)lower.val[i]);
        block[2 * i] = (hn_vector)lanes.val[0];
        block[2 * i + 1] = (hn_vector)lanes.val[1];
    }
}

// A lane's bytes past `depth` have no weight, so they may hold anything.
HN_INLINE void stack_lines(hn_stack s, size_t depth) {
    hn_vector *to = s.blocks;
    for (size_t at = 0; at < s.width * s.stride; at += s.stride, to += s.pitch * HN_BLOCK) {
        int8x16_t x[HN_STEP_BYTES];
        HN_UNROLL for (size_t i = 0; i < HN_STEP_BYTES; i++) {
            x[i] = vld1q_s8(s.lines[hn_least(i, depth - 1)] + at);
        }
        interleave(x, depth, to);
    }
}

static void stack(const hn_stack *s) {
    HN_WITH_CONSTANT(s->depth, HN_STEP_BYTES, stack_lines, *s);
}

// Pixels that are made together share the loads of the filter.
HN_INLINE void convolve_pixels(const hn_depthwise_line *d, const hn_rescaling *scaling,
                               const hn_vector *restrict filter, size_t x, size_t pixels,
                               hn_way way) {
    const hn_vector *restrict window = (const hn_vector *)d->blocks + x * d->step * HN_BLOCK;
    hn_vector sums[4][HN_BLOCK];
    HN_UNROLL for (size_t i = 0; i < pixels * HN_BLOCK; i++) {
        sums[i / HN_BLOCK][i % HN_BLOCK] = hn_reload(&scaling->starts[i % HN_BLOCK]);
    }
    for (size_t at = 0; at < d->taps * HN_BLOCK; at += HN_BLOCK) {
        HN_UNROLL for (size_t i = 0; i < pixels * HN_BLOCK; i++) {
            const size_t v = i % HN_BLOCK;
            hn_vector *sum = &sums[i / HN_BLOCK][v];
            *sum = hn_dot_bytes(*sum, window[i / HN_BLOCK * d->step * HN_BLOCK + at + v],
                                filter[at + v]);
        }
    }
    HN_UNROLL for (size_t i = 0; i < pixels; i++) {
        hn_store_part(d->out + (x + i) * d->stride, hn_scaled(scaling, sums[i], HN_BLOCK, way),
                      hn_first(way == HN_ANY ? d->channels : HN_VECTOR_BYTES));
    }
}

HN_INLINE void convolve_by(hn_depthwise_line d, hn_way way) {
    hn_rescaling scaling;
    const hn_vector *filter = (const hn_vector *)read_filter(d.filter, &d.finish, way, &scaling);
    size_t x = 0;
    for (; x + 4 <= d.width; x += 4) {
        convolve_pixels(&d, &scaling, filter, x, 4, way);
    }
    for (; x < d.width; x++) {
        convolve_pixels(&d, &scaling, filter, x, 1, way);
    }
}

static void convolve_line(const hn_depthwise_line *line) {
    const hn_way way = line->channels == HN_VECTOR_BYTES ? hn_way_of(&line->finish) : HN_ANY;
    HN_WITH_WAY(way, convolve_by, *line);
}

#endif
