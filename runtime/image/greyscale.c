#include "runtime/image/greyscale.h"

#include <math.h>

#include "core/sizes.h"

static double clamp(double x, double low, double high) {
    return x > high ? high : x > low ? x : low; // NaN gives `low`.
}

// Inputs beyond a table's ends take the nearest entry.
static double look_up(hn_lut lut, double x) {
    return lut.entries[(size_t)clamp(x - lut.first + 0.5, 0, (double)lut.count - 1)];
}

// `code` is the stored value's bits, in two's complement if it is signed.
static int32_t stored_value(const hn_greyscale *g, uint32_t code) {
    return (int32_t)code - (g->is_signed && code >> (g->bits - 1) ? 1 << g->bits : 0);
}

// C.7.5.1.1.2.
static bool is_padding(const hn_greyscale *g, uint32_t code) {
    return (uint32_t)stored_value(g, code) - (uint32_t)g->first_padding < g->padding_count;
}

// C.11.1.
static double modality_value(const hn_greyscale *g, double stored) {
    return g->modality_lut.count ? look_up(g->modality_lut, stored)
                                 : stored * g->slope + g->intercept;
}

// C.11.2.1.2 and C.11.2.1.3, for an output range of 0 to 1 and before clamping to it.
static double windowed(hn_window w, double x) {
    if (w.function == HN_WINDOW_SIGMOID) {
        return 1 / (1 + exp(-4 * (x - w.center) / w.width));
    }
    const bool exact = w.function == HN_WINDOW_LINEAR_EXACT;
    const double center = exact ? w.center : w.center - 0.5;
    const double width = exact ? w.width : w.width - 1;
    return width > 0 ? (x - center) / width + 0.5 : x > center;
}

static uint16_t brightness(const hn_greyscale *g, uint32_t code) {
    const double x = modality_value(g, stored_value(g, code));
    const double y = g->voi_lut.count ? look_up(g->voi_lut, x) / ((1 << g->voi_lut.bits) - 1)
                                      : windowed(g->window, x);
    return (uint16_t)(clamp(g->inverted ? 1 - y : y, 0, 1) * UINT16_MAX + 0.5);
}

static void fill_table(const hn_greyscale *g, uint16_t *table) {
    for (uint32_t code = 0; code < 1U << g->bits; code++) {
        table[code] = is_padding(g, code) ? 0 : brightness(g, code);
    }
}

static uint32_t code_of(const hn_greyscale *g, uint32_t sample) {
    return sample >> g->low_bit & ((1U << g->bits) - 1);
}

// Whether 0.5% of a grid of pixels are outside the commonest level of 8 bits, which is more than a
// marker covers.
static bool shows_anything(const hn_greyscale *g, const uint16_t *table, hn_picture stored) {
    enum {
        GRID = 100
    };
    size_t levels[UINT8_MAX + 1] = {0};
    size_t count = 0;
    size_t commonest = 0;
    for (size_t y = 0; y < stored.height; y += hn_pieces(stored.height, GRID)) {
        const unsigned char *row = hn_picture_at(stored, 0, y);
        for (size_t x = 0; x < stored.width; x += hn_pieces(stored.width, GRID)) {
            const uint32_t code = code_of(g, hn_sample_get(row, x, stored.sample_size));
            if (!is_padding(g, code)) {
                count++;
                commonest = hn_most(commonest, ++levels[table[code] >> 8]);
            }
        }
    }
    return 200 * (count - commonest) > count;
}

// Of the whole image, so that a region looks as it does within it.
static void mark_present(const hn_greyscale *g, hn_picture stored, bool *codes) {
    for (size_t y = 0; y < stored.height; y++) {
        const unsigned char *row = hn_picture_at(stored, 0, y);
        for (size_t x = 0; x < stored.width; x++) {
            codes[code_of(g, hn_sample_get(row, x, stored.sample_size))] = true;
        }
    }
}

