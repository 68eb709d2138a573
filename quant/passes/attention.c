// Finding self-attention: softmax(scale * Q K') V, with Q, K and V cut from the channels of tokens.
//
// Exporters split the heads with many different reshapes, transposes and slices, so where each
// element comes from is found by sending its index through them.
#include "quant/passes/passes.h"

enum {
    MOST_DEPTH = 12,
    MOST_INDEX = 1 << 24, // That a float holds exactly.
};

// Looks through any scalar factors of a node, and multiplies `scale` by them.
static hn_node *unscaled(hn_node *node, float *scale) {
    while (node->op == HN_OP_MULTIPLY || node->op == HN_OP_DIVIDE) {
        const bool leads = node->op == HN_OP_MULTIPLY && hn_is_constant(node->inputs[0]);
        float factor = 1;
        if (!hn_is_scalar(node->inputs[!leads], &factor) || hn_node_is_clamped(node) ||
            !hn_shape_equal(node->inputs[leads]->shape, node->shape)) {
            break;
        }
        *scale *= node->op == HN_OP_DIVIDE ? 1 / factor : factor;
        node = node->inputs[leads];
    }
    return node;
}

// Where queries, keys or values come from.
typedef struct origin {
    hn_node *tokens; // NULL if they are not consecutive channels of one tensor.
    size_t channel;
    float scale;
} origin;

// A constant that holds, for each element of a node, its index in the origin's tokens.
static hn_node *indices_of(hn_builder *trial, hn_node *node, origin *from, int depth) {
    node = unscaled(node, &from->scale);
    if (depth > 0 && node->op >= HN_OP_RESHAPE && node->op <= HN_OP_SLICE) {
        hn_node *indices = indices_of(trial, node->inputs[0], from, depth - 1);
        return hn_emit(trial, (hn_node){.op = node->op,
                                        HN_INPUTS(indices),
                                        .attributes = node->attributes,
                                        .shape = node->shape});
    }
    from->tokens = node;
    if (hn_shape_count(node->shape) > MOST_INDEX) {
        hn_builder_fail(trial, HUNCH_ERROR_LIMIT, "too many elements to trace");
    }
    float *values = NULL;
    hn_node *indices = hn_emit_constant(trial, node->shape, &values);
    for (size_t i = 0, count = indices ? hn_shape_count(node->shape) : 0; i < count; i++) {
        values[i] = (float)i;
    }
    return indices;
}

// `sizes` is [heads][tokens][depth], as `node` must be, or `turned` as keys are.
static origin origin_of(hn_node *node, hn_shape sizes, bool turned) {
    const size_t tokens = sizes.dims[1];
    const size_t depth = sizes.dims[2];
    const size_t count = hn_shape_count(sizes);
    hn_arena arena = {0};
    hunch_error ignored;
    hn_builder trial = {.arena = &arena, .error = &ignored};
    origin from = {.scale = 1};
    const hn_node *indices = indices_of(&trial, node, &from, MOST_DEPTH);
    const size_t channels = hn_shape_channels(from.tokens->shape);
    bool fits = hn_is_constant(indices) && hn_shape_count(node->shape) == count &&
                hn_shape_channels(node->shape) == (turned ? tokens : depth) &&
                hn_shape_rows(from.tokens->shape) == tokens;
    from.channel = fits ? (size_t)hn_floats_of(indices)[0] : 0;
    for (size_t i = 0; fits && i < count; i++) {
        const size_t token = turned ? i % tokens : i / depth % tokens;
        const size_t channel = i / (tokens * depth) * depth + (turned ? i / tokens : i) % depth;
        fits = hn_floats_of(indices)[i] == (float)(token * channels + from.channel + channel);
    }
    hn_arena_free(&arena);
    return fits ? from : (origin){0};
}

// The queries, keys and values side by side, `width` channels each.
static hn_node *side_by_side(hn_builder *b, const origin from[3], size_t width) {
    hn_node *parts[3];
    bool already = hn_shape_channels(from[0].tokens->shape) == 3 * width;
    for (size_t i = 0; i < 3; i++) {
        const hn_shape shape = from[i].tokens->shape;
        const size_t channels = hn_shape_channels(shape);
        const hn_attributes cut = {.before = {0, from[i].channel},
                                   .after = {0, channels - from[i].channel - width}};
        parts[i] = hn_emit_reshape(b, from[i].tokens, HN_SHAPE(hn_shape_rows(shape), channels));
        if (channels != width) {
            parts[i] =
                hn_emit(b, (hn_node){.op = HN_OP_SLICE, HN_INPUTS(parts[i]), .attributes = cut});
        }
        already &= from[i].tokens == from[0].tokens && from[i].channel == i * width;
    }
    const hn_node all = {
        .op = HN_OP_CONCAT, .inputs = parts, .input_count = 3, .attributes = {.axis = 1}};
    return already ? from[0].tokens : hn_emit(b, all);
}

hn_node *hn_recognise_attention(hn_builder *b, hn_node *node) {
    const size_t rank = node->shape.rank;
    if (node->op != HN_OP_MATMUL || node->inputs[0]->op != HN_OP_SOFTMAX || rank < 3 ||
        hn_shape_span(node->shape, 0, rank - 3) != 1) {
        return NULL;
    }
    const size_t heads = node->shape.dims[rank - 3];
    const size_t tokens = node->shape.dims[rank - 2];
    const size_t depth = node->shape.dims[rank - 1];
    const hn_shape sizes = HN_SHAPE(heads, tokens, depth);
    float scale = 1;
    const hn_node *scores = unscaled(node->inputs[0]->inputs[0], &scale);
    if (scores->op != HN_OP_MATMUL ||
        !hn_shape_equal(scores->shape, hn_shape_widen(HN_SHAPE(heads, tokens, tokens), rank))) {
        return NULL;
    }
    const origin from[] = {origin_of(scores->inputs[0], sizes, false),
                           origin_of(scores->inputs[1], sizes, true),
                           origin_of(node->inputs[1], sizes, false)};
    scale *= from[0].scale * from[1].scale;
    if (!from[0].tokens || !from[1].tokens || !from[2].tokens || !isnormal(scale) || scale < 0 ||
        from[2].scale != 1) {
        return NULL;
    }
    hn_node *packed =
        hn_emit_reshape(b, side_by_side(b, from, heads * depth), HN_SHAPE(tokens, 3, heads, depth));
    hn_node *mixed = hn_emit(
        b, (hn_node){.op = HN_OP_ATTENTION, HN_INPUTS(packed), .attributes = {.parameter = scale}});
    size_t order[HN_MAX_RANK] = {0, 1, 2, 3, 4, 5};
    order[rank - 3] = rank - 2;
    order[rank - 2] = rank - 3;
    mixed = hn_emit_reshape(b, mixed, hn_shape_widen(HN_SHAPE(tokens, heads, depth), rank));
    return hn_emit_transpose(b, mixed, order);
}
