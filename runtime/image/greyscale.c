#include "runtime/image/greyscale.h"

#include <math.h>

#include "core/text.h"

static double clamp(double x, double low, double high) {
    return x > high ? high : x > low ? x : low; // NaN gives `low`.
}

// Inputs beyond a table's ends take the nearest entry.
static double look_up(hn_lut lut, double x) {
    return lut.entries[(size_t)clamp(x - lut.first + 0.5, 0, (double)lut.count - 1)];
}

// C.11.1. `code` is the stored value's bits, in two's complement if it is signed.
static double modality_value(const hn_greyscale *g, uint32_t code) {
    const bool negative = g->is_signed && code >> (g->bits - 1);
    const double value = negative ? (double)code - (1 << g->bits) : code;
    return g->modality_lut.count ? look_up(g->modality_lut, value)
                                 : value * g->slope + g->intercept;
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

static uint16_t brightness(const hn_greyscale *g, hn_window window, uint32_t code) {
    const double x = modality_value(g, code);
    const double y = g->voi_lut.count ? look_up(g->voi_lut, x) / ((1 << g->voi_lut.bits) - 1)
                                      : windowed(window, x);
    return (uint16_t)(clamp(g->inverted ? 1 - y : y, 0, 1) * UINT16_MAX + 0.5);
}

static uint32_t code_of(const hn_greyscale *g, uint32_t sample) {
    return sample >> g->low_bit & ((1U << g->bits) - 1);
}

// Over the whole image, so that a region looks as it does within it. A modality LUT need not be
// monotonic, so every value that occurs is tried.
static hunch_status full_window(const hn_greyscale *g, hn_picture stored, hn_arena *arena,
                                hn_window *window, hunch_error *error) {
    const size_t samples = (size_t)hn_sample_white(stored.sample_size) + 1;
    bool *occurs = NULL;
    HN_TRY(HN_ALLOC(arena, occurs, samples, error));
    for (size_t y = 0; y < stored.height; y++) {
        const unsigned char *row = hn_picture_at(stored, 0, y);
        for (size_t x = 0; x < stored.width; x++) {
            occurs[hn_sample_get(row, x, stored.sample_size)] = true;
        }
    }
    double low = INFINITY;
    double high = -INFINITY;
    for (uint32_t sample = 0; sample < samples; sample++) {
        if (occurs[sample]) {
            const double value = modality_value(g, code_of(g, sample));
            low = fmin(low, value);
            high = fmax(high, value);
        }
    }
    *window = (hn_window){HN_WINDOW_LINEAR_EXACT, low / 2 + high / 2, high - low};
    return HUNCH_OK;
}

static hunch_status check(const hn_greyscale *g, size_t sample_size, hunch_error *error) {
    if (g->bits < 1 || g->bits > 16 || g->low_bit > 16 || g->bits + g->low_bit > 8 * sample_size) {
        return hn_invalid(error, "%u bits from bit %u do not suit samples of %zu bits", g->bits,
                          g->low_bit, 8 * sample_size);
    }
    if (!g->modality_lut.count && (g->slope == 0 || !isfinite(g->slope * 65536 + g->intercept))) {
        return hn_invalid(error, "the rescale needs a slope other than 0, and finite numbers");
    }
    const hn_window w = g->window;
    const bool linear = w.function == HN_WINDOW_LINEAR;
    if (!g->voi_lut.count && w.function != HN_WINDOW_NONE &&
        (!isfinite(w.center) || !isfinite(w.width) || (linear ? w.width < 1 : w.width <= 0))) {
        return hn_invalid(error, "a window of centre %s and width %s shows nothing; it needs %s",
                          hn_format_number(w.center, 6).text, hn_format_number(w.width, 6).text,
                          linear ? "a width of at least 1" : "a width above 0");
    }
    return HUNCH_OK;
}

hunch_status hn_greyscale_apply(const hn_greyscale *greyscale, hn_picture stored, hunch_region part,
                                hn_arena *arena, hn_picture *shown, hunch_error *error) {
    const hn_greyscale g = *greyscale;
    HN_TRY(check(&g, stored.sample_size, error));
    hn_window window = g.window;
    if (!g.voi_lut.count && window.function == HN_WINDOW_NONE) {
        HN_TRY(full_window(&g, stored, arena, &window, error));
    }
    uint16_t *table = NULL;
    HN_TRY(HN_ALLOC(arena, table, (size_t)1 << g.bits, error));
    for (uint32_t code = 0; code < 1U << g.bits; code++) {
        table[code] = brightness(&g, window, code);
    }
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
