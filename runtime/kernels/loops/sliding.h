// A 3x3 depthwise window that slides along a line in registers, for sets without a dot product of
// bytes. Stacking such lines as words costs more than it saves.
#ifndef HUNCH_RUNTIME_KERNELS_LOOPS_SLIDING_H
#define HUNCH_RUNTIME_KERNELS_LOOPS_SLIDING_H

#include "runtime/kernels/loops/types.h"

// Each is two vectors, whose lanes hold a pair of words for a channel.
typedef struct zipped {
    hn_vector upper[2]; // Its first two lines.
    hn_vector lower[2]; // Its third line, after that of the column before.
} zipped;

typedef struct slider {
    hn_sliding_line line;
    size_t x;                       // The next column. It wraps around in the padding on the left.
    hn_words corner;                // The third line of the column before.
    hn_vector begun[2], halfway[2]; // The sums of the windows that have one column, and two.
} slider;

HN_INLINE zipped next_column(slider *s) {
    hn_words words[3];
    HN_UNROLL for (size_t y = 0; y < 3; y++) {
        words[y] = __builtin_expect(s->x < s->line.in_width, true)
                       ? hn_load_widened(s->line.lines[y] + s->x * s->line.in_stride)
                       : (int16_t)s->line.padding + (hn_words){0};
    }
    zipped c;
    HN_UNROLL for (size_t v = 0; v < 2; v++) {
        c.upper[v] = hn_zip(words[0], words[1], v);
        c.lower[v] = hn_zip(s->corner, words[2], v);
    }
    s->corner = words[2];
    s->x++;
    return c;
}

// Adds a column to a window's sum, as its first, second or third.
HN_INLINE hn_vector add_column(hn_vector sum, const zipped *c, size_t place,
                               const hn_vector *filter, size_t v) {
    sum = hn_dot_words(sum, c->upper[v], filter[2 * (2 + place) + v]);
    return place ? hn_dot_words(sum, c->lower[v], filter[2 * (4 + place) + v]) : sum;
}

// Takes a column as the last of one window, whose sums it gives, and the first of another.
HN_INLINE void take_edge(slider *s, size_t step, hn_vector steps[2]) {
    const hn_vector *filter = s->line.filter;
    const zipped c = next_column(s);
    HN_UNROLL for (size_t v = 0; v < 2; v++) {
        steps[v] = hn_round(hn_to_reals(add_column(s->halfway[v], &c, 2, filter, v)) *
                            (hn_reals)filter[2 + v]);
        s->halfway[v] = step == 1 ? add_column(s->begun[v], &c, 1, filter, v) : s->halfway[v];
        s->begun[v] = add_column(filter[v], &c, 0, filter, v);
    }
}

HN_INLINE void take_output(slider *s, size_t step, hn_vector steps[2]) {
    if (step == 2) {
        const zipped c = next_column(s);
        HN_UNROLL for (size_t v = 0; v < 2; v++) {
            s->halfway[v] = add_column(s->begun[v], &c, 1, s->line.filter, v);
        }
    }
    take_edge(s, step, steps);
    __asm__("" : "+r"(s->line.filter)); // Or the compiler holds the filter, and spills the sums.
}

// Two outputs at a time make a vector of results.
HN_INLINE void slide_by(hn_sliding_line line, size_t step) {
    const hn_int8_range range =
        hn_int8_range_of(line.finish.zero_point, line.finish.low, line.finish.high);
    const hn_part half = hn_first(HN_VECTOR_BYTES / 2);
    slider s = {.line = line, .x = -line.before};
    hn_vector steps[HN_BLOCK];
    HN_UNROLL for (size_t i = step; i < 3; i++) {
        take_edge(&s, step, steps);
    }
    for (size_t left = line.width; left > 0; left -= 2, line.out += 2 * line.stride) {
        take_output(&s, step, steps);
        take_output(&s, step, steps + 2);
        const hn_vector bytes = hn_in_zip_order(hn_narrow(steps, range));
        hn_store_row(line.out, bytes, 0, half);
        if (left == 1) {
            return;
        }
        hn_store_row(line.out + line.stride, bytes, 1, half);
    }
}

static void slide(const hn_sliding_line *line) {
    line->step == 1 ? slide_by(*line, 1) : slide_by(*line, 2);
}

#endif
