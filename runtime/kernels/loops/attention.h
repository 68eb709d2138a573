// What lies between attention's two products.
#ifndef HUNCH_RUNTIME_KERNELS_LOOPS_ATTENTION_H
#define HUNCH_RUNTIME_KERNELS_LOOPS_ATTENTION_H

#include "runtime/kernels/loops/types.h"

// A vector of one token, from element `at`.
HN_INLINE hn_reals load_token(hn_tokens t, size_t token, size_t at) {
    const float *x = t.first + token * t.stride + at;
    return (hn_reals)(at + HN_LANES <= t.depth
                          ? hn_load(x)
                          : hn_load_part(x, hn_first((t.depth - at) * sizeof *x)));
}

static float peak_of(hn_tokens t) {
    hn_reals peak = {0};
    for (size_t token = 0; token < t.count; token++) {
        hn_reals own = {0};
        for (size_t at = 0; at < t.depth; at += HN_LANES) {
            own = hn_max(own, (hn_reals)((hn_vector)load_token(t, token, at) & INT32_MAX));
        }
        peak = hn_max(peak, own);
    }
    return hn_highest(peak);
}

static void to_words(hn_tokens t, float factor, int16_t *rows) {
    for (size_t token = 0; token < t.count; token++) {
        for (size_t at = 0; at < t.depth; at += HN_LANES, rows += HN_LANES) {
            hn_store_words(rows, hn_round(load_token(t, token, at) * factor));
        }
    }
}

static void to_panels(hn_tokens t, float factor, void *panels) {
    enum {
        WIDTH = HN_PANEL_VECTORS * HN_LANES
    };
    hn_vector *out = panels;
    for (size_t first = 0; first < t.depth; first += WIDTH) {
        const size_t end = hn_least(first + WIDTH, t.depth);
        for (size_t token = 0; token < t.count; token += 2) {
            const size_t next = hn_least(token + 1, t.count - 1); // An odd one has no weight.
            for (size_t at = first; at < end; at += HN_LANES) {
                *out++ = (hn_round(load_token(t, token, at) * factor) & UINT16_MAX) |
                         hn_round(load_token(t, next, at) * factor) << 16;
            }
        }
    }
}

// 2 to the power x, within 8e-5 of its size: a minimax cubic on the fraction.
HN_INLINE hn_reals power_of_two(hn_reals x) {
    const hn_reals fraction = hn_fraction(x);
    hn_reals y = hn_multiply_add(fraction, hn_all_reals(0.07790728F), hn_all_reals(0.22623387F));
    y = hn_multiply_add(fraction, y, hn_all_reals(0.69577640F));
    y = hn_multiply_add(fraction, y, hn_all_reals(0.99992794F));
    return hn_scale_by(y, x);
}

static void weigh(int32_t *scores, size_t count, float factor, int16_t *weights) {
    const size_t vectors = hn_pieces(count, HN_LANES);
    const hn_vector ones = hn_all(UINT32_MAX);
    const hn_vector present =
        hn_load_part(&ones, hn_first((count - (vectors - 1) * HN_LANES) * sizeof *scores));
    hn_vector *rows = (hn_vector *)scores;
    hn_vector peaks[HN_QUERIES];
    hn_reals sums[HN_QUERIES];
    HN_UNROLL for (size_t r = 0; r < HN_QUERIES; r++) {
        hn_vector *last = &rows[(r + 1) * vectors - 1];
        *last = peaks[r] =
            (*last & present) | (hn_all((uint32_t)scores[r * vectors * HN_LANES]) & ~present);
    }
    for (size_t v = 0; v + 1 < vectors; v++) {
        HN_UNROLL for (size_t r = 0; r < HN_QUERIES; r++) {
            peaks[r] = hn_max_ints(peaks[r], rows[r * vectors + v]);
        }
    }
    HN_UNROLL for (size_t r = 0; r < HN_QUERIES; r++) {
        peaks[r] = (hn_vector)hn_all_reals(hn_highest(hn_to_reals(peaks[r])));
    }
    for (size_t r = 0; r < HN_QUERIES; r++) {
        hn_vector *row = rows + r * vectors;
        hn_reals sum = {0};
        hn_vector power = {0};
        for (size_t v = 0; v < vectors; v++) {
            sum += (hn_reals)power;
            row[v] = power =
                (hn_vector)power_of_two((hn_to_reals(row[v]) - (hn_reals)peaks[r]) * factor);
        }
        row[vectors - 1] = power & present;
        sums[r] = sum + (hn_reals)(power & present);
    }
    HN_UNROLL for (size_t r = 0; r < HN_QUERIES; r++) {
        sums[r] = hn_all_reals(INT16_MAX / hn_total(sums[r]));
    }
    for (size_t v = 0; v < vectors; v++) {
        HN_UNROLL for (size_t r = 0; r < HN_QUERIES; r++) {
            const size_t at = r * vectors + v;
            hn_store_words(weights + at * HN_LANES, hn_round((hn_reals)rows[at] * sums[r]));
        }
    }
}

static void scale_sums(const int32_t *sums, size_t count, float factor, float *out) {
    for (size_t at = 0; at < count; at += HN_LANES) {
        hn_store_part(out + at, (hn_vector)(hn_to_reals(hn_load(sums + at)) * factor),
                      hn_first((count - at) * sizeof *out));
    }
}

#endif
