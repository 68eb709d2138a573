// Packing columns into panels.
#ifndef HUNCH_RUNTIME_KERNELS_LOOPS_PACK_H
#define HUNCH_RUNTIME_KERNELS_LOOPS_PACK_H

#include "runtime/kernels/loops/types.h"

// HN_LANES steps of a vector of columns, from byte `at` of a run.
HN_INLINE void load_steps(const hn_columns *c, size_t vector, size_t run, size_t at,
                          hn_vector steps[HN_LANES]) {
    const size_t column = vector * HN_LANES;
    const char *from = (const char *)c->first + column * c->stride + run * c->runs.pitch + at;
    const hn_part part = hn_first(c->runs.bytes - at);
    HN_UNROLL for (size_t i = 0; i < HN_LANES; i++) {
        steps[i] = column + i < c->count ? hn_load_part(from + i * c->stride, part) : hn_all(0);
    }
    hn_transpose(steps);
}

// The usual case, with nothing missing from the columns or the steps.
HN_INLINE void pack_squares(const hn_columns *c, size_t vector, size_t run, size_t count,
                            hn_vector *out, size_t vectors) {
    const char *from = (const char *)c->first + vector * HN_LANES * c->stride + run * c->runs.pitch;
    const hn_vector flipped = c->flip ? hn_flip(hn_all(0)) : hn_all(0);
    for (; count > 0; count--, from += HN_VECTOR_BYTES) {
        hn_vector steps[HN_LANES];
        HN_UNROLL for (size_t i = 0; i < HN_LANES; i++) {
            steps[i] = hn_load(from + i * c->stride);
        }
        hn_transpose(steps);
        HN_UNROLL for (size_t step = 0; step < HN_LANES; step++, out += vectors) {
            *out = steps[step] ^ flipped;
        }
    }
}

static void pack(const hn_columns *columns, void *panel) {
    const hn_columns c = *columns;
    const size_t vectors = hn_pieces(c.count, HN_LANES);
    const size_t run_steps = hn_pieces(c.runs.bytes, HN_STEP_BYTES);
    for (size_t i = 0; i < vectors * c.runs.count; i++) {
        const size_t v = i / c.runs.count;
        const size_t run = i % c.runs.count;
        hn_vector *out = (hn_vector *)panel + run * run_steps * vectors + v;
        const size_t whole = (v + 1) * HN_LANES <= c.count ? c.runs.bytes / HN_VECTOR_BYTES : 0;
        pack_squares(&c, v, run, whole, out, vectors);
        for (size_t first = whole * HN_LANES; first < run_steps; first += HN_LANES) {
            hn_vector steps[HN_LANES];
            load_steps(&c, v, run, first * HN_STEP_BYTES, steps);
            HN_UNROLL for (size_t step = 0; step < HN_LANES; step++) {
                if (first + step < run_steps) {
                    out[(first + step) * vectors] = c.flip ? hn_flip(steps[step]) : steps[step];
                }
            }
        }
    }
}

static int32_t sum_bytes(const int8_t *bytes, size_t count) {
    const hn_vector ones = hn_all(0x1010101);
    hn_vector sums[2] = {0};
    for (; count > 2 * HN_VECTOR_BYTES; count -= 2 * HN_VECTOR_BYTES) {
        HN_UNROLL for (size_t i = 0; i < 2; i++, bytes += HN_VECTOR_BYTES) {
            sums[i] = hn_dot_bytes(sums[i], ones, hn_load(bytes));
        }
    }
    for (size_t at = 0; at < count; at += HN_VECTOR_BYTES) {
        sums[0] = hn_dot_bytes(sums[0], ones, hn_load_part(bytes + at, hn_first(count - at)));
    }
    return hn_total_ints(sums[0] + sums[1]);
}

#endif
