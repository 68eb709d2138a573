// Making the lowered graph from the float one and the treatment of each node.
#include "quant/precision/precision.h"

static const hn_format fp32 = {.type = HN_FP32};

typedef struct twin {
    hn_node *node;
    hn_node *converted[HN_TYPE_COUNT]; // The last conversion to each type, for other readers.
} twin;

typedef struct rebuilder {
    hn_builder b;
    const hn_treatment *treatments;
    twin *twins;
} rebuilder;

// The twin of `node`, in a format.
static hn_node *fetch(rebuilder *r, const hn_node *node, hn_format format) {
    twin *t = &r->twins[node->index];
    if (hn_format_equal(t->node->format, format)) {
        return t->node;
    }
    hn_node **converted = &t->converted[format.type];
    if (!*converted || !hn_format_equal((*converted)->format, format)) {
        *converted =
            hn_emit(&r->b, (hn_node){.op = HN_OP_CONVERT, HN_INPUTS(t->node), .format = format});
    }
    return *converted;
}

static hn_format format_of(const rebuilder *r, const hn_node *node) {
    return r->twins[node->index].node->format;
}

// A tensor's format in int8: the one it has, or else the one it would be given.
static hn_format int8_format_of(const rebuilder *r, const hn_node *node) {
    return format_of(r, node).type == HN_INT8 ? format_of(r, node)
                                              : r->treatments[node->index].int8;
}

static bool follows_input(const hn_node *node) {
    return node->op == HN_OP_MEAN || (hn_op_keeps_format(node->op) && node->op != HN_OP_CONCAT);
}

// Only a conv is worth converting its input for. Other nodes are narrow if their inputs already
// are, though int8 takes one such input as enough.
static hn_type type_for(const rebuilder *r, const hn_node *node) {
    if (follows_input(node)) {
        const hn_type type = format_of(r, node->inputs[0]).type;
        return hn_op_takes(node->op, type) ? type : HN_FP32;
    }
    const hn_treatment *treatment = &r->treatments[node->index];
    const hn_type wish = treatment->compute;
    size_t narrow = 0;
    bool possible = hn_op_takes(node->op, wish) && (wish != HN_INT8 || treatment->int8.scale > 0);
    for (size_t i = 0; i < hn_node_data_inputs(node); i++) {
        narrow += format_of(r, node->inputs[i]).type == wish;
        possible &= wish != HN_INT8 || int8_format_of(r, node->inputs[i]).scale > 0;
    }
    const size_t needed = node->op == HN_OP_CONV ? 0
                          : wish == HN_INT8      ? 1
                                                 : hn_node_data_inputs(node);
    return possible && narrow >= needed ? wish : HN_FP32;
}

static void lower_weights(rebuilder *r, const hn_node *node, hn_node *draft) {
    const bool int8 = draft->format.type == HN_INT8;
    const hn_type stored = int8 ? HN_INT8 : r->treatments[node->index].weights;
    if (stored == HN_INT8) {
        const hn_weight_limits limits = {
            .input_mean = r->treatments[node->inputs[0]->index].mean,
            .input_scale = int8 ? int8_format_of(r, node->inputs[0]).scale : 0,
            .output_scale = draft->format.scale,
        };
        hn_weights_to_int8(&r->b, node, limits, draft->inputs);
        draft->input_count = 4;
    } else if (stored == HN_FP16) {
        hn_weights_to_fp16(&r->b, node, draft->inputs);
    }
}

// Weights are copied too, so that ordering the new graph leaves the old one as it was.
static hn_node *copy_of(rebuilder *r, const hn_node *node) {
    hn_node copy = *node;
    copy.format = fp32;
    return hn_emit(&r->b, copy);
}

// Gives NULL with the builder still sound if the node's rules refuse this type.
static hn_node *lower_node(rebuilder *r, const hn_node *node, hn_type type) {
    hn_node draft = *node;
    draft.format = type != HN_INT8       ? (hn_format){.type = type}
                   : follows_input(node) ? format_of(r, node->inputs[0])
                                         : r->treatments[node->index].int8;
    draft.inputs = hn_builder_alloc(&r->b, node->input_count + 1, sizeof(hn_node *));
    for (size_t i = 0; draft.inputs && i < node->input_count; i++) {
        const hn_node *input = node->inputs[i];
        const bool own_scale = type == HN_INT8 && !hn_op_keeps_format(node->op);
        draft.inputs[i] =
            i >= hn_node_data_inputs(node)
                ? copy_of(r, input)
                : fetch(r, input, own_scale ? int8_format_of(r, input) : draft.format);
    }
    if (draft.inputs && node->op == HN_OP_CONV) {
        lower_weights(r, node, &draft);
    }
    draft.format = node->op == HN_OP_MEAN ? fp32 : draft.format;
    hn_node *lowered = NULL;
    if (r->b.status == HUNCH_OK) {
        const hunch_status status = hn_node_add(r->b.arena, draft, &lowered, r->b.error);
        r->b.status = type == HN_FP32 || status == HUNCH_ERROR_MEMORY ? status : HUNCH_OK;
    }
    return lowered;
}

// Whether a clamp only restates the range that its int8 input has, as in a QDQ graph.
static bool changes_nothing(const hn_node *node) {
    return node->op == HN_OP_CLAMP && node->format.type == HN_INT8 &&
           hn_format_equal(node->format, node->inputs[0]->format) &&
           hn_quantise(node->clamp.low, node->format) == INT8_MIN &&
           hn_quantise(node->clamp.high, node->format) == INT8_MAX;
}

static hn_node *twin_of(rebuilder *r, const hn_node *node) {
    if (node->input_count == 0) {
        return copy_of(r, node);
    }
    hn_node *lowered = lower_node(r, node, type_for(r, node));
    lowered = lowered ? lowered : lower_node(r, node, HN_FP32);
    return lowered && changes_nothing(lowered) ? lowered->inputs[0] : lowered;
}

hunch_status hn_rebuild(const hn_workshop *shop, const hn_graph *graph,
                        const hn_treatment *treatments, hn_graph *lowered) {
    rebuilder r = {.b = {.arena = shop->arena, .error = shop->error}, .treatments = treatments};
    HN_TRY(HN_ALLOC(shop->arena, r.twins, graph->count, shop->error));
    for (size_t i = 0; i < graph->count; i++) {
        r.twins[i].node = twin_of(&r, graph->nodes[i]);
        HN_TRY(r.b.status);
    }
    *lowered = (hn_graph){.input = r.twins[graph->input->index].node,
                          .output = fetch(&r, graph->output, fp32)};
    for (size_t i = 0; i < graph->named_count; i++) {
        const hn_named_output named = graph->named[i];
        lowered->named[lowered->named_count++] =
            (hn_named_output){named.name, fetch(&r, named.node, fp32)};
    }
    HN_TRY(r.b.status);
    return hn_graph_order(shop->arena, lowered, shop->error);
}
