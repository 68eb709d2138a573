// The Attention operator, in the matrix products that it stands for.
#include "quant/onnx/operators.h"

// [batch][tokens][heads * depth] becomes [batch][heads][tokens][depth].
static hn_value split_heads(const hn_call *call, size_t input, const char *attribute) {
    const hn_shape shape = hn_value_shape(call->in[input]);
    const size_t heads = (size_t)hn_call_int(call, attribute, 0);
    if (shape.rank == 4) {
        return call->in[input];
    }
    if (shape.rank != 3 || !heads || shape.dims[2] % heads) {
        return hn_reject(call, "%s cannot be split into heads", hn_shape_format(shape).text);
    }
    const hn_shape split = HN_SHAPE(shape.dims[0], shape.dims[1], heads, shape.dims[2] / heads);
    return hn_value_swap(hn_value_reshape(call->b, call->in[input], split), 1, 2);
}

// Several heads of queries may share one of keys and values.
static hn_value shared_out(const hn_call *call, hn_value x, size_t heads) {
    const size_t own = hn_value_shape(x).dims[1];
    if (own == heads || own == 1) {
        return x;
    }
    int64_t *places =
        own && heads % own == 0 ? hn_builder_alloc(call->b, heads, sizeof *places) : NULL;
    for (size_t i = 0; places && i < heads; i++) {
        places[i] = (int64_t)(i / (heads / own));
    }
    return places ? hn_value_pick(call, x, 1, (hn_ints){places, heads})
                  : hn_reject(call, "%zu heads cannot share %zu", heads, own);
}

// 0 where a query may see a key, by their places alone, and otherwise minus infinity.
static hn_value band(const hn_call *call, size_t queries, size_t keys) {
    const int64_t left = hn_call_int(call, "left_window_size", -1);
    const int64_t right =
        hn_call_int(call, "is_causal", 0) ? 0 : hn_call_int(call, "right_window_size", -1);
    if (left < 0 && right < 0) {
        return (hn_value){0};
    }
    const hn_array mask = hn_array_make(call->file, HN_SHAPE(queries, keys), 0);
    for (size_t i = 0; i < mask.count; i++) {
        const int64_t ahead = (int64_t)(i % keys) - (int64_t)(i / keys);
        const bool hidden = (left >= 0 && -ahead > left) || (right >= 0 && ahead > right);
        hn_array_set(mask, i, hidden ? -INFINITY : 0);
    }
    return mask.value;
}

static hn_value masked(const hn_call *call, hn_value scores) {
    hn_builder *b = call->b;
    const hn_shape shape = hn_value_shape(scores);
    const hn_value by_place = band(call, shape.dims[2], shape.dims[3]);
    hn_value mask = hn_call_input(call, 3);
    if (mask.node && hn_shape_channels(hn_value_shape(mask)) != shape.dims[3]) {
        return hn_refuse(call, "its mask does not cover every key");
    }
    if (mask.node && !hn_onnx_is_float(mask.type)) {
        mask = hn_value_where(call, mask, hn_value_of(hn_emit_scalar(b, 0)),
                              hn_value_of(hn_emit_scalar(b, -INFINITY)));
    }
    if (by_place.node) {
        const hn_value term =
            hn_is_constant(mask.node) ? by_place : hn_value_soften(call, by_place);
        mask = mask.node ? hn_value_binary(b, HN_OP_ADD, mask, term) : term;
    }
    scores =
        mask.node ? hn_value_binary(b, HN_OP_ADD, scores, hn_value_soften(call, mask)) : scores;
    return call->file->masks_a_row ? hn_refuse(call, "its mask hides every key from a query")
                                   : scores;
}

hn_value hn_import_attention(const hn_call *call) {
    hn_builder *b = call->b;
    hn_value queries = split_heads(call, 0, "q_num_heads");
    const hn_shape q = hn_value_shape(queries);
    const hn_value keys = shared_out(call, split_heads(call, 1, "kv_num_heads"), q.dims[1]);
    const hn_value values = shared_out(call, split_heads(call, 2, "kv_num_heads"), q.dims[1]);
    const float scale = hn_call_float(call, "scale", HN_NO_INPUT, 1 / sqrtf((float)q.dims[3]));
    const float cap = hn_call_float(call, "softcap", HN_NO_INPUT, 0);
    queries = hn_value_with_scalar(b, HN_OP_MULTIPLY, queries, cap > 0 ? scale / cap : scale);
    hn_value scores = hn_value_matmul(call, queries, hn_value_swap(keys, 2, 3));
    if (cap > 0) {
        scores =
            hn_value_with_scalar(b, HN_OP_MULTIPLY, hn_value_unary(b, HN_OP_TANH, scores, 0), cap);
    }
    const hn_value mixed =
        hn_value_matmul(call, hn_value_softmax(b, masked(call, scores), 3), values);
    if (hn_value_shape(call->in[0]).rank == 4 || !mixed.node) {
        return mixed;
    }
    const hn_shape out = hn_value_shape(mixed);
    return hn_value_reshape(b, hn_value_swap(mixed, 1, 2),
                            HN_SHAPE(out.dims[0], out.dims[2], out.dims[1] * out.dims[3]));
}
