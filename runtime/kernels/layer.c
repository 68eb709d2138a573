#include "runtime/kernels/layer.h"

#include <stdlib.h>

#include "core/simd.h"
#include "runtime/memory.h"
#include "runtime/ops/ops.h"

enum {
    LEAST_MACS = 100000, // That are worth handing to another thread.
};

HN_VECTORISED static uint32_t add_magnitudes(const int8_t *weights, size_t count) {
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += (uint32_t)abs((uint8_t)(weights[i] ^ INT8_MIN) - (uint8_t)INT8_MIN);
    }
    return sum;
}

uint32_t hn_magnitude_of(const int8_t *weights, size_t count) {
    return add_magnitudes(weights, count);
}

// Whatever the input.
static bool sums_are_small(const hn_kernels *kernels, const hn_node *node) {
    const hn_conv conv = hn_conv_of(node);
    const int8_t *weights = node->inputs[1]->data;
    bool small = true;
    for (size_t c = 0; small && c < conv.outputs; c++, weights += conv.taps) {
        const double offset = (double)hn_conv_bias_steps(node, c) -
                              node->inputs[0]->format.zero_point * kernels->sum(weights, conv.taps);
        const double most = fabs(offset) - INT8_MIN * (double)hn_magnitude_of(weights, conv.taps);
        small = most < 0x1p22 && most * hn_conv_rescale(node, c) < 0x1p14;
    }
    return small;
}

hn_finish hn_finish_of(const hn_kernels *kernels, const hn_node *node) {
    if (node->format.type != HN_INT8) {
        return (hn_finish){.clamp = node->clamp};
    }
    return (hn_finish){.zero_point = (int8_t)node->format.zero_point,
                       .low = hn_quantise(node->clamp.low, node->format),
                       .high = hn_quantise(node->clamp.high, node->format),
                       .small = kernels->signed_rows && sums_are_small(kernels, node)};
}

hunch_status hn_layer_begin(const hn_site *site, hn_band_plan band, size_t most_windows,
                            hn_layer_plan *layer) {
    const hn_node *node = site->node;
    const hn_kernels *kernels = site->method.kernels;
    *layer = (hn_layer_plan){
        .kernels = kernels,
        .band = band,
        .out = site->out,
        .outputs = hn_shape_channels(node->shape),
        .vectors = hn_pieces(hn_shape_channels(node->shape), kernels->lanes),
        .windows = band.grid.count[0] * band.grid.count[1],
        .finish = hn_finish_of(kernels, node),
    };
    // Each thread reads all of whichever is not divided among them: the weights, or the input.
    const size_t input_bytes =
        hn_shape_count(node->inputs[0]->shape) * hn_type_size(node->format.type);
    const bool by_panels = hn_shape_count(node->inputs[1]->shape) > 4 * input_bytes &&
                           layer->vectors >= 2 * site->threads;
    layer->panels = hn_round_up(hn_pieces(layer->vectors, kernels->panel_vectors),
                                by_panels ? site->threads : 1);
    layer->bands =
        hn_round_up(hn_pieces(layer->windows, most_windows), by_panels ? 1 : site->threads);
    layer->bands = hn_least(layer->bands, layer->windows);
    layer->band_windows = hn_pieces(layer->windows, layer->bands);

    const size_t channels = layer->vectors * kernels->lanes;
    const float *arrays = hn_aligned_alloc(site->arena, 4 * channels * sizeof *arrays);
    if (!arrays) {
        return hn_out_of_memory(site->error);
    }
    layer->finish.scales = arrays;
    layer->finish.bias = arrays + channels;
    layer->finish.offsets = (const int32_t *)(arrays + 2 * channels);
    layer->finish.weights = layer->finish.offsets + channels;
    return HUNCH_OK;
}

size_t hn_layer_reserve(hn_layer_plan *layer, size_t size) {
    const size_t at = layer->share;
    layer->share += hn_round_up(size + HN_MOST_VECTOR_BYTES, HN_CACHE_LINE);
    return at;
}

hunch_status hn_layer_add(const hn_site *site, hn_layer_plan *layer, size_t size, hn_task *pack,
                          hn_task *run) {
    HN_TRY(hn_site_scratch(site, site->threads * layer->share, (void **)&layer->scratch));
    hn_site_do_job(site, (hn_job){pack, layer, .count = layer->panels, .grain = 1});
    const size_t items = layer->bands * layer->panels;
    const size_t grain = (size_t)ceil(LEAST_MACS * (double)items / hn_node_macs(site->node));
    return hn_site_add_job(site, (hn_job){run, layer, .count = items, .grain = grain}, size);
}

hn_panel hn_panel_at(const hn_layer_plan *layer, size_t index) {
    const size_t lanes = layer->kernels->lanes;
    hn_panel panel = {hn_deal(layer->vectors, index, layer->panels), .finish = layer->finish};
    const size_t first = panel.vectors.first * lanes;
    panel.channels =
        (hn_span){first, hn_least(panel.vectors.count * lanes, layer->outputs - first)};
    panel.finish.weights += first;
    panel.finish.offsets += first;
    panel.finish.scales += first;
    panel.finish.bias += first;
    return panel;
}

// Each sum is too large by `zero` times the sum of the weights.
void hn_panel_set_finish(const hn_layer_plan *layer, const hn_panel *panel, int zero) {
    const hn_node *node = layer->band.node;
    const size_t taps = hn_conv_of(node).taps;
    int32_t *offsets = (int32_t *)panel->finish.offsets;
    float *scales = (float *)panel->finish.scales;
    for (size_t i = 0; i < panel->channels.count; i++) {
        const size_t c = panel->channels.first + i;
        const int32_t sum =
            layer->kernels->sum((const int8_t *)node->inputs[1]->data + c * taps, taps);
        ((int32_t *)panel->finish.weights)[i] = sum;
        if (node->format.type == HN_INT8) {
            offsets[i] = hn_conv_bias_steps(node, c) - zero * sum;
            scales[i] = hn_conv_rescale(node, c);
        } else {
            scales[i] = ((const float *)node->inputs[3]->data)[c];
            ((float *)panel->finish.bias)[i] = ((const float *)node->inputs[2]->data)[c];
        }
    }
}
