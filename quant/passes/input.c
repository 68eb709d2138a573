// Moving a graph's own normalisation, such as Inception's transform_input, into the preprocessing.
#include "quant/passes/passes.h"

// Whether a node keeps a tensor an affine function of the input.
static bool is_affine(const hn_node *node) {
    if (hn_op_is_arithmetic(node->op)) {
        return hn_is_constant(node->inputs[1]) ||
               (node->op != HN_OP_DIVIDE && hn_is_constant(node->inputs[0]));
    }
    return node->input_count == 0 || (node->op >= HN_OP_RESHAPE && node->op != HN_OP_PAD);
}

// What the nodes up to `last` give for an input.
static const float *evaluate(hn_builder *b, const hn_graph *graph, const hn_node *last,
                             hn_node *input) {
    hn_node **values = hn_builder_alloc(b, last->index + 1, sizeof(hn_node *));
    for (size_t i = 0; values && i <= last->index; i++) {
        hn_node draft = *graph->nodes[i];
        hn_node **inputs = hn_builder_alloc(b, draft.input_count, sizeof(hn_node *));
        for (size_t j = 0; inputs && j < draft.input_count; j++) {
            inputs[j] = values[draft.inputs[j]->index];
        }
        draft.inputs = inputs;
        values[i] = !inputs ? NULL : draft.op == HN_OP_INPUT ? input : hn_emit(b, draft);
    }
    return values && values[last->index] ? hn_floats_of(values[last->index]) : NULL;
}

static hn_node *first_conv(const hn_graph *graph) {
    for (size_t i = 0; i < graph->count; i++) {
        if (!is_affine(graph->nodes[i])) {
            return graph->nodes[i]->op == HN_OP_CONV ? graph->nodes[i] : NULL;
        }
    }
    return NULL;
}

// Whether the image reaches the rest of the graph through `last` alone.
static bool is_only_way_in(const hn_graph *graph, const hn_node *last) {
    for (size_t i = last->index + 1; i < graph->count; i++) {
        for (size_t j = 0; j < graph->nodes[i]->input_count; j++) {
            const hn_node *input = graph->nodes[i]->inputs[j];
            if (input->index < last->index && !hn_is_constant(input)) {
                return false;
            }
        }
    }
    return last->uses == 1;
}

// Exporters spell this in many ways, so it is found by trying it: zeros give the shifts, ones the
// scales, and an uneven image shows whether those explain everything.
hn_node *hn_absorb_input_scaling(hn_builder *b, const hn_graph *graph,
                                 hn_preprocessing *preprocessing) {
    const hn_shape shape = graph->input->shape;
    hn_node *conv = first_conv(graph);
    const hn_node *last = conv ? conv->inputs[0] : NULL;
    if (!last || last == graph->input || !hn_shape_equal(last->shape, shape) ||
        !is_only_way_in(graph, last)) {
        return NULL;
    }
    const size_t count = hn_shape_count(shape);
    const size_t channels = hn_shape_channels(shape);
    float *x = NULL;
    hn_node *uneven = hn_emit_constant(b, shape, &x);
    for (size_t i = 0; uneven && i < count; i++) {
        x[i] = (float)((uint32_t)(i * 2654435761U) >> 16) / 32768 - 1;
    }
    const float *shifts = evaluate(b, graph, last, hn_emit_filled(b, shape, 0));
    const float *ones = evaluate(b, graph, last, hn_emit_filled(b, shape, 1));
    const float *y = evaluate(b, graph, last, uneven);
    if (!shifts || !ones || !y) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        const float shift = shifts[i % channels];
        const float scale = ones[i % channels] - shift;
        if (!(scale > fabsf(shift) / 16 && fabsf(y[i] - (x[i] * scale + shift)) <= 1e-5F * scale)) {
            return NULL;
        }
    }
    for (size_t c = 0; c < channels; c++) {
        preprocessing->std[c] /= ones[c] - shifts[c];
        preprocessing->mean[c] -= shifts[c] * preprocessing->std[c];
    }
    return conv;
}
