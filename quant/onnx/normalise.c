// Means, and the normalisations.
#include "quant/onnx/import.h"

// The mean over a set of ONNX axes, which stay with a length of 1. Neighbours go in one pass.
static hn_value mean(hn_builder *b, hn_value x, unsigned axes) {
    unsigned stored = 0;
    for (size_t axis = 0; axis < HN_MAX_RANK; axis++) {
        stored |= ((axes >> axis) & 1) << x.layout.at[axis];
    }
    for (size_t first = 0; x.node && first < x.node->shape.rank; first++) {
        const hn_shape shape = x.node->shape;
        hn_shape merged = shape;
        hn_shape reduced = shape;
        size_t end = first;
        for (; (stored >> end) & 1; end++) {
            merged.dims[end] = reduced.dims[end] = 1;
        }
        if (end > first) {
            merged.dims[end - 1] = hn_shape_span(shape, first, end);
            const hn_node draft = {.op = HN_OP_MEAN,
                                   HN_INPUTS(hn_emit_reshape(b, x.node, merged)),
                                   .attributes = {.axis = end - 1}};
            x.node = hn_emit_reshape(b, hn_emit(b, draft), reduced);
            first = end;
        }
    }
    return x;
}

static unsigned axes_from(size_t first, size_t rank) {
    return ((1U << rank) - 1) >> first << first;
}

hn_value hn_import_global_average_pool(const hn_call *call) {
    return mean(call->b, call->in[0], axes_from(2, hn_value_shape(call->in[0]).rank));
}

hn_value hn_import_reduce(const hn_call *call) {
    const hn_shape shape = hn_value_shape(call->in[0]);
    unsigned axes = hn_call_axes(call, hn_call_ints(call, "axes", 1), shape.rank);
    if (!axes && !hn_call_int(call, "noop_with_empty_axes", 0)) {
        axes = axes_from(0, shape.rank);
    }
    hn_shape kept = {0};
    float count = 1;
    for (size_t axis = 0; axis < shape.rank; axis++) {
        if ((axes >> axis) & 1) {
            count *= (float)shape.dims[axis];
        } else {
            kept.dims[kept.rank++] = shape.dims[axis];
        }
    }
    hn_value result = mean(call->b, call->in[0], axes);
    if (call->variant == HN_SUM) {
        result = hn_value_with_scalar(call->b, HN_OP_MULTIPLY, result, count);
    }
    return hn_call_int(call, "keepdims", 1) ? result : hn_value_reshape(call->b, result, kept);
}

hn_value hn_import_batch_norm(const hn_call *call) {
    hn_builder *b = call->b;
    const size_t rank = hn_value_shape(call->in[0]).rank;
    if (hn_call_int(call, "training_mode", 0) || call->proto->n_output > 1 || rank < 2) {
        return hn_refuse(call, "it is in training mode; call eval() before exporting");
    }
    hn_node *epsilon = hn_emit_scalar(b, hn_call_float(call, "epsilon", HN_NO_INPUT, 1e-5F));
    hn_node *variance = hn_emit_binary(b, HN_OP_ADD, hn_call_constant(call, 4), epsilon);
    hn_node *scale = hn_emit_binary(b, HN_OP_DIVIDE, hn_call_constant(call, 1),
                                    hn_emit_unary(b, HN_OP_SQRT, variance));
    hn_node *shift =
        hn_emit_binary(b, HN_OP_SUBTRACT, hn_call_constant(call, 2),
                       hn_emit_binary(b, HN_OP_MULTIPLY, hn_call_constant(call, 3), scale));
    const hn_value scaled = hn_value_binary(b, HN_OP_MULTIPLY, call->in[0],
                                            hn_value_along(b, hn_value_of(scale), 1, rank));
    return hn_value_binary(b, HN_OP_ADD, scaled, hn_value_along(b, hn_value_of(shift), 1, rank));
}

hn_value hn_import_layer_norm(const hn_call *call) {
    hn_builder *b = call->b;
    const hn_shape shape = hn_value_shape(call->in[0]);
    const size_t axis = hn_call_axis(call, hn_call_int(call, "axis", -1), shape.rank);
    hn_shape flat = shape;
    flat.rank = axis + 1;
    flat.dims[axis] = hn_shape_span(shape, axis, shape.rank);
    hn_value x = hn_value_with_last(b, hn_value_reshape(b, call->in[0], flat), axis);
    const hn_shape vector = HN_SHAPE(flat.dims[axis]);
    x.node = hn_emit(
        b, (hn_node){
               .op = HN_OP_LAYER_NORM,
               HN_INPUTS(x.node, hn_emit_filled(b, vector, 1), hn_emit_filled(b, vector, 0)),
               .attributes = {.parameter = hn_call_float(call, "epsilon", HN_NO_INPUT, 1e-5F)},
           });
    x = hn_value_binary(b, HN_OP_MULTIPLY, hn_value_reshape(b, x, shape), call->in[1]);
    return hn_call_input(call, 2).node ? hn_value_binary(b, HN_OP_ADD, x, call->in[2]) : x;
}
