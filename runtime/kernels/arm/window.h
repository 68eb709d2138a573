// A depthwise window over the input as it lies, and such a layer in fp32.
#ifndef HUNCH_RUNTIME_KERNELS_ARM_WINDOW_H
#define HUNCH_RUNTIME_KERNELS_ARM_WINDOW_H

#include "runtime/kernels/arm/results.h"

// One of a patch's lines.
typedef struct tapped_line {
    const hn_tapped_patch *patch;
    const int8_t *lines[HN_MOST_SIDE];
    int8_t *out;
} tapped_line;

HN_INLINE tapped_line line_of(const hn_tapped_patch *p, size_t y, size_t side) {
    tapped_line l = {p, .out = p->out + y * p->pitch + p->offset};
    HN_UNROLL for (size_t i = 0; i < side; i++) {
        l.lines[i] = p->lines[y * p->steps[0] + i] + p->offset;
    }
    return l;
}

// A column wraps around in the padding on the left.
HN_INLINE const int8_t *pixel_at(const tapped_line *l, size_t line, size_t column, bool edge) {
    const int8_t *pixel = l->lines[line] + column * l->patch->in_stride;
    return edge && column >= l->patch->in_width ? l->patch->blank : pixel;
}

HN_INLINE const int8_t *tap_at(const tapped_line *l, size_t x, size_t tap, size_t side, bool edge) {
    return pixel_at(l, tap / side, x * l->patch->steps[1] - l->patch->before + tap % side, edge);
}

// Calls an inline function for each output, with whether its window has padding as a constant.
#define HN_FOR_EACH_OUTPUT(p, side, function, ...)                                                 \
    for (size_t y = (p).down.first; y < (p).down.first + (p).down.count; y++) {                    \
        const tapped_line line = line_of(&(p), y, side);                                           \
        const size_t end = (p).across.first + (p).across.count;                                    \
        const size_t inside_end = hn_least(end, (p).inside.first + (p).inside.count);              \
        for (size_t x = (p).across.first; x < end;) {                                              \
            if (x < (p).inside.first || x >= inside_end) {                                         \
                function(&line, x++, true, __VA_ARGS__);                                           \
                continue;                                                                          \
            }                                                                                      \
            do {                                                                                   \
                function(&line, x++, false, __VA_ARGS__);                                          \
            } while (x < inside_end);                                                              \
        }                                                                                          \
    }

HN_INLINE void tap_fp32_pixel(const tapped_line *l, size_t x, bool edge, const hn_reals *taps) {
    const hn_tapped_patch *p = l->patch;
    HN_UNROLL for (size_t v = 0; v < 2; v++) {
        const size_t at = v * HN_VECTOR_BYTES;
        hn_reals sum = (hn_reals)hn_reload((const hn_vector *)p->filter + v);
        HN_UNROLL for (size_t tap = 0; tap < 9; tap++) {
            sum = hn_multiply_add((hn_reals)hn_load(tap_at(l, x, tap, 3, edge) + at),
                                  taps[2 * tap + v], sum);
        }
        sum = hn_min(hn_all_reals(p->finish.clamp.high),
                     hn_max(hn_all_reals(p->finish.clamp.low), sum));
        hn_store(l->out + x * p->stride + at, (hn_vector)sum);
    }
}

static void tap_fp32_patch(const hn_tapped_patch *patch) {
    const hn_tapped_patch p = *patch;
    hn_reals taps[2 * 9];
    HN_UNROLL for (size_t i = 0; i < HN_COUNT(taps); i++) {
        taps[i] = ((const hn_reals *)p.filter)[2 + i];
    }
    HN_FOR_EACH_OUTPUT(p, 3, tap_fp32_pixel, taps)
}

// Gives the taps, which follow.
HN_INLINE const int8x16_t *read_filter(const hn_vector *filter, const hn_finish *finish, hn_way way,
                                       hn_rescaling *rescaling) {
    hn_rescaling_set(rescaling, finish, way, HN_BLOCK, (const int32_t *)filter,
                     (const float *)(filter + HN_BLOCK));
    return (const int8x16_t *)(filter + 2 * HN_BLOCK);
}

#endif
