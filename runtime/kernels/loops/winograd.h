// Winograd's transforms, in integers and exact (Lavin and Gray, 2016, give them in floats).
//
// A filter of r taps is a polynomial. Its values at the points 0, 1, -1, 2, -2 and infinity, times
// six sums of six neighbouring inputs, give 7 - r outputs. The usual fractions are cleared by a
// factor of 24 for each axis, which is divided out at the end: the 3 by its inverse modulo 2^32,
// and the 8 by a shift. So an output must fit in 29 bits with one axis, and 26 with two.
//
// Along two axes an input grows at most 100 times and a weight 225 times, so both fit in words.
#ifndef HUNCH_RUNTIME_KERNELS_LOOPS_WINOGRAD_H
#define HUNCH_RUNTIME_KERNELS_LOOPS_WINOGRAD_H

#include "runtime/kernels/loops/pack.h"
#include "runtime/kernels/loops/tile.h"

enum {
    WORDS = HN_VECTOR_BYTES / sizeof(int16_t), // In a vector, and so the bytes that widen to one.
    MOST_TAPS = 4,
};

#define INVERSE_OF_3 0xaaaaaaabU

static void pack_words(const hn_columns *columns, int8_t *panel) {
    const hn_columns c = *columns;
    const size_t vectors = hn_pieces(c.count, HN_LANES);
    const size_t step_bytes = vectors * c.runs.count * WORDS;
    for (size_t i = 0; i < vectors * c.runs.count; i++) {
        const size_t v = i / c.runs.count;
        const size_t run = i % c.runs.count;
        int8_t *out = panel + i * WORDS;
        for (size_t at = 0; at < c.runs.bytes; at += HN_VECTOR_BYTES) {
            hn_vector steps[HN_LANES];
            load_steps(&c, v, run, at, steps);
            for (size_t j = 0; j < HN_LANES && at + j * HN_STEP_BYTES < c.runs.bytes; j++) {
                const bool both = at + j * HN_STEP_BYTES + 2 < c.runs.bytes;
                hn_store_unzipped(out, both ? out + step_bytes : out, steps[j]);
                out += 2 * step_bytes;
            }
        }
    }
}

HN_INLINE void transform_six(const hn_words d[HN_POINTS], hn_words out[HN_POINTS]) {
    const hn_words even = d[4] - d[2];
    const hn_words odd = d[3] - d[1];
    const hn_words near_even = d[4] - d[2] * 4;
    const hn_words near_odd = d[3] - d[1] * 4;
    out[0] = (d[0] - d[2]) * 4 + even;
    out[1] = near_even + near_odd;
    out[2] = near_even - near_odd;
    out[3] = even + odd * 2;
    out[4] = even - odd * 2;
    out[5] = d[5] - d[3] - odd * 4;
}

HN_INLINE void transform_pixels(const uint8_t *from, size_t stride, hn_words out[HN_POINTS]) {
    hn_words d[HN_POINTS];
    HN_UNROLL for (size_t i = 0; i < HN_POINTS; i++) {
        d[i] = hn_load_widened(from + i * stride);
    }
    transform_six(d, out);
}

HN_INLINE void store_points(const hn_words points[HN_POINTS], int16_t *to, size_t plane) {
    HN_UNROLL for (size_t i = 0; i < HN_POINTS; i++) {
        hn_store(to + i * plane, (hn_vector)points[i]);
    }
}

HN_INLINE void transform_square(const hn_input_transform *t, const uint8_t *from, int16_t *to) {
    hn_words lines[HN_POINTS][HN_POINTS];
    for (size_t i = 0; i < HN_POINTS; i++) {
        transform_pixels(from + i * t->outer, t->inner, lines[i]);
    }
    for (size_t j = 0; j < HN_POINTS; j++) {
        hn_words column[HN_POINTS];
        hn_words points[HN_POINTS];
        HN_UNROLL for (size_t i = 0; i < HN_POINTS; i++) {
            column[i] = lines[i][j];
        }
        transform_six(column, points);
        store_points(points, to + j * t->plane, HN_POINTS * t->plane);
    }
}

HN_INLINE void transform_corners(hn_input_transform t, size_t axes) {
    for (size_t i = 0; i < t.count; i++) {
        const uint8_t *from = t.corners[i] + t.offset;
        int16_t *to = t.words + i * t.pitch;
        for (size_t at = 0; at < t.length; at += WORDS) {
            if (axes == 2) {
                transform_square(&t, from + at, to + at);
            } else {
                hn_words points[HN_POINTS];
                transform_pixels(from + at, t.inner, points);
                store_points(points, to + at, t.plane);
            }
        }
    }
}

static void transform_input(const hn_input_transform *t) {
    t->axes == 2 ? transform_corners(*t, 2) : transform_corners(*t, 1);
}

// A filter's value at one of the points. The compiler shares the work among several.
HN_INLINE hn_words value_at(const hn_words g[MOST_TAPS], size_t taps, size_t point) {
    if (point == 0 || point == HN_POINTS - 1) {
        return g[point == 0 ? 0 : taps - 1];
    }
    const int16_t x = point < 3 ? 1 : 2;
    const hn_words even = g[0] + g[2] * (int16_t)(x * x);
    const hn_words odd = (taps == 4 ? g[1] + g[3] * (int16_t)(x * x) : g[1]) * x;
    return point % 2 ? even + odd : even - odd;
}

