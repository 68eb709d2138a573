// Moving fewer elements, and computing none that are then cut away.
#include "quant/passes/passes.h"

hn_node *hn_fuse_moves(hn_builder *b, hn_node *node) {
    const bool moves = node->op == HN_OP_RESHAPE || node->op == HN_OP_TRANSPOSE;
    const hn_node *before = moves ? node->inputs[0] : NULL;
    if (!before || before->op != node->op || before->format.scale != 0) {
        return NULL;
    }
    size_t order[HN_MAX_RANK] = {0};
    for (size_t axis = 0; axis < node->shape.rank; axis++) {
        order[axis] = before->attributes.order[node->attributes.order[axis]];
    }
    return node->op == HN_OP_RESHAPE ? hn_emit_reshape(b, before->inputs[0], node->shape)
                                     : hn_emit_transpose(b, before->inputs[0], order);
}

// Whether each row of a node's result depends only on the same row of its inputs.
static bool works_by_rows(const hn_node *node) {
    if (hn_op_is_binary(node->op)) {
        return hn_shape_equal(node->inputs[0]->shape, node->inputs[1]->shape);
    }
    return hn_op_is_unary(node->op) || node->op == HN_OP_LAYER_NORM ||
           (node->op == HN_OP_CONV && hn_conv_of(node).pointwise);
}

// A transformer that is read at its class token needs no other from its last layers.
hn_node *hn_slice_sooner(hn_builder *b, hn_node *node) {
    if (node->op != HN_OP_SLICE) {
        return NULL;
    }
    const hn_node *whole = node->inputs[0];
    if (!hn_is_absorbable(whole, whole->op) || !works_by_rows(whole) ||
        hn_shape_channels(node->shape) != hn_shape_channels(whole->shape)) {
        return NULL;
    }
    hn_node *inputs[3] = {0};
    for (size_t i = 0; i < whole->input_count; i++) {
        const hn_node cut = {
            .op = HN_OP_SLICE, HN_INPUTS(whole->inputs[i]), .attributes = node->attributes};
        inputs[i] = i < hn_node_data_inputs(whole) ? hn_emit(b, cut) : whole->inputs[i];
    }
    hn_node part = *whole;
    part.inputs = inputs;
    part.uses = 0;
    return hn_emit(b, part);
}

static bool is_same_slice(const hn_node *a, const hn_node *b) {
    bool same = a->op == HN_OP_SLICE && a->inputs[0] == b->inputs[0] &&
                hn_shape_equal(a->shape, b->shape) && a->format.scale == 0 && b->format.scale == 0;
    for (size_t axis = 0; same && axis < a->shape.rank; axis++) {
        same = a->attributes.before[axis] == b->attributes.before[axis];
    }
    return same;
}

// Both branches of a residual end up cutting its input. As one slice, they can go further.
bool hn_share_slices(hn_graph *graph) {
    hn_node *latest = NULL;
    bool changed = false;
    for (size_t i = 0; i < graph->count; i++) {
        hn_node *node = graph->nodes[i];
        for (size_t j = 0; latest && j < node->input_count; j++) {
            if (node->inputs[j] != latest && is_same_slice(node->inputs[j], latest)) {
                node->inputs[j] = latest;
                changed = true;
            }
        }
        latest =
            node->op == HN_OP_SLICE && !(latest && is_same_slice(node, latest)) ? node : latest;
    }
    return changed;
}

// A window that steps by its own size, as a transformer's first layer does, is a dense layer on
// patches. Each patch then gets its own range in dynamic int8.
hn_node *hn_patches_to_rows(hn_builder *b, hn_node *node) {
    if (node->op != HN_OP_CONV || hn_conv_of(node).pointwise || hn_conv_of(node).groups > 1) {
        return NULL;
    }
    const hn_conv conv = hn_conv_of(node);
    const hn_attributes *a = &node->attributes;
    const size_t *in = node->inputs[0]->shape.dims;
    const size_t *out = node->shape.dims;
    if (a->stride[0] != conv.kernel_height || a->stride[1] != conv.kernel_width ||
        a->before[1] + a->before[2] > 0 || a->dilation[0] * a->dilation[1] > 1 ||
        out[1] * conv.kernel_height != in[1] || out[2] * conv.kernel_width != in[2]) {
        return NULL;
    }
    const hn_shape tiled =
        HN_SHAPE(out[0] * out[1], conv.kernel_height, out[2], conv.kernel_width * conv.inputs);
    hn_node *patches =
        hn_emit_transpose(b, hn_emit_reshape(b, node->inputs[0], tiled), (size_t[]){0, 2, 1, 3});
    patches = hn_emit_reshape(b, patches, HN_SHAPE(out[0], out[1], out[2], conv.taps));
    hn_node *weights = hn_emit_reshape(b, node->inputs[1], HN_SHAPE(conv.outputs, 1, 1, conv.taps));
    return hn_emit(b, (hn_node){.op = HN_OP_CONV,
                                HN_INPUTS(patches, weights, node->inputs[2]),
                                .clamp = node->clamp});
}
