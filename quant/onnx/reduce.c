// Reductions.
#include "quant/onnx/operators.h"

// Neighbouring axes go in one pass.
hn_value hn_value_mean(hn_builder *b, hn_value x, unsigned axes) {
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

// A pooling along each axis in turn.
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

static size_t count_along(hn_value x, unsigned axes) {
    return hn_shape_count(hn_shape_without(hn_value_shape(x), ~axes));
}

hn_value hn_value_sum(hn_builder *b, hn_value x, unsigned axes) {
    const size_t count = count_along(x, axes);
    return count == 1
               ? x
               : hn_value_with_scalar(b, HN_OP_MULTIPLY, hn_value_mean(b, x, axes), (float)count);
}

// Of a constant, exactly, along each axis in turn.
static hn_value fold_along(const hn_call *call, hn_function function, hn_value x, unsigned axes) {
    for (size_t axis = 0; axis < hn_value_shape(x).rank; axis++) {
        if (!(axes >> axis & 1)) {
            continue;
        }
        const hn_array from = hn_array_of(call, x);
        const hn_lanes lanes = hn_lanes_of(from.shape, axis);
        hn_shape shape = from.shape;
        shape.dims[axis] = 1;
        if (!lanes.length && function != HN_ADD && function != HN_MULTIPLY) {
            return hn_refuse(call, "it has no elements to choose from");
        }
        const hn_array to = hn_array_make(call->file, shape, x.type);
        for (size_t lane = 0; lane < to.count; lane++) {
            hn_number result = function == HN_MULTIPLY;
            for (size_t i = 0; i < lanes.length; i++) {
                const hn_number term = hn_array_get(from, hn_lanes_index(lanes, lane, i));
                result = i ? hn_function_at(call, function, result, term) : term;
            }
            hn_array_set(to, lane, result);
        }
        x = to.value;
    }
    return x;
}

static hn_value reduce_constant(const hn_call *call, hn_reduction reduction, hn_value x,
                                unsigned axes) {
    const hn_array number = hn_array_make(call->file, (hn_shape){0}, HN_TYPE(DOUBLE));
    switch (reduction) {
    case HN_REDUCE_MEAN:
        hn_array_set(number, 0, count_along(x, axes));
        return hn_value_compute(call, HN_DIVIDE, fold_along(call, HN_ADD, x, axes), number.value);
    case HN_REDUCE_PRODUCT:
        return fold_along(call, HN_MULTIPLY, x, axes);
    case HN_REDUCE_MIN:
        return fold_along(call, HN_MIN, x, axes);
    case HN_REDUCE_MAX:
        return fold_along(call, HN_MAX, x, axes);
    case HN_REDUCE_L1:
        return fold_along(call, HN_ADD, hn_value_compute(call, HN_ABS, x, x), axes);
    case HN_REDUCE_L2:
        hn_array_set(number, 0, 0.5);
        return hn_value_compute(call, HN_POWER, reduce_constant(call, HN_REDUCE_SQUARES, x, axes),
                                number.value);
    case HN_REDUCE_SQUARES:
        return fold_along(call, HN_ADD, hn_value_compute(call, HN_MULTIPLY, x, x), axes);
    default:
        return fold_along(call, HN_ADD, x, axes);
    }
}

hn_value hn_value_reduce(const hn_call *call, hn_reduction reduction, hn_value x, unsigned axes) {
    hn_builder *b = call->b;
    if (hn_is_constant(x.node)) {
        return reduce_constant(call, reduction, x, axes);
    }
    switch (reduction) {
    case HN_REDUCE_MEAN:
        return hn_value_mean(b, x, axes);
    case HN_REDUCE_MIN:
        x = maximum(b, hn_value_with_scalar(b, HN_OP_MULTIPLY, x, -1), axes);
        return hn_value_with_scalar(b, HN_OP_MULTIPLY, x, -1);
    case HN_REDUCE_MAX:
        return maximum(b, x, axes);
    case HN_REDUCE_L1:
        return hn_value_sum(b, hn_value_unary(b, HN_OP_ABS, x, 0), axes);
    case HN_REDUCE_L2:
        return hn_value_unary(b, HN_OP_SQRT, hn_value_reduce(call, HN_REDUCE_SQUARES, x, axes), 0);
    case HN_REDUCE_SQUARES:
        return hn_value_sum(b, hn_value_binary(b, HN_OP_MULTIPLY, x, x), axes);
    default:
        return hn_value_sum(b, x, axes);
    }
}

hn_value hn_import_global_average_pool(const hn_call *call) {
    return hn_value_mean(call->b, call->in[0], hn_axes_from(2, hn_value_shape(call->in[0]).rank));
}

hn_value hn_import_global_max_pool(const hn_call *call) {
    return maximum(call->b, call->in[0], hn_axes_from(2, hn_value_shape(call->in[0]).rank));
}

hn_value hn_import_reduce(const hn_call *call) {
    const hn_shape shape = hn_value_shape(call->in[0]);
    unsigned axes = hn_call_axes(call, hn_call_ints(call, "axes", 1), shape.rank);
    if (!axes && !hn_call_int(call, "noop_with_empty_axes", 0)) {
        axes = hn_axes_from(0, shape.rank);
    }
    const hn_value result = hn_value_reduce(call, (hn_reduction)call->variant, call->in[0], axes);
    return hn_call_int(call, "keepdims", 1)
               ? result
               : hn_value_reshape(call->b, result, hn_shape_without(shape, axes));
}
