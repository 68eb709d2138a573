// A 3x3 depthwise window that slides along a line in registers, for a core with the dot product.
#ifndef HUNCH_RUNTIME_KERNELS_ARM_SLIDING_H
#define HUNCH_RUNTIME_KERNELS_ARM_SLIDING_H

#include "runtime/kernels/arm/stacked.h"

typedef struct slider {
    tapped_line line;
    const hn_rescaling *scaling;
    hn_vector taps[3][HN_BLOCK];
    size_t x; // The next column.
    hn_vector column[HN_BLOCK];
    hn_vector begun[HN_BLOCK],
        halfway[HN_BLOCK]; // The sums of the windows with one column, and two.
} slider;

HN_INLINE void next_column(slider *s) {
    int8x16_t x[HN_STEP_BYTES];
    HN_UNROLL for (size_t y = 0; y < 3; y++) {
        const int8_t *pixel = pixel_at(&s->line, y, s->x, true);
        __asm__("" : "+r"(pixel)); // Or GCC branches, with a copy of the loop for each way.
        x[3] = x[y] = vld1q_s8(pixel);
    }
    interleave(x, 3, s->column);
    s->x++;
}

// Takes the column as the second of a window, as the first of another, or as both.
HN_INLINE void carry_on(slider *s, bool second, bool first) {
    HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
        if (second) {
            s->halfway[v] = hn_dot_bytes(s->begun[v], s->column[v], s->taps[1][v]);
        }
        if (first) {
            s->begun[v] =
                hn_dot_bytes(hn_reload(&s->scaling->starts[v]), s->column[v], s->taps[0][v]);
        }
    }
}

HN_INLINE void take_output(slider *s, size_t step, hn_way way) {
    if (step == 2) {
        next_column(s);
        carry_on(s, true, false);
    }
    next_column(s);
    hn_vector sums[HN_BLOCK];
    HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
        sums[v] = hn_dot_bytes(s->halfway[v], s->column[v], s->taps[2][v]);
    }
    hn_store(s->line.out, hn_scaled(s->scaling, sums, HN_BLOCK, way));
    s->line.out += s->line.patch->stride;
    carry_on(s, step == 1, true);
}

HN_INLINE void slide_by(hn_tapped_patch p, size_t step, hn_way way) {
    hn_rescaling scaling;
    slider s;
    s.scaling = &scaling;
    const int8x16_t *taps = read_filter(p.filter, &p.finish, way, &scaling);
    HN_UNROLL for (size_t x = 0; x < 3; x++) {
        interleave((int8x16_t[]){taps[x], taps[3 + x], taps[6 + x], {0}}, 4, s.taps[x]);
    }
    for (size_t y = p.down.first; y < p.down.first + p.down.count; y++) {
        s.line = line_of(&p, y, 3);
        s.line.out += p.across.first * p.stride;
        s.x = p.across.first * step - p.before;
        HN_UNROLL for (size_t i = step; i < 3; i++) {
            next_column(&s);
            carry_on(&s, i > step, true);
        }
        size_t left = p.across.count;
        for (; left >= 3; left -= 3) { // After three, the sums are back in their registers.
            HN_UNROLL for (size_t i = 0; i < 3; i++) {
                take_output(&s, step, way);
            }
        }
        for (; left > 0; left--) {
            take_output(&s, step, way);
        }
    }
}

static void tap_patch(const hn_tapped_patch *patch) {
    const hn_way way = hn_way_of(&patch->finish);
    if (patch->steps[1] == 1) {
        HN_WITH_WAY(way, slide_by, *patch, 1);
    } else {
        HN_WITH_WAY(way, slide_by, *patch, 2);
    }
}

#endif
