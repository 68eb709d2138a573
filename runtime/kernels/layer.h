// What the two drivers of convolutions share. Their work is each panel of output channels times
// each band of windows. An item of their job is one such product, and a thread's memo is the band
// that it has filled.
#ifndef HUNCH_RUNTIME_KERNELS_LAYER_H
#define HUNCH_RUNTIME_KERNELS_LAYER_H

#include "runtime/kernels/band.h"
#include "runtime/kernels/kernels.h"

typedef struct hn_layer_plan {
    const hn_kernels *kernels;
    hn_band_plan band;
    hn_place out;
    size_t outputs, vectors, panels;
    size_t windows, bands;
    size_t band_windows; // In the largest.
    hn_finish finish;
    char *scratch; // Each thread has
    size_t share;  // this many bytes of it.
} hn_layer_plan;

// A band has at most `most_windows`. Leaves the scratch, and the finish's arrays to fill.
hunch_status hn_layer_begin(const hn_site *site, hn_band_plan band, size_t most_windows,
                            hn_layer_plan *layer);

// Adds `size` bytes to each thread's scratch, with room after them for a vector to reach past their
// end. Gives where they begin.
size_t hn_layer_reserve(hn_layer_plan *layer, size_t size);

static inline void *hn_part_of(void *scratch, size_t at) {
    return (char *)scratch + at;
}

static inline void *hn_scratch_of(const hn_layer_plan *layer, const hn_worker *worker) {
    return layer->scratch + worker->index * layer->share;
}

// Takes the plan as the first member of the `size` bytes that both tasks get. The items of `pack`
// are panels.
hunch_status hn_layer_add(const hn_site *site, hn_layer_plan *layer, size_t size, hn_task *pack,
                          hn_task *run);

typedef struct hn_panel {
    hn_span vectors, channels;
    hn_finish finish; // From its first channel.
} hn_panel;

hn_panel hn_panel_at(const hn_layer_plan *layer, size_t index);

// Fills the panel's part of the finish, for a static input whose bytes are `zero` where it is 0.
void hn_panel_set_finish(const hn_layer_plan *layer, const hn_panel *panel, int zero);

// The finish of a node, without its arrays.
hn_finish hn_finish_of(const hn_kernels *kernels, const hn_node *node);

// The sum of the weights' magnitudes.
uint32_t hn_magnitude_of(const int8_t *weights, size_t count);

// The windows of an item's band, or none if the thread has filled that already.
static inline hn_span hn_band_to_fill(const hn_layer_plan *layer, size_t item, hn_worker *worker) {
    const size_t band = item / layer->panels;
    const bool filled = worker->memo == band + 1;
    worker->memo = band + 1;
    return filled ? (hn_span){0} : hn_deal(layer->windows, band, layer->bands);
}

#endif