// `outer` counts the points from 1.
HN_INLINE void transform_filters(hn_weight_transform t, size_t taps, size_t outer) {
    const size_t stride = (t.form.axes == 2 ? taps : 1) * taps * WORDS;
    const size_t lines = outer == 1 ? 1 : taps;
    hn_words *out = t.panels;
    for (size_t i = 0; i < t.vectors; i++) {
        hn_words line[MOST_TAPS];
        HN_UNROLL for (size_t x = 0; x < taps; x++) {
            hn_words column[MOST_TAPS] = {0};
            HN_UNROLL for (size_t y = 0; y < lines; y++) {
                column[y] = hn_load_widened(t.taps + i * stride + (y * taps + x) * WORDS);
            }
            line[x] = value_at(column, taps, outer - 1);
        }
        HN_UNROLL for (size_t point = 0; point < HN_POINTS; point++) {
            out[point * t.vectors + i] = value_at(line, taps, point);
        }
    }
}

// One axis is the same as two at the outer point 0, which reads only the first line of taps.
static void transform_weights(const hn_weight_transform *transform) {
    const hn_weight_transform t = *transform;
    if (t.form.taps == 3) {
        HN_WITH_CONSTANT(t.outer_point + 1, HN_POINTS, transform_filters, t, 3);
    } else {
        HN_WITH_CONSTANT(t.outer_point + 1, HN_POINTS, transform_filters, t, 4);
    }
}

// 24 times the outputs, from the sums at six points.
HN_INLINE void interpolate(const hn_vector *m, size_t stride, size_t outputs, hn_vector *y) {
    const hn_vector near_even = (m[stride] + m[2 * stride]) * 4;
    const hn_vector near_odd = (m[stride] - m[2 * stride]) * 4;
    const hn_vector far_even = m[3 * stride] + m[4 * stride];
    const hn_vector far_odd = m[3 * stride] - m[4 * stride];
    y[0] = m[0] * 6 + far_even - near_even;
    y[1] = far_odd * 2 - near_odd;
    if (outputs == 3) {
        y[2] = (far_even + m[5 * stride] * 6) * 4 - near_even;
    } else {
        y[2] = far_even * 4 - near_even;
        y[3] = (far_odd + m[5 * stride] * 3) * 8 - near_odd;
    }
}

HN_INLINE void store_outputs(const hn_vector *y, size_t outputs, size_t axes, hn_vector *to,
                             size_t stride) {
    const uint32_t inverse = axes == 2 ? INVERSE_OF_3 * INVERSE_OF_3 : INVERSE_OF_3;
    HN_UNROLL for (size_t i = 0; i < outputs; i++) {
        to[i * stride] = (hn_vector)((hn_ints)(y[i] * inverse) >> (3 * (int)axes));
    }
}

HN_INLINE void interpolate_planes(hn_vector *m, size_t plane, size_t axes, size_t outputs) {
    for (const hn_vector *end = m + plane; m < end; m++) {
        hn_vector lines[HN_POINTS][MOST_TAPS];
        for (size_t i = 0; i < (axes == 2 ? HN_POINTS : 1); i++) {
            interpolate(m + i * HN_POINTS * plane, plane, outputs, lines[i]);
        }
        if (axes == 1) {
            store_outputs(lines[0], outputs, axes, m, plane);
        }
        for (size_t x = 0; axes == 2 && x < outputs; x++) {
            hn_vector column[MOST_TAPS];
            interpolate((const hn_vector *)lines + x, MOST_TAPS, outputs, column);
            store_outputs(column, outputs, axes, m + x * plane, outputs * plane);
        }
    }
}

static void transform_sums(hn_form form, int32_t *sums, size_t vectors) {
    hn_vector *m = (hn_vector *)sums;
    if (form.axes == 2) {
        form.taps == 3 ? interpolate_planes(m, vectors, 2, 4)
                       : interpolate_planes(m, vectors, 2, 3);
    } else {
        form.taps == 3 ? interpolate_planes(m, vectors, 1, 4)
                       : interpolate_planes(m, vectors, 1, 3);
    }
}

HN_INLINE void finish_rows(hn_results p, size_t vectors) {
    const hn_int8_range range = hn_int8_range_of(p.finish.zero_point, p.finish.low, p.finish.high);
    const hn_vector *from = (const hn_vector *)p.sums;
    for (size_t first = 0; first < p.count; first += HN_ROWS_A_BLOCK) {
        hn_vector sums[HN_ROWS_A_BLOCK][HN_PANEL_VECTORS];
        HN_UNROLL for (size_t i = 0; i < HN_ROWS_A_BLOCK * vectors; i++) {
            sums[i / vectors][i % vectors] =
                *from++ + hn_load(p.finish.offsets + i % vectors * HN_LANES);
        }
        const hn_vector bytes =
            hn_results_of(sums, HN_ROWS_A_BLOCK, vectors, p.finish.scales, range);
        HN_UNROLL for (size_t r = 0; r < HN_ROWS_A_BLOCK; r++) {
            if (first + r < p.count) {
                hn_store_row(p.places[first + r] + p.channel, bytes, r, hn_first(p.channels));
            }
        }
    }
}

static void finish(const hn_results *results) {
    HN_WITH_CONSTANT(hn_pieces(results->channels, HN_LANES), HN_PANEL_VECTORS, finish_rows,
                     *results);
}

#define HN_WINOGRAD_LOOPS                                                                          \
    .pack_words = pack_words, .transform_input = transform_input,                                  \
    .transform_weights = transform_weights, .transform_sums = transform_sums, .finish = finish

#endif
