// Matrix products, and softmax.
#include "quant/onnx/operators.h"

// x times a constant matrix is a pointwise convolution.
static hn_value dense(hn_builder *b, hn_value x, hn_value matrix) {
    const hn_shape shape = hn_value_shape(matrix);
    const size_t rank = hn_value_shape(x).rank;
    x = hn_value_with_last(b, x, rank - 1);
    hn_node *weights = hn_value_reshape(b, hn_value_swap(matrix, 0, 1),
                                        HN_SHAPE(shape.dims[1], 1, 1, shape.dims[0]))
                           .node;
    hn_node *bias = hn_emit_filled(b, HN_SHAPE(shape.dims[1]), 0);
    return hn_value_like(x,
                         hn_emit(b, (hn_node){.op = HN_OP_CONV, HN_INPUTS(x.node, weights, bias)}));
}

hn_value hn_value_matmul(const hn_call *call, hn_value left, hn_value right) {
    hn_builder *b = call->b;
    const hn_shape x = hn_value_shape(left);
    const hn_shape y = hn_value_shape(right);
    if (x.rank < 1 || y.rank < 2 || hn_shape_channels(x) != y.dims[y.rank - 2]) {
        return hn_reject(call, "it cannot multiply %s by %s", hn_shape_format(x).text,
                         hn_shape_format(y).text);
    }
    if (hn_is_constant(right.node) && y.rank == 2) {
        return dense(b, left, right);
    }
    if (x.rank < 2) {
        const hn_value row = hn_value_reshape(b, left, hn_shape_widen(x, 2));
        const hn_value product = hn_value_matmul(call, row, right);
        return hn_value_reshape(b, product,
                                hn_shape_without(hn_value_shape(product), 1U << (y.rank - 2)));
    }
    hn_node *rows = hn_emit_reshape(b, hn_value_plain(b, left), hn_shape_widen(x, y.rank));
    hn_node *columns = hn_emit_reshape(b, hn_value_plain(b, right), hn_shape_widen(y, x.rank));
    return hn_value_of(hn_emit_binary(b, HN_OP_MATMUL, rows, columns));
}

hn_value hn_import_matmul(const hn_call *call) {
    const hn_shape right = hn_value_shape(call->in[1]);
    if (right.rank != 1) {
        return hn_value_matmul(call, call->in[0], call->in[1]);
    }
    const hn_value column = hn_value_reshape(call->b, call->in[1], HN_SHAPE(right.dims[0], 1));
    const hn_value product = hn_value_matmul(call, call->in[0], column);
    hn_shape shape = hn_value_shape(product);
    shape.rank -= shape.rank > 0;
    return hn_value_reshape(call->b, product, shape);
}

static hn_value times(hn_builder *b, hn_value value, float factor) {
    return factor == 1 ? value : hn_value_with_scalar(b, HN_OP_MULTIPLY, value, factor);
}

hn_value hn_import_gemm(const hn_call *call) {
    hn_builder *b = call->b;
    if (hn_value_shape(call->in[0]).rank != 2 || hn_value_shape(call->in[1]).rank != 2) {
        return hn_reject(call, "its inputs must be matrices");
    }
    const hn_value left = hn_value_swap(call->in[0], 0, hn_call_int(call, "transA", 0) != 0);
    const hn_value right = hn_value_swap(call->in[1], 0, hn_call_int(call, "transB", 0) != 0);
    const hn_value product =
        times(b, hn_value_matmul(call, left, right), hn_call_float(call, "alpha", HN_NO_INPUT, 1));
    if (!hn_call_input(call, 2).node) {
        return product;
    }
    const hn_value bias = times(b, call->in[2], hn_call_float(call, "beta", HN_NO_INPUT, 1));
    return hn_value_binary(b, HN_OP_ADD, product, bias);
}

hn_value hn_value_softmax(hn_builder *b, hn_value x, size_t axis) {
    x = hn_value_with_last(b, x, axis);
    return hn_value_like(x, hn_emit_unary(b, HN_OP_SOFTMAX, x.node));
}

hn_value hn_import_softmax(const hn_call *call) {
    const hn_shape shape = hn_value_shape(call->in[0]);
    const bool flattens = call->file->onnx->opset < 13; // All the axes from `axis` on, as one.
    const size_t axis =
        hn_call_axis(call, hn_call_int(call, "axis", flattens ? 1 : -1), shape.rank);
    if (!flattens || axis + 1 == shape.rank) {
        return hn_value_softmax(call->b, call->in[0], axis);
    }
    const hn_shape flat =
        HN_SHAPE(hn_shape_span(shape, 0, axis), hn_shape_span(shape, axis, shape.rank));
    const hn_value rows = hn_value_reshape(call->b, call->in[0], flat);
    return hn_value_reshape(call->b, hn_value_softmax(call->b, rows, 1), shape);
}
