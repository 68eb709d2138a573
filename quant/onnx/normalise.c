// Normalisations.
#include "quant/onnx/operators.h"

hn_value hn_import_batch_norm(const hn_call *call) {
    hn_builder *b = call->b;
    const size_t rank = hn_value_shape(call->in[0]).rank;
    if (hn_call_int(call, "training_mode", 0) || call->proto->n_output > 1 || rank < 2) {
        return hn_refuse(call, "it is in training mode; call eval() before exporting");
    }
    if (!hn_call_int(call, "spatial", 1)) {
        return hn_refuse(call, "it has statistics for each pixel");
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

// Gives each row of the input, seen in the shape `rows`, a mean of 0 and a variance of 1.
static hn_value standardise(const hn_call *call, hn_shape rows) {
    hn_builder *b = call->b;
    hn_value x = hn_value_with_last(b, hn_value_reshape(b, call->in[0], rows), rows.rank - 1);
    const hn_shape vector = HN_SHAPE(hn_shape_channels(rows));
    x.node = hn_emit(
        b, (hn_node){
               .op = HN_OP_LAYER_NORM,
               HN_INPUTS(x.node, hn_emit_filled(b, vector, 1), hn_emit_filled(b, vector, 0)),
               .attributes = {.parameter = hn_call_float(call, "epsilon", HN_NO_INPUT, 1e-5F)},
           });
    return hn_value_reshape(b, x, hn_value_shape(call->in[0]));
}

hn_value hn_import_layer_norm(const hn_call *call) {
    hn_builder *b = call->b;
    hn_shape rows = hn_value_shape(call->in[0]);
    const size_t axis = hn_call_axis(call, hn_call_int(call, "axis", -1), rows.rank);
    rows.dims[axis] = hn_shape_span(rows, axis, rows.rank);
    rows.rank = axis + 1;
    const hn_value x = hn_value_binary(b, HN_OP_MULTIPLY, standardise(call, rows), call->in[1]);
    return hn_call_input(call, 2).node ? hn_value_binary(b, HN_OP_ADD, x, call->in[2]) : x;
}

// Before opset 21, a group's channels share a scale and a bias.
static hn_value for_each_channel(const hn_call *call, hn_value vector, size_t groups) {
    const hn_shape shape = hn_value_shape(call->in[0]);
    if (groups != shape.dims[1] && hn_shape_count(hn_value_shape(vector)) == groups) {
        const hn_value ones =
            hn_value_of(hn_emit_filled(call->b, HN_SHAPE(shape.dims[1] / groups), 1));
        vector =
            hn_value_binary(call->b, HN_OP_MULTIPLY, hn_value_along(call->b, vector, 0, 2), ones);
    }
    return hn_value_along(call->b, vector, 1, shape.rank);
}

// An instance normalisation has a group for each channel.
hn_value hn_import_group_norm(const hn_call *call) {
    hn_builder *b = call->b;
    const hn_shape shape = hn_value_shape(call->in[0]);
    const size_t groups = (size_t)hn_call_int(call, "num_groups", (int64_t)shape.dims[1]);
    if (shape.rank < 2 || groups == 0 || shape.dims[1] % groups != 0) {
        return hn_reject(call, "%s cannot be split into its groups", hn_shape_format(shape).text);
    }
    const size_t length = hn_shape_span(shape, 1, shape.rank) / groups;
    hn_value x = standardise(call, HN_SHAPE(shape.dims[0], groups, length));
    x = hn_value_binary(b, HN_OP_MULTIPLY, x, for_each_channel(call, call->in[1], groups));
    return hn_value_binary(b, HN_OP_ADD, x, for_each_channel(call, call->in[2], groups));
}

hn_value hn_import_rms_norm(const hn_call *call) {
    hn_builder *b = call->b;
    const hn_value x = call->in[0];
    const size_t rank = hn_value_shape(x).rank;
    const unsigned axes =
        hn_axes_from(hn_call_axis(call, hn_call_int(call, "axis", -1), rank), rank);
    hn_value size = hn_value_mean(b, hn_value_binary(b, HN_OP_MULTIPLY, x, x), axes);
    size = hn_value_with_scalar(b, HN_OP_ADD, size,
                                hn_call_float(call, "epsilon", HN_NO_INPUT, 1e-5F));
    size = hn_value_unary(b, HN_OP_SQRT, size, 0);
    return hn_value_binary(b, HN_OP_MULTIPLY, hn_value_binary(b, HN_OP_DIVIDE, x, size),
                           call->in[1]);
}

// A row of zeros stays as it is.
hn_value hn_import_lp_norm(const hn_call *call) {
    const hn_value x = call->in[0];
    const int64_t p = hn_call_int(call, "p", 2);
    const size_t axis = hn_call_axis(call, hn_call_int(call, "axis", -1), hn_value_shape(x).rank);
    if (p != 1 && p != 2) {
        return hn_refuse(call, "its p is not 1 or 2");
    }
    const hn_value size =
        hn_value_reduce(call, p == 1 ? HN_REDUCE_L1 : HN_REDUCE_L2, x, 1U << axis);
    return hn_value_binary(call->b, HN_OP_DIVIDE, x,
                           hn_value_clamp(call->b, size, 1e-30F, INFINITY));
}
