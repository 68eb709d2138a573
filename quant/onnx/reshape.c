// Operators that change a tensor's shape and keep all of its elements.
#include "quant/onnx/operators.h"

hn_value hn_import_reshape(const hn_call *call) {
    const hn_shape from = hn_value_shape(call->in[0]);
    hn_shape to = hn_call_shape(call, hn_call_ints(call, NULL, 1));
    size_t *free_length = NULL;
    for (size_t axis = 0; axis < to.rank; axis++) {
        if (to.dims[axis] == 0 && !hn_call_int(call, "allowzero", 0)) {
            to.dims[axis] = from.dims[axis];
        } else if (to.dims[axis] == (size_t)-1 && !free_length) {
            free_length = &to.dims[axis];
            *free_length = 1;
        }
    }
    const size_t known = hn_shape_count(to);
    if (free_length && known > 0) {
        *free_length = hn_shape_count(from) / known;
    }
    return hn_value_reshape(call->b, call->in[0], to);
}

hn_value hn_import_flatten(const hn_call *call) {
    const hn_shape shape = hn_value_shape(call->in[0]);
    const int64_t stated = hn_call_int(call, "axis", 1);
    const size_t axis =
        stated == (int64_t)shape.rank ? shape.rank : hn_call_axis(call, stated, shape.rank);
    return hn_value_reshape(
        call->b, call->in[0],
        HN_SHAPE(hn_shape_span(shape, 0, axis), hn_shape_span(shape, axis, shape.rank)));
}

hn_value hn_import_squeeze(const hn_call *call) {
    const hn_shape from = hn_value_shape(call->in[0]);
    const unsigned axes = hn_call_axes(call, hn_call_ints(call, "axes", 1), from.rank);
    hn_shape to = {0};
    for (size_t axis = 0; axis < from.rank; axis++) {
        if (axes ? !((axes >> axis) & 1) : from.dims[axis] != 1) {
            to.dims[to.rank++] = from.dims[axis];
        }
    }
    return hn_value_reshape(call->b, call->in[0], to);
}

hn_value hn_import_unsqueeze(const hn_call *call) {
    const hn_shape from = hn_value_shape(call->in[0]);
    const hn_ints listed = hn_call_ints(call, "axes", 1);
    hn_shape to = {.rank = from.rank + listed.count};
    if (to.rank > HN_MAX_RANK) {
        return hn_refuse(call, "it has %zu axes, past the limit of %d", to.rank, HN_MAX_RANK);
    }
    const unsigned axes = hn_call_axes(call, listed, to.rank);
    for (size_t axis = 0, next = 0; axis < to.rank; axis++) {
        to.dims[axis] = (axes >> axis) & 1 ? 1 : from.dims[next++];
    }
    return hn_value_reshape(call->b, call->in[0], to);
}

hn_value hn_import_transpose(const hn_call *call) {
    const hn_value x = call->in[0];
    const size_t rank = hn_value_shape(x).rank;
    const hn_ints order = hn_call_ints(call, "perm", HN_NO_INPUT);
    if (order.count &&
        (hn_call_axes(call, order, rank) != (1U << rank) - 1 || hn_call_failed(call))) {
        return hn_reject(call, "its order is not a permutation of %zu axes", rank);
    }
    hn_value result = x;
    for (size_t axis = 0; axis < rank; axis++) {
        const size_t from =
            order.count ? hn_call_axis(call, order.values[axis], rank) : rank - 1 - axis;
        result.layout.at[axis] = x.layout.at[from];
    }
    return result;
}

hn_value hn_import_expand(const hn_call *call) {
    hn_builder *b = call->b;
    hn_value x = call->in[0];
    const hn_shape from = hn_value_shape(x);
    hn_shape to = hn_call_shape(call, hn_call_ints(call, NULL, 1));
    if (!hn_shape_broadcast(from, to, &to)) {
        return hn_reject(call, "%s cannot be broadcast to its shape", hn_shape_format(from).text);
    }
    if (hn_shape_count(from) == hn_shape_count(to)) {
        return hn_value_reshape(b, x, to);
    }
    if (!hn_is_constant(x.node)) {
        return hn_value_binary(b, HN_OP_MULTIPLY, x, hn_value_of(hn_emit_filled(b, to, 1)));
    }
    x = hn_value_arrange(b, x, HN_PLAIN);
    return hn_value_like(x, hn_emit_expanded(b, x.node, to));
}

// Splits an image's axes into six, puts them in this order, and joins them again.
static hn_value shuffle(const hn_call *call, hn_shape split, hn_layout order, hn_shape joined) {
    hn_value x = hn_value_arrange(call->b, hn_value_reshape(call->b, call->in[0], split), HN_PLAIN);
    x.layout = order;
    return hn_value_reshape(call->b, x, joined);
}

static size_t block_of(const hn_call *call) {
    const size_t block = (size_t)hn_call_int(call, "blocksize", 0);
    if (hn_value_shape(call->in[0]).rank != 4 || block == 0 || block > 4096) {
        (void)hn_reject(call, "it needs an image and a block size");
        return 1;
    }
    return block;
}

hn_value hn_import_depth_to_space(const hn_call *call) {
    const hn_shape x = hn_value_shape(call->in[0]);
    const size_t k = block_of(call);
    const size_t channels = x.dims[1] / (k * k);
    const hn_shape joined = HN_SHAPE(x.dims[0], channels, x.dims[2] * k, x.dims[3] * k);
    return hn_call_choice(call, "mode", "DCR", "CRD") == 0
               ? shuffle(call, HN_SHAPE(x.dims[0], k, k, channels, x.dims[2], x.dims[3]),
                         (hn_layout){{0, 3, 4, 1, 5, 2}}, joined)
               : shuffle(call, HN_SHAPE(x.dims[0], channels, k, k, x.dims[2], x.dims[3]),
                         (hn_layout){{0, 1, 4, 2, 5, 3}}, joined);
}

hn_value hn_import_space_to_depth(const hn_call *call) {
    const hn_shape x = hn_value_shape(call->in[0]);
    const size_t k = block_of(call);
    const hn_layout orders[] = {{{0, 3, 5, 1, 2, 4}}, {{0, 1, 3, 5, 2, 4}}};
    return shuffle(call, HN_SHAPE(x.dims[0], x.dims[1], x.dims[2] / k, k, x.dims[3] / k, k),
                   orders[hn_call_choice(call, "mode", "DCR", "CRD")],
                   HN_SHAPE(x.dims[0], x.dims[1] * k * k, x.dims[2] / k, x.dims[3] / k));
}
