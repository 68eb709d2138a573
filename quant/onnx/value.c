// ONNX tensors and their layouts.
#include <string.h>

#include "quant/onnx/import.h"

hn_shape hn_shape_without(hn_shape shape, unsigned axes) {
    hn_shape kept = {0};
    for (size_t axis = 0; axis < shape.rank; axis++) {
        if (!(axes >> axis & 1)) {
            kept.dims[kept.rank++] = shape.dims[axis];
        }
    }
    return kept;
}

hn_shape hn_value_shape(hn_value value) {
    hn_shape shape = {.rank = value.node ? value.node->shape.rank : 0};
    for (size_t axis = 0; axis < shape.rank; axis++) {
        shape.dims[axis] = value.node->shape.dims[value.layout.at[axis]];
    }
    return shape;
}

hn_value hn_value_arrange(hn_builder *b, hn_value value, hn_layout layout) {
    size_t order[HN_MAX_RANK];
    for (size_t axis = 0; axis < HN_MAX_RANK; axis++) {
        order[layout.at[axis]] = value.layout.at[axis];
    }
    value.node = hn_emit_transpose(b, value.node, order);
    value.layout = layout;
    return value;
}

hn_node *hn_value_plain(hn_builder *b, hn_value value) {
    return hn_value_arrange(b, value, HN_PLAIN).node;
}

// Whether a reshape only joins the height and width of an NHWC image, as a transformer's does.
static bool flattens_pixels(hn_value value, hn_shape shape) {
    const hn_shape image = hn_value_shape(value);
    return image.rank == 4 && shape.rank == 3 && shape.dims[0] == image.dims[0] &&
           shape.dims[1] == image.dims[1] && memcmp(&value.layout, &HN_NHWC, sizeof HN_NHWC) == 0;
}

hn_value hn_value_reshape(hn_builder *b, hn_value value, hn_shape shape) {
    if (hn_shape_equal(hn_value_shape(value), shape)) {
        return value;
    }
    if (flattens_pixels(value, shape)) {
        const hn_shape pixels = HN_SHAPE(shape.dims[0], shape.dims[2], shape.dims[1]);
        value.layout = HN_PLAIN;
        return hn_value_swap(hn_value_like(value, hn_emit_reshape(b, value.node, pixels)), 1, 2);
    }
    value = hn_value_arrange(b, value, HN_PLAIN);
    return hn_value_like(value, hn_emit_reshape(b, value.node, shape));
}

hn_value hn_value_swap(hn_value value, size_t axis, size_t other) {
    const size_t at = value.layout.at[axis];
    value.layout.at[axis] = value.layout.at[other];
    value.layout.at[other] = at;
    return value;
}

hn_value hn_value_with_last(hn_builder *b, hn_value value, size_t axis) {
    const size_t rank = hn_value_shape(value).rank;
    if (axis >= rank || value.layout.at[axis] == rank - 1) {
        return value;
    }
    return hn_value_arrange(b, value, hn_value_swap(hn_value_of(NULL), axis, rank - 1).layout);
}

// How much it costs to move a value's elements.
static size_t weight_of(hn_value value) {
    return !value.node || hn_is_constant(value.node) ? 0 : hn_shape_count(value.node->shape);
}

hn_value hn_value_binary(hn_builder *b, hn_op op, hn_value left, hn_value right) {
    const hn_shape left_shape = hn_value_shape(left);
    const hn_shape right_shape = hn_value_shape(right);
    left = hn_value_reshape(b, left, hn_shape_widen(left_shape, right_shape.rank));
    right = hn_value_reshape(b, right, hn_shape_widen(right_shape, left_shape.rank));
    const hn_layout layout = weight_of(right) > weight_of(left) ? right.layout : left.layout;
    left = hn_value_arrange(b, left, layout);
    right = hn_value_arrange(b, right, layout);
    return hn_value_like(left, hn_emit_binary(b, op, left.node, right.node));
}

hn_value hn_value_with_scalar(hn_builder *b, hn_op op, hn_value left, float right) {
    return hn_value_like(left, hn_emit_binary(b, op, left.node, hn_emit_scalar(b, right)));
}

hn_value hn_value_unary(hn_builder *b, hn_op op, hn_value x, float parameter) {
    const hn_node draft = {.op = op, HN_INPUTS(x.node), .attributes = {.parameter = parameter}};
    return hn_value_like(x, hn_emit(b, draft));
}

hn_value hn_value_clamp(hn_builder *b, hn_value x, float low, float high) {
    return hn_value_like(x, hn_emit_clamp(b, x.node, (hn_interval){low, high}));
}

hn_value hn_value_along(hn_builder *b, hn_value vector, size_t axis, size_t rank) {
    const size_t count = hn_shape_count(hn_value_shape(vector));
    hn_shape shape = hn_shape_widen((hn_shape){0}, rank);
    shape.dims[axis] = count;
    return hn_value_reshape(b, vector, shape);
}
