// Finding operators that an exporter has spelled out in smaller ones.
#include "quant/passes/passes.h"

enum {
    MOST_DEPTH = 6,
};

// The value of `node` where `source` is x, or NaN if it is not a function of that alone.
static float trace(const hn_node *node, const hn_node *source, float x, int depth) {
    float scalar = NAN;
    if (node == source || hn_is_scalar(node, &scalar)) {
        return node == source ? x : scalar;
    }
    if (depth == 0 || (!hn_op_is_unary(node->op) && !hn_op_is_binary(node->op))) {
        return NAN;
    }
    const float left = trace(node->inputs[0], source, x, depth - 1);
    if (isnan(left)) {
        return NAN;
    }
    return hn_op_is_unary(node->op)
               ? hn_unary(node, left)
               : hn_binary(node, left, trace(node->inputs[1], source, x, depth - 1));
}

static bool behaves_as(const hn_node *node, const hn_node *source, hn_op op) {
    static const float samples[] = {-1e9F, -50, -6.5F, -3.1F, -2.9F, -2,   -1, -0.3F, 0,
                                    0.3F,  1,   2,     2.9F,  3.1F,  6.5F, 50, 1e9F};
    for (size_t i = 0; i < HN_COUNT(samples); i++) {
        const float expected = hn_unary(&(hn_node){.op = op}, samples[i]);
        const float error = fabsf(trace(node, source, samples[i], MOST_DEPTH) - expected);
        if (!(error <= 1e-5F * fmaxf(fabsf(expected), 1))) {
            return false;
        }
    }
    return true;
}

// The terms come in every order and grouping, so an activation is known by its values.
hn_node *hn_recognise_activation(hn_builder *b, hn_node *node) {
    static const hn_op activations[] = {HN_OP_GELU, HN_OP_SILU, HN_OP_HARDSWISH};
    hn_node *source = node;
    for (int depth = 0; hn_op_is_binary(node->op) && depth < MOST_DEPTH; depth++) {
        if (!hn_op_is_unary(source->op) && !hn_op_is_binary(source->op)) {
            break;
        }
        source = source->inputs[source->input_count == 2 && hn_is_constant(source->inputs[0])];
        for (size_t i = 0; i < HN_COUNT(activations); i++) {
            if (hn_shape_equal(source->shape, node->shape) &&
                behaves_as(node, source, activations[i])) {
                return hn_emit_unary(b, activations[i], source);
            }
        }
    }
    return NULL;
}

// The first input of a node of this kind. NULL for another kind, or for NULL.
static hn_node *operand_of(const hn_node *node, hn_op op) {
    const bool elsewhere =
        node && op == HN_OP_MEAN && node->attributes.axis + 1 != node->shape.rank;
    return node && node->op == op && !elsewhere ? node->inputs[0] : NULL;
}

// d / sqrt(mean(d * d) + epsilon), where d = x - mean(x).
hn_node *hn_recognise_layer_norm(hn_builder *b, hn_node *node) {
    const hn_node *d = operand_of(node, HN_OP_DIVIDE);
    hn_node *x = operand_of(d, HN_OP_SUBTRACT);
    if (!x || operand_of(d->inputs[1], HN_OP_MEAN) != x) {
        return NULL;
    }
    const hn_node *sum = operand_of(node->inputs[1], HN_OP_SQRT);
    const hn_node *square = operand_of(operand_of(sum, HN_OP_ADD), HN_OP_MEAN);
    float epsilon = 0;
    if (operand_of(square, HN_OP_MULTIPLY) != d || square->inputs[1] != d ||
        !hn_is_scalar(sum->inputs[1], &epsilon) || !hn_shape_equal(x->shape, node->shape)) {
        return NULL;
    }
    const hn_shape vector = HN_SHAPE(hn_shape_channels(x->shape));
    return hn_emit(b, (hn_node){
                          .op = HN_OP_LAYER_NORM,
                          HN_INPUTS(x, hn_emit_filled(b, vector, 1), hn_emit_filled(b, vector, 0)),
                          .attributes = {.parameter = epsilon},
                      });
}
