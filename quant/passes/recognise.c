// Finding operators that an exporter has spelled out in smaller ones.
#include "quant/passes/passes.h"

enum {
    MOST_DEPTH = 6,
};

// one + x X + g G + xg X G, where X is the source and G is the one other node that it involves.
typedef struct terms {
    double one, x, g, xg; // NaN if the node is no such sum.
} terms;

static const terms unknown = {NAN, NAN, NAN, NAN};

static terms scaled(terms t, double factor) {
    return (terms){t.one * factor, t.x * factor, t.g * factor, t.xg * factor};
}

static terms sum_of(terms a, terms b) {
    return (terms){a.one + b.one, a.x + b.x, a.g + b.g, a.xg + b.xg};
}

static terms product_of(terms a, terms b) {
    const bool squares = ((a.x != 0 || a.xg != 0) && (b.x != 0 || b.xg != 0)) ||
                         ((a.g != 0 || a.xg != 0) && (b.g != 0 || b.xg != 0));
    return squares ? unknown
                   : (terms){a.one * b.one, a.one * b.x + a.x * b.one, a.one * b.g + a.g * b.one,
                             a.one * b.xg + a.xg * b.one + a.x * b.g + a.g * b.x};
}

// `gate` is set to the node that G stands for. With none, there may be no G.
static terms terms_of(const hn_node *node, const hn_node *source, const hn_node **gate, int depth) {
    float scalar = 0;
    if (node == source || hn_is_scalar(node, &scalar)) {
        return node == source ? (terms){.x = 1} : (terms){.one = scalar};
    }
    if (gate && hn_op_is_unary(node->op) && (!*gate || *gate == node)) {
        *gate = node;
        return (terms){.g = 1};
    }
    if (depth == 0 || !hn_op_is_arithmetic(node->op) || hn_node_is_clamped(node)) {
        return unknown;
    }
    const terms a = terms_of(node->inputs[0], source, gate, depth - 1);
    if (node->op == HN_OP_DIVIDE) {
        return hn_is_scalar(node->inputs[1], &scalar) ? scaled(a, 1.0 / scalar) : unknown;
    }
    const terms b = terms_of(node->inputs[1], source, gate, depth - 1);
    return node->op == HN_OP_MULTIPLY ? product_of(a, b)
                                      : sum_of(a, scaled(b, node->op == HN_OP_ADD ? 1 : -1));
}

// As near as a constant comes that was written out to seven digits.
static bool is_near(double value, double wanted) {
    return fabs(value - wanted) <= 1e-6;
}

// Which activation X (t.x + t.xg G) is, or HN_OP_COUNT.
static hn_op activation_of(terms t, const hn_node *gate, const hn_node *source) {
    const bool mish = gate->op == HN_OP_TANH && gate->inputs[0]->op == HN_OP_SOFTPLUS;
    const terms inner =
        terms_of((mish ? gate->inputs[0] : gate)->inputs[0], source, NULL, MOST_DEPTH);
    if (gate->op == HN_OP_CLAMP) {
        const bool hardswish = fabs(t.x + t.xg * gate->clamp.low) < 1e-9 &&
                               is_near(t.x + t.xg * gate->clamp.high, 1) &&
                               is_near(t.xg * inner.x, 1.0 / 6) &&
                               is_near(t.x + t.xg * inner.one, 0.5) && gate->format.scale == 0;
        return hardswish ? HN_OP_HARDSWISH : HN_OP_COUNT;
    }
    if (inner.one != 0) {
        return HN_OP_COUNT;
    }
    if (gate->op == HN_OP_ERF && t.x == t.xg && is_near(t.x, 0.5) && is_near(inner.x, M_SQRT1_2)) {
        return HN_OP_GELU;
    }
    const bool gated = t.x == 0 && is_near(t.xg, 1) && is_near(inner.x, 1);
    return gated && mish                        ? HN_OP_MISH
           : gated && gate->op == HN_OP_SIGMOID ? HN_OP_SILU
                                                : HN_OP_COUNT;
}

// The terms come in every order and grouping, so they are multiplied out.
hn_node *hn_recognise_activation(hn_builder *b, hn_node *node) {
    hn_node *source = node;
    for (int depth = 0; hn_op_is_arithmetic(node->op) && depth < MOST_DEPTH; depth++) {
        if (!hn_op_is_unary(source->op) && !hn_op_is_arithmetic(source->op)) {
            break;
        }
        source = source->inputs[source->input_count == 2 && hn_is_constant(source->inputs[0])];
        const hn_node *gate = NULL;
        const terms t = terms_of(node, source, &gate, MOST_DEPTH);
        const hn_op op =
            gate && t.one == 0 && t.g == 0 ? activation_of(t, gate, source) : HN_OP_COUNT;
        if (op != HN_OP_COUNT && hn_shape_equal(source->shape, node->shape)) {
            return hn_emit_unary(b, op, source);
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
        !hn_is_scalar(sum->inputs[1], &epsilon) || epsilon < 0 ||
        !hn_shape_equal(x->shape, node->shape)) {
        return NULL;
    }
    const hn_shape vector = HN_SHAPE(hn_shape_channels(x->shape));
    return hn_emit(b, (hn_node){
                          .op = HN_OP_LAYER_NORM,
                          HN_INPUTS(x, hn_emit_filled(b, vector, 1), hn_emit_filled(b, vector, 0)),
                          .attributes = {.parameter = epsilon},
                      });
}
