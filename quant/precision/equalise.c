// A tensor has one int8 scale, so a channel far narrower than the widest gets only a few steps.
// Multiplying it by k where it is made, and dividing by k where it is read, changes no result and
// gives it k times as many.
//
// A channel keeps its factor through sums, poolings and concatenations, so channels are first
// gathered into classes that must share one.
#include "quant/precision/precision.h"

#define MOST_FACTOR 32.0F

// A share of the room, in logarithms. The rest is for images unlike those seen, and for the weights
// of the next layer, whose own spread grows.
#define SHARE 0.7F

// After SiLU or hardswish every channel dips to the same small minimum, which would leave none of
// them any room. So from the first of those on, a range may grow below zero to this share of its
// length above.
#define ROOM_BELOW 0.3F

typedef struct channel {
    struct channel *parent; // NULL for the one that stands for its class, which holds:
    float room;             // how far every channel in the class could be stretched.
} channel;

static channel *class_of(channel *c) {
    while (c->parent) {
        c->parent = c->parent->parent ? c->parent->parent : c->parent;
        c = c->parent;
    }
    return c;
}

static void join(channel *a, channel *b, size_t count) {
    for (size_t i = 0; i < count; i++) {
        channel *kept = class_of(&a[i]);
        channel *merged = class_of(&b[i]);
        if (kept != merged) {
            kept->room = fminf(kept->room, merged->room);
            merged->parent = kept;
        }
    }
}

static void pin(channel *const *channels, const hn_node *node) {
    for (size_t i = 0; i < hn_shape_channels(node->shape); i++) {
        class_of(&channels[node->index][i])->room = 1;
    }
}

// An upper bound, as in ReLU6, does no harm: a channel that reached it has no room.
static bool clamp_allows(const hn_node *node) {
    return node->clamp.low <= 0 && node->clamp.high >= 0;
}

// Whether stretching a channel of this input stretches the same channel of the result.
static bool passes_through(const hn_node *node, size_t input) {
    const size_t last = node->shape.rank - 1;
    const hn_attributes *a = &node->attributes;
    const size_t channels = hn_shape_channels(node->shape);
    if (hn_shape_channels(node->inputs[input]->shape) != channels || node->shape.rank == 0) {
        return false;
    }
    switch (node->op) {
    case HN_OP_ADD:
    case HN_OP_SUBTRACT:
        return hn_shape_channels(node->inputs[1 - input]->shape) == channels;
    case HN_OP_MULTIPLY: // The larger factor. The other is a gate.
        return input ==
               (hn_shape_count(node->inputs[1]->shape) > hn_shape_count(node->inputs[0]->shape));
    case HN_OP_MEAN:
    case HN_OP_CONCAT:
        return a->axis != last;
    case HN_OP_TRANSPOSE:
        return a->order[last] == last;
    default:
        return hn_op_keeps_format(node->op) || node->op == HN_OP_CLAMP ||
               node->op == HN_OP_LEAKY_RELU;
    }
}

static void connect(channel *const *channels, const hn_node *node) {
    const bool joins_channels =
        node->op == HN_OP_CONCAT && node->attributes.axis + 1 == node->shape.rank;
    bool free = hn_node_data_inputs(node) < node->input_count; // Its weights can make the factor.
    for (size_t i = 0, at = 0; node->op != HN_OP_CONV && i < hn_node_data_inputs(node); i++) {
        const hn_node *input = node->inputs[i];
        const size_t count = hn_shape_channels(input->shape);
        if (joins_channels || passes_through(node, i)) {
            join(channels[node->index] + at, channels[input->index], count);
            at += joins_channels ? count : 0;
            free = true;
        } else {
            pin(channels, input);
        }
    }
    if (!free || !clamp_allows(node)) {
        pin(channels, node);
    }
}

