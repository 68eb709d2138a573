// Adding operators to a graph.
#include "quant/builder.h"

hn_node *hn_emit(hn_builder *b, hn_node draft) {
    hn_node *node = hn_builder_add(b, draft);
    bool constant = node && draft.input_count > 0;
    for (size_t i = 0; constant && i < draft.input_count; i++) {
        constant = hn_is_constant(draft.inputs[i]);
    }
    return constant ? hn_fold(b, node) : node;
}

hn_node *hn_emit_unary(hn_builder *b, hn_op op, hn_node *x) {
    return hn_emit(b, (hn_node){.op = op, HN_INPUTS(x)});
}

hn_node *hn_emit_binary(hn_builder *b, hn_op op, hn_node *left, hn_node *right) {
    return hn_emit(b, (hn_node){.op = op, HN_INPUTS(left, right)});
}

hn_node *hn_emit_clamp(hn_builder *b, hn_node *x, hn_interval range) {
    if (!(range.low < range.high)) {
        hn_builder_fail(b, HUNCH_ERROR_UNSUPPORTED, "it clamps everything to one value");
    }
    return hn_emit(b, (hn_node){.op = HN_OP_CLAMP, HN_INPUTS(x), .clamp = range});
}

hn_node *hn_emit_reshape(hn_builder *b, hn_node *x, hn_shape shape) {
    if (x && x->op == HN_OP_RESHAPE && !hn_shape_equal(x->shape, shape)) {
        x = x->inputs[0];
    }
    if (!x || hn_shape_equal(x->shape, shape)) {
        return x;
    }
    return hn_emit(b, (hn_node){.op = HN_OP_RESHAPE, HN_INPUTS(x), .shape = shape});
}

hn_node *hn_emit_transpose(hn_builder *b, hn_node *x, const size_t *order) {
    if (!x) {
        return NULL;
    }
    hn_node draft = {.op = HN_OP_TRANSPOSE, HN_INPUTS(x), .shape = x->shape};
    bool moves = false;
    size_t previous = 0;
    for (size_t axis = 0; axis < x->shape.rank; axis++) {
        draft.attributes.order[axis] = order[axis];
        draft.shape.dims[axis] = x->shape.dims[order[axis]];
        if (draft.shape.dims[axis] != 1) {
            moves |= order[axis] < previous;
            previous = order[axis];
        }
    }
    return moves ? hn_emit(b, draft) : hn_emit_reshape(b, x, draft.shape);
}
