// Doing the work of neighbouring nodes in fewer or cheaper ones.
#include "quant/passes/passes.h"

hn_node *hn_fuse_clamp(hn_builder *b, hn_node *node) {
    if (node->op != HN_OP_CLAMP) {
        return NULL;
    }
    hn_node fused = *node->inputs[0];
    fused.clamp = (hn_interval){fmaxf(fused.clamp.low, node->clamp.low),
                                fminf(fused.clamp.high, node->clamp.high)};
    const bool fits = hn_op_clamps(fused.op) && hn_is_absorbable(node->inputs[0], fused.op) &&
                      fused.clamp.low < fused.clamp.high;
    fused.uses = 0;
    return fits ? hn_emit(b, fused) : NULL;
}

hn_node *hn_fuse_pad(hn_builder *b, hn_node *node) {
    const hn_node *pad = node->op == HN_OP_CONV ? node->inputs[0] : NULL;
    if (!pad || pad->op != HN_OP_PAD || pad->shape.rank != 4) {
        return NULL;
    }
    hn_attributes a = node->attributes;
    for (size_t axis = 0; axis < 4; axis++) {
        a.before[axis] += pad->attributes.before[axis];
        a.after[axis] += pad->attributes.after[axis];
    }
    if (a.before[0] + a.after[0] + a.before[3] + a.after[3] > 0) {
        return NULL;
    }
    return hn_emit(b, (hn_node){.op = HN_OP_CONV,
                                HN_INPUTS(pad->inputs[0], node->inputs[1], node->inputs[2]),
                                .attributes = a,
                                .clamp = node->clamp});
}

// Whether a node is a constant that no maximum will choose.
static bool is_bottomless(const hn_node *node) {
    bool all = hn_is_constant(node);
    for (size_t i = 0; all && i < hn_shape_count(node->shape); i++) {
        all = hn_floats_of(node)[i] <= -HN_HUGE;
    }
    return all;
}

// Code that follows TensorFlow pads with minus infinity, as the pooling can itself. In int8, such a
// border would leave no steps for the image.
hn_node *hn_fuse_pool_border(hn_builder *b, hn_node *node) {
    const hn_node *joined = node->op == HN_OP_MAX_POOL ? node->inputs[0] : NULL;
    const size_t axis = joined && joined->op == HN_OP_CONCAT ? joined->attributes.axis : 0;
    hn_node pool = {.op = HN_OP_MAX_POOL, .attributes = node->attributes};
    hn_node *image = NULL;
    for (size_t i = 0; (axis == 1 || axis == 2) && i < joined->input_count; i++) {
        hn_node *part = joined->inputs[i];
        if (is_bottomless(part)) {
            (image ? pool.attributes.after : pool.attributes.before)[axis] +=
                part->shape.dims[axis];
        } else if (image) {
            return NULL;
        } else {
            image = part;
        }
    }
    if (!image || pool.attributes.before[axis] >= pool.attributes.window[axis - 1] ||
        pool.attributes.after[axis] >= pool.attributes.window[axis - 1]) {
        return NULL;
    }
    pool.inputs = &image;
    pool.input_count = 1;
    return hn_emit(b, pool);
}

static bool is_nested(const hn_node *concat, const hn_node *part) {
    return hn_is_absorbable(part, HN_OP_CONCAT) && part->attributes.axis == concat->attributes.axis;
}

hn_node *hn_flatten_concat(hn_builder *b, hn_node *node) {
    size_t count = 0;
    for (size_t i = 0; node->op == HN_OP_CONCAT && i < node->input_count; i++) {
        count += is_nested(node, node->inputs[i]) ? node->inputs[i]->input_count : 1;
    }
    if (count <= node->input_count) {
        return NULL;
    }
    hn_node flat = {.op = HN_OP_CONCAT, .attributes = node->attributes};
    flat.inputs = hn_builder_alloc(b, count, sizeof(hn_node *));
    for (size_t i = 0; flat.inputs && i < node->input_count; i++) {
        hn_node *part = node->inputs[i];
        const bool nested = is_nested(node, part);
        for (size_t j = 0; j < (nested ? part->input_count : 1); j++) {
            flat.inputs[flat.input_count++] = nested ? part->inputs[j] : part;
        }
    }
    return hn_emit(b, flat);
}

