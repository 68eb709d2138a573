// The part of a convolution's input that a stretch of output pixels needs, as padded lines of
// unsigned bytes. Each line of a window is then one run of bytes, however few the channels.
#ifndef HUNCH_RUNTIME_VNNI_BAND_H
#define HUNCH_RUNTIME_VNNI_BAND_H

#include "runtime/vnni/tile.h"

enum {
    HN_BAND_PIXELS = 384, // Enough to pay for fetching the weights, and few enough to stay cached.
};

// A pointwise convolution is an image one pixel wide.
typedef struct hn_band_plan {
    const hn_node *node;
    const void *input;
    size_t lines, line_bytes; // Of the input.
    size_t pixels, width;     // Of the output.
    size_t channels;
    hn_runs window; // Within a band.
    size_t size;    // The bytes that a band needs, as a whole number of vectors.
} hn_band_plan;

typedef struct hn_band {
    uint8_t *bytes;
    size_t first, count;                    // Its output pixels, and for each:
    const uint8_t *windows[HN_BAND_PIXELS]; // where its window begins,
    float scales[HN_BAND_PIXELS];           // and if the input is fp32, how it was quantised.
    int32_t zero_points[HN_BAND_PIXELS];
} hn_band;

hn_band_plan hn_band_plan_for(const hn_node *conv, const void *input);

// Takes a band with its bytes and pixels set.
void hn_band_fill(const hn_band_plan *plan, hn_band *band);

#endif