static void measure_room(const hn_node *node, const hn_survey *survey, bool dips, float caution,
                         channel *channels) {
    hn_interval range = hn_survey_range(survey, node);
    if (dips) { // But not past a clamp, which is not stretched with the channels.
        range.low = fminf(range.low, fmaxf(-ROOM_BELOW * range.high, node->clamp.low));
    }
    for (size_t c = 0; c < hn_shape_channels(node->shape); c++) {
        const float below = survey->low[c] < 0 ? range.low / survey->low[c] : INFINITY;
        const float above = survey->high[c] > 0 ? range.high / survey->high[c] : INFINITY;
        channels[c].room = fmaxf(fminf(below, above) / caution, 1);
    }
}

static float factor_of(channel *c) {
    return fminf(powf(class_of(c)->room, SHARE), MOST_FACTOR);
}

static hn_node *factors_of(hn_builder *b, channel *const *channels, const hn_node *node) {
    float *factors = NULL;
    hn_node *vector = hn_emit_constant(b, HN_SHAPE(hn_shape_channels(node->shape)), &factors);
    for (size_t c = 0; vector && c < vector->shape.dims[0]; c++) {
        factors[c] = factor_of(&channels[node->index][c]);
    }
    return vector;
}

static hn_node *stretch_weights(hn_builder *b, const hn_node *node, const hn_node *in,
                                const hn_node *out) {
    const hn_conv conv = hn_conv_of(node);
    float *weights = NULL;
    hn_node *stretched = in && out ? hn_emit_constant(b, node->inputs[1]->shape, &weights) : NULL;
    for (size_t o = 0; stretched && o < conv.outputs; o++) {
        for (size_t tap = 0; tap < conv.taps; tap++) {
            weights[o * conv.taps + tap] = hn_floats_of(node->inputs[1])[o * conv.taps + tap] *
                                           hn_floats_of(out)[o] /
                                           hn_floats_of(in)[hn_conv_input_of(conv, o, tap)];
        }
    }
    return stretched;
}

static void multiply_weights(hn_builder *b, hn_node *node, size_t input, hn_node *factors) {
    hn_replace_weights(node, input,
                       hn_emit_binary(b, HN_OP_MULTIPLY, node->inputs[input], factors));
}

static void stretch(hn_builder *b, channel *const *channels, hn_node *node,
                    const hn_survey *survey) {
    hn_node *factors = factors_of(b, channels, node);
    for (size_t c = 0; factors && c < factors->shape.dims[0]; c++) {
        survey->low[c] *= hn_floats_of(factors)[c];
        survey->high[c] *= hn_floats_of(factors)[c];
        survey->mean[c] *= hn_floats_of(factors)[c];
    }
    if (node->op == HN_OP_CONV) {
        const hn_node *input_factors = factors_of(b, channels, node->inputs[0]);
        hn_replace_weights(node, 1, stretch_weights(b, node, input_factors, factors));
        multiply_weights(b, node, 2, factors);
    } else if (node->op == HN_OP_LAYER_NORM) {
        multiply_weights(b, node, 1, factors);
        multiply_weights(b, node, 2, factors);
    } else if (hn_op_is_scaled_activation(node->op)) {
        multiply_weights(b, node, 3, factors);
    }
}

hunch_status hn_equalise(const hn_workshop *shop, const hn_graph *graph, hn_survey *surveys) {
    hn_builder b = {.arena = shop->arena, .error = shop->error};
    channel **channels = hn_builder_alloc(&b, graph->count, sizeof(channel *));
    HN_TRY(b.status);
    bool dips = false;
    for (size_t i = 0; i < graph->count; i++) {
        const hn_node *node = graph->nodes[i];
        HN_TRY(HN_ALLOC(shop->arena, channels[i], hn_shape_channels(node->shape), shop->error));
        dips |= hn_op_is_scaled_activation(node->op);
        measure_room(node, &surveys[i], dips, hn_caution(shop), channels[i]);
        connect(channels, node);
    }
    pin(channels, graph->output);
    for (size_t i = 0; i < graph->named_count; i++) {
        pin(channels, graph->named[i].node);
    }
    for (size_t i = 0; i < graph->count; i++) {
        if (!hn_is_constant(graph->nodes[i])) {
            stretch(&b, channels, graph->nodes[i], &surveys[i]);
        }
    }
    return b.status;
}