static void mark_possible(const hn_greyscale *g, bool *codes) {
    const int32_t lowest = g->is_signed ? -(1 << (g->range_bits - 1)) : 0;
    for (int32_t value = lowest; value < lowest + (1 << g->range_bits); value++) {
        codes[(uint32_t)value & ((1U << g->bits) - 1)] = true;
    }
}

// A modality LUT need not be monotonic, so every value is tried.
static hunch_status make_window(hn_greyscale *g, hn_picture stored, hn_arena *arena,
                                hunch_error *error) {
    const bool as_stored = g->unwindowed || g->range_bits <= 8;
    bool *codes = NULL;
    HN_TRY(HN_ALLOC(arena, codes, (size_t)1 << g->bits, error));
    if (as_stored) {
        mark_possible(g, codes);
    } else {
        mark_present(g, stored, codes);
    }
    double low = INFINITY;
    double high = -INFINITY;
    for (uint32_t code = 0; code < 1U << g->bits; code++) {
        if (codes[code] && (as_stored || !is_padding(g, code))) {
            const double value = modality_value(g, stored_value(g, code));
            low = fmin(low, value);
            high = fmax(high, value);
        }
    }
    g->window = (hn_window){HN_WINDOW_LINEAR_EXACT, low / 2 + high / 2, high - low};
    return HUNCH_OK;
}

bool hn_window_is_usable(hn_window w) {
    return w.function != HN_WINDOW_NONE && isfinite(w.center) && isfinite(w.width) &&
           (w.function == HN_WINDOW_LINEAR ? w.width >= 1 : w.width > 0);
}

static hunch_status make_table(hn_greyscale g, hn_picture stored, hn_arena *arena, uint16_t *table,
                               hunch_error *error) {
    if (g.unwindowed) {
        g = (hn_greyscale){g.bits,     g.low_bit,          g.range_bits,          g.is_signed,
                           .slope = 1, .unwindowed = true, .inverted = g.inverted};
    }
    while (g.voi_lut.count || hn_window_is_usable(g.window)) {
        fill_table(&g, table);
        if (shows_anything(&g, table, stored)) {
            return HUNCH_OK;
        }
        g.window = g.voi_lut.count ? g.window : (hn_window){0};
        g.voi_lut.count = 0;
    }
    HN_TRY(make_window(&g, stored, arena, error));
    fill_table(&g, table);
    return HUNCH_OK;
}

static hunch_status check(const hn_greyscale *g, size_t sample_size, hunch_error *error) {
    if (g->bits > 16 || g->low_bit > 16 || g->bits + g->low_bit > 8 * sample_size ||
        g->range_bits < 1 || g->range_bits > g->bits) {
        return hn_invalid(error, "%u bits from bit %u do not suit samples of %zu bits", g->bits,
                          g->low_bit, 8 * sample_size);
    }
    return g->modality_lut.count || isfinite(g->slope * 65536 + g->intercept)
               ? HUNCH_OK
               : hn_invalid(error, "the rescale needs finite numbers");
}

hunch_status hn_greyscale_apply(const hn_greyscale *greyscale, hn_picture stored, hunch_region part,
                                hn_arena *arena, hn_picture *shown, hunch_error *error) {
    const hn_greyscale g = *greyscale;
    HN_TRY(check(&g, stored.sample_size, error));
    uint16_t *table = NULL;
    HN_TRY(HN_ALLOC(arena, table, (size_t)1 << g.bits, error));
    HN_TRY(make_table(g, stored, arena, table, error));
    const hn_picture from = hn_picture_cut(stored, part);
    hn_picture to = {.width = part.width, .height = part.height, .channels = 1, .sample_size = 2};
    HN_TRY(hn_picture_alloc(&to, arena, error));
    for (size_t y = 0; y < to.height; y++) {
        const unsigned char *from_row = hn_picture_at(from, 0, y);
        unsigned char *to_row = hn_picture_at(to, 0, y);
        for (size_t x = 0; x < to.width; x++) {
            const uint32_t sample = hn_sample_get(from_row, x, from.sample_size);
            hn_sample_set(to_row, x, 2, table[code_of(&g, sample)]);
        }
    }
    *shown = to;
    return HUNCH_OK;
}
