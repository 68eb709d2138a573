// Folding batch norm, biases and scales into their neighbours.
//
// An "affine" node is x * scale + shift for each channel: a pointwise conv with a group a channel.
#include "quant/passes/passes.h"

static bool is_affine(const hn_node *node) {
    if (node->op != HN_OP_CONV) {
        return false;
    }
    const hn_conv conv = hn_conv_of(node);
    return conv.pointwise && conv.taps == 1 && conv.inputs == conv.outputs;
}

static hn_node *as_vector(hn_builder *b, hn_node *constant) {
    return constant ? hn_emit_reshape(b, constant, HN_SHAPE(hn_shape_count(constant->shape)))
                    : NULL;
}

hn_node *hn_make_affine(hn_builder *b, hn_node *node) {
    if (!hn_op_is_arithmetic(node->op)) {
        return NULL;
    }
    const bool constant_first = hn_is_constant(node->inputs[0]);
    hn_node *x = node->inputs[constant_first];
    hn_node *constant = node->inputs[!constant_first];
    if (!hn_is_constant(constant) || hn_shape_rows(constant->shape) != 1 || x->shape.rank == 0 ||
        !hn_shape_equal(x->shape, node->shape) || (constant_first && node->op == HN_OP_DIVIDE)) {
        return NULL;
    }
    const size_t channels = hn_shape_channels(x->shape);
    hn_node *vector = as_vector(b, constant);
    const bool scales = node->op == HN_OP_MULTIPLY || node->op == HN_OP_DIVIDE;
    const bool negates = constant_first && node->op == HN_OP_SUBTRACT;
    hn_node *scale = hn_emit_filled(b, HN_SHAPE(channels), negates ? -1 : 1);
    hn_node *shift = hn_emit_filled(b, HN_SHAPE(channels), 0);
    if (scales) {
        scale = hn_emit_binary(b, node->op, scale, vector);
    } else {
        shift = hn_emit_binary(b, negates ? HN_OP_ADD : node->op, shift, vector);
    }
    scale = hn_emit_reshape(b, scale, HN_SHAPE(channels, 1, 1, 1));
    return hn_emit(b,
                   (hn_node){.op = HN_OP_CONV, HN_INPUTS(x, scale, shift), .clamp = node->clamp});
}

static bool is_all(const hn_node *constant, float value) {
    const size_t count = hn_shape_count(constant->shape);
    size_t same = 0;
    while (same < count && hn_floats_of(constant)[same] == value) {
        same++;
    }
    return same == count;
}

// (W x + b) * scale + shift = (scale W) x + (scale b + shift), and likewise for a layer norm.
hn_node *hn_fold_affine_back(hn_builder *b, hn_node *node) {
    if (!is_affine(node)) {
        return NULL;
    }
    const hn_node *before = node->inputs[0];
    const bool conv = hn_is_absorbable(before, HN_OP_CONV) && !hn_node_is_clamped(before);
    if (!conv && !(hn_is_absorbable(before, HN_OP_LAYER_NORM) && !hn_node_is_clamped(node))) {
        return NULL;
    }
    hn_node *scale = as_vector(b, node->inputs[1]);
    hn_node *weights = before->inputs[1];
    if (!is_all(node->inputs[1], 1)) {
        weights = hn_emit_binary(b, HN_OP_MULTIPLY, weights, conv ? node->inputs[1] : scale);
    }
    hn_node *bias = hn_emit_binary(
        b, HN_OP_ADD, hn_emit_binary(b, HN_OP_MULTIPLY, before->inputs[2], scale), node->inputs[2]);
    return hn_emit(b, (hn_node){.op = before->op,
                                .name = before->name,
                                HN_INPUTS(before->inputs[0], weights, bias),
                                .attributes = before->attributes,
                                .clamp = node->clamp});
}

// W (x * scale + shift) + b = (W scale) x + (W shift + b), unless there is padding to shift too.
hn_node *hn_fold_affine_forward(hn_builder *b, hn_node *node) {
    if (node->op != HN_OP_CONV) {
        return NULL;
    }
    const hn_node *affine = node->inputs[0];
    const hn_attributes *a = &node->attributes;
    const hn_conv conv = hn_conv_of(node);
    if (!hn_is_absorbable(affine, HN_OP_CONV) || !is_affine(affine) || hn_node_is_clamped(affine) ||
        conv.groups > 1 || a->before[1] + a->before[2] + a->after[1] + a->after[2] > 0) {
        return NULL;
    }
    float *sums = NULL;
    hn_node *shifted = hn_emit_constant(b, HN_SHAPE(conv.outputs), &sums);
    for (size_t i = 0; shifted && i < conv.outputs * conv.taps; i++) {
        sums[i / conv.taps] +=
            hn_floats_of(node->inputs[1])[i] * hn_floats_of(affine->inputs[2])[i % conv.inputs];
    }
    hn_node *weights =
        hn_emit_binary(b, HN_OP_MULTIPLY, node->inputs[1], as_vector(b, affine->inputs[1]));
    hn_node *bias = hn_emit_binary(b, HN_OP_ADD, node->inputs[2], shifted);
    return hn_emit(b, (hn_node){.op = HN_OP_CONV,
                                HN_INPUTS(affine->inputs[0], weights, bias),
                                .attributes = *a,
                                .clamp = node->clamp});
}