// The dense layer, with so many rows of results, that a part of a concatenation is. Or NULL.
static const hn_node *dense_layer_of(const hn_node *part, size_t rows) {
    part = part->op == HN_OP_RESHAPE ? part->inputs[0] : part;
    const bool dense = hn_is_absorbable(part, HN_OP_CONV) && hn_conv_of(part).pointwise &&
                       hn_conv_of(part).groups == 1 && hn_shape_rows(part->shape) == rows;
    return dense ? part : NULL;
}

// Dense layers on the same features, laid end to end, are one. Koh et al. have one a concept,
// and many transformers have one each for queries, keys and values.
hn_node *hn_merge_dense_layers(hn_builder *b, hn_node *node) {
    if (node->op != HN_OP_CONCAT) {
        return NULL;
    }
    const size_t rows = hn_shape_span(node->shape, 0, node->attributes.axis);
    const hn_node *first = dense_layer_of(node->inputs[0], rows);
    hn_node **weights = hn_builder_alloc(b, 2 * node->input_count, sizeof(hn_node *));
    if (!first || !weights) {
        return NULL;
    }
    hn_node **biases = weights + node->input_count;
    for (size_t i = 0; i < node->input_count; i++) {
        const hn_node *layer = dense_layer_of(node->inputs[i], rows);
        if (!layer || layer->inputs[0] != first->inputs[0] ||
            layer->clamp.low != first->clamp.low || layer->clamp.high != first->clamp.high) {
            return NULL;
        }
        weights[i] = layer->inputs[1];
        biases[i] = layer->inputs[2];
    }
    hn_node stack = {.op = HN_OP_CONCAT, .inputs = weights, .input_count = node->input_count};
    hn_node *all_weights = hn_emit(b, stack);
    stack.inputs = biases;
    hn_node *merged =
        hn_emit(b, (hn_node){.op = HN_OP_CONV,
                             HN_INPUTS(first->inputs[0], all_weights, hn_emit(b, stack)),
                             .clamp = first->clamp});
    return hn_emit_reshape(b, merged, node->shape);
}

// Whether a node is a depthwise conv with the same weight everywhere and no bias.
static bool is_average_pool(const hn_node *node) {
    if (!hn_is_absorbable(node, HN_OP_CONV) || hn_node_is_clamped(node)) {
        return false;
    }
    const hn_conv conv = hn_conv_of(node);
    const float *weights = hn_floats_of(node->inputs[1]);
    bool even = conv.groups == conv.inputs && conv.groups == conv.outputs;
    for (size_t i = 0; even && i < conv.outputs * conv.taps; i++) {
        even = weights[i] == weights[0] && hn_floats_of(node->inputs[2])[i / conv.taps] == 0;
    }
    return even;
}

// An average and a 1x1 convolution commute, and in Inception there is far less to average after it.
hn_node *hn_pool_later(hn_builder *b, hn_node *node) {
    if (node->op != HN_OP_CONV || !is_average_pool(node->inputs[0])) {
        return NULL;
    }
    const hn_node *pool = node->inputs[0];
    const hn_conv conv = hn_conv_of(node);
    if (!conv.pointwise || conv.outputs >= conv.inputs ||
        !hn_shape_equal(pool->shape, pool->inputs[0]->shape)) {
        return NULL;
    }
    hn_node *mixed = hn_emit(b, (hn_node){.op = HN_OP_CONV,
                                          HN_INPUTS(pool->inputs[0], node->inputs[1],
                                                    hn_emit_filled(b, HN_SHAPE(conv.outputs), 0))});
    hn_shape kernel = pool->inputs[1]->shape;
    kernel.dims[0] = conv.outputs;
    hn_node *weights = hn_emit_filled(b, kernel, hn_floats_of(pool->inputs[1])[0]);
    return hn_emit(b, (hn_node){.op = HN_OP_CONV,
                                .name = pool->name,
                                HN_INPUTS(mixed, weights, node->inputs[2]),
                                .attributes = pool->attributes,
                                .clamp = node->clamp});
}
