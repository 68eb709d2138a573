// The part of a convolution's input that a stretch of windows needs, as padded lines. Each
// line of a window is then one run, however few the channels.
#ifndef HUNCH_RUNTIME_KERNELS_BAND_H
#define HUNCH_RUNTIME_KERNELS_BAND_H

#include "runtime/site.h"

// Where windows lie. Each pair is down and across, in pixels of the padded input. A pointwise
// convolution is an image one pixel wide.
typedef struct hn_grid {
    size_t count[2], stride[2], reach[2];
} hn_grid;

// The windows of a convolution's own outputs.
hn_grid hn_grid_of(const hn_node *conv);

typedef enum hn_holding {
    HN_SIGNED_BYTES,
    HN_UNSIGNED_BYTES,
    HN_WORDS,
} hn_holding;

typedef struct hn_band_plan {
    const hn_node *node;
    const hn_kernels *kernels;
    hn_holding holds;
    hn_grid grid;
    const int8_t *input;
    size_t channels;
    size_t lines, line_bytes;  // Of the input.
    size_t pixel_bytes, pitch; // Of a band: from pixel to pixel, and from line to line.
    bool copied;               // Else a band is the input itself.
} hn_band_plan;

hn_band_plan hn_band_plan_for(const hn_site *site, hn_grid grid, hn_holding holds);

// The bytes that a band of so many windows needs.
size_t hn_band_size(const hn_band_plan *plan, size_t windows);

// Fills a band, and gives where each of its windows begins.
void hn_band_fill(const hn_band_plan *plan, hn_span windows, uint8_t *band, const uint8_t **starts);

#endif
