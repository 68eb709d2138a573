// The stages that lower a graph's precision. Arrays have an entry for each node of the graph.
#ifndef HUNCH_QUANT_PRECISION_PRECISION_H
#define HUNCH_QUANT_PRECISION_PRECISION_H

#include "quant/builder.h"
#include "quant/precision/samples.h"

// survey.c: what each channel of a tensor held over the calibration images.
typedef struct hn_survey {
    float *low, *high; // These include 0.
    float *mean;
} hn_survey;

hunch_status hn_survey_graph(const hn_workshop *shop, const hn_graph *graph, hn_survey **surveys,
                             float *outputs);

// The range over all channels.
hn_interval hn_survey_range(const hn_survey *survey, const hn_node *node);

// The fewer the images, the more others will exceed what a channel held. This is how many times
// the usual headroom to leave.
static inline float hn_caution(const hn_workshop *shop) {
    return sqrtf(fmaxf(100 / (float)shop->calibration.count, 1));
}

// equalise.c: stretches narrow channels towards their tensor's range, and makes up for it in the
// weights on either side. Changes the graph's weights and the surveys.
hunch_status hn_equalise(const hn_workshop *shop, const hn_graph *graph, hn_survey *surveys);

// How a node is to be lowered.
typedef struct hn_treatment {
    hn_type compute;   // A wish, which is not met where the node or its inputs do not allow it.
    hn_type weights;   // How a conv stores them if it is not computed in int8.
    hn_format int8;    // The format that its result has wherever that is in int8. Zeroed if never.
    const float *mean; // Of each channel of its result, for correcting biases. May be NULL.
    float noise;       // The RMS error that summing in fp16 gives its result, or 0.
} hn_treatment;

// activations.c: gives SiLU and hardswish a scale for each channel on either side, where they are
// to be in int8 and are a conv's only reader. Changes the graph and the surveys, and comes before
// equalising.
hunch_status hn_scale_activations(const hn_workshop *shop, const hn_graph *graph,
                                  const hn_treatment *treatments, hn_survey *surveys);

// ranges.c: the format that spans a range, which includes 0.
hn_format hn_int8_format(hn_interval range);

// Sets each treatment's int8 format to the one with the least error.
hunch_status hn_choose_ranges(const hn_workshop *shop, const hn_graph *graph,
                              const hn_survey *surveys, hn_treatment *treatments);

// rebuild.c: makes the lowered graph, with conversions between types where they are needed.
hunch_status hn_rebuild(const hn_workshop *shop, const hn_graph *graph,
                        const hn_treatment *treatments, hn_graph *lowered);

// weights.c: these put a conv's weights, bias and any scales into inputs[1] to inputs[3].
typedef struct hn_weight_limits {
    const float *input_mean; // NULL leaves the bias as it is.
    float input_scale;       // 0 for dynamic int8.
    float output_scale;
} hn_weight_limits;

void hn_weights_to_int8(hn_builder *b, const hn_node *conv, hn_weight_limits limits,
                        hn_node **inputs);
void hn_weights_to_fp16(hn_builder *b, const hn_node *conv, hn_node **inputs);

// protect.c: finds the tensors whose rounding or noise does the most harm for the least gain in
// speed, and changes their treatments to leave them in float.
typedef struct hn_error_budget {
    const float *expected; // The fp32 outputs for the calibration images.
    double measured;       // The mean squared error of the outputs with nothing protected,
    double allowed;        // and the one at which to stop.
    double most_cost;      // What may be added in all, as a share of the model's time and size.
} hn_error_budget;

hunch_status hn_protect(const hn_workshop *shop, const hn_graph *graph, hn_error_budget budget,
                        hn_treatment *treatments);

// Moves each element of an fp32 result up or down by `noise`, unless it is clamped.
void hn_add_noise(const hn_node *node, hn_place place, float noise);

// int8.c and fp16.c
hunch_status hn_lower_to_int8(const hn_workshop *shop, hn_graph *lowered, size_t *calibrated);
hunch_status hn_lower_to_fp16(const hn_workshop *shop, hn_graph *lowered, size_t *calibrated);

// Weights may be shared, so they are replaced rather than changed. The new ones, unless they are
// NULL, take over the old ones' place in the order.
static inline void hn_replace_weights(hn_node *node, size_t input, hn_node *weights) {
    if (weights) {
        weights->index = node->inputs[input]->index;
        node->inputs[input] = weights;
    }
}

// The input channel that a conv's weight, counted within an output channel, is applied to.
static inline size_t hn_conv_input_of(hn_conv conv, size_t output, size_t tap) {
    const size_t group_inputs = conv.inputs / conv.groups;
    return output / (conv.outputs / conv.groups) * group_inputs + tap % group_inputs;
}

#endif
