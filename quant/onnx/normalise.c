// Reductions, and the normalisations.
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

// The same for the maximum, as a pooling along each axis in turn.
static hn_value maximum(hn_builder *b, hn_value x, unsigned axes) {
    for (size_t axis = 0; x.node && axis < x.node->shape.rank; axis++) {
        const size_t at = x.layout.at[axis];
        hn_shape shape = x.node->shape;
        if ((axes >> axis) & 1 && shape.dims[at] > 1) {
            const hn_shape column = HN_SHAPE(hn_shape_span(shape, 0, at), shape.dims[at], 1,
                                             hn_shape_span(shape, at + 1, shape.rank));
            const hn_node draft = {.op = HN_OP_MAX_POOL,
                                   HN_INPUTS(hn_emit_reshape(b, x.node, column)),
                                   .attributes = {.window = {shape.dims[at], 1}}};
            shape.dims[at] = 1;
            x.node = hn_emit_reshape(b, hn_emit(b, draft), shape);
        }
    }
    return x;
}

static unsigned axes_from(size_t first, size_t rank) {
    return ((1U << rank) - 1) >> first << first;
}

// Exporters use this to count the elements of a shape.
static hn_value product(const hn_call *call, size_t count) {
    const hn_node *factors = hn_call_constant(call, 0);
    if (!factors || count != hn_shape_count(factors->shape)) {
        return hn_refuse(call, "only the product of a whole constant is supported");
    }
    float result = 1;
    for (size_t i = 0; i < count; i++) {
        result *= hn_floats_of(factors)[i];
    }
    const hn_shape ones = hn_shape_widen((hn_shape){0}, factors->shape.rank);
    return hn_value_like(call->in[0], hn_emit_filled(call->b, ones, result));
}

// `count` is how many elements go into each result.
static hn_value reduce(const hn_call *call, unsigned axes, size_t count) {
    hn_builder *b = call->b;
    hn_value x = call->in[0];
    switch (call->variant) {
    case HN_MEAN:
        return mean(b, x, axes);
    case HN_MAX:
        return maximum(b, x, axes);
    case HN_PRODUCT:
        return product(call, count);
    case HN_NORM:
        x = mean(b, hn_value_binary(b, HN_OP_MULTIPLY, x, x), axes);
        x = hn_value_with_scalar(b, HN_OP_MULTIPLY, x, (float)count);
        return hn_value_like(x, hn_emit_unary(b, HN_OP_SQRT, x.node));
    default:
        return hn_value_with_scalar(b, HN_OP_MULTIPLY, mean(b, x, axes), (float)count);
    }
}

hn_value hn_import_global_average_pool(const hn_call *call) {
    return mean(call->b, call->in[0], axes_from(2, hn_value_shape(call->in[0]).rank));
}

hn_value hn_import_global_max_pool(const hn_call *call) {
    return maximum(call->b, call->in[0], axes_from(2, hn_value_shape(call->in[0]).rank));
}

hn_value hn_import_reduce(const hn_call *call) {
    const hn_shape shape = hn_value_shape(call->in[0]);
    unsigned axes = hn_call_axes(call, hn_call_ints(call, "axes", 1), shape.rank);
    if (!axes && !hn_call_int(call, "noop_with_empty_axes", 0)) {
        axes = axes_from(0, shape.rank);
    }
    hn_shape kept = {0};
    size_t count = 1;
    for (size_t axis = 0; axis < shape.rank; axis++) {
        if ((axes >> axis) & 1) {
            count *= shape.dims[axis];
        } else {
            kept.dims[kept.rank++] = shape.dims[axis];
        }
    }
    const hn_value result = reduce(call, axes, count);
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

// An instance normalisation has a group for each channel.
hn_value hn_import_group_norm(const hn_call *call) {
    hn_builder *b = call->b;
    const hn_shape shape = hn_value_shape(call->in[0]);
    const size_t groups = (size_t)hn_call_int(call, "num_groups", (int64_t)shape.dims[1]);
    if (shape.rank < 2 || groups == 0 || shape.dims[1] % groups != 0) {
        return hn_refuse(call, "%s cannot be split into its groups", hn_shape_format(shape).text);
    }
    const size_t length = hn_shape_span(shape, 1, shape.rank) / groups;
    hn_value x = standardise(call, HN_SHAPE(shape.dims[0], groups, length));
    x = hn_value_binary(b, HN_OP_MULTIPLY, x, hn_value_along(b, call->in[1], 1, shape.rank));
    return hn_value_binary(b, HN_OP_ADD, x, hn_value_along(b, call->in[2], 1, shape.rank));
}
