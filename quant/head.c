// From a graph to the layers of a head.
#include "quant/builder.h"
#include "quant/networks.h"

// HN_ACTIVATION_COUNT for a node whose function a head cannot have.
static hn_activation activation_of(const hn_node *node) {
    switch (node->op) {
    case HN_OP_CONV:
    case HN_OP_CLAMP:
        return !hn_node_is_clamped(node)                         ? HN_ACTIVATION_NONE
               : node->clamp.low == 0 && isinf(node->clamp.high) ? HN_ACTIVATION_RELU
                                                                 : HN_ACTIVATION_COUNT;
    case HN_OP_GELU:
        return HN_ACTIVATION_GELU;
    case HN_OP_SILU:
        return HN_ACTIVATION_SILU;
    case HN_OP_SIGMOID:
        return HN_ACTIVATION_SIGMOID;
    case HN_OP_TANH:
        return HN_ACTIVATION_TANH;
    default:
        return HN_ACTIVATION_COUNT;
    }
}

static hunch_status add_layer(hunch_model *model, const hn_node *node, hunch_error *error) {
    const hn_conv conv = hn_conv_of(node);
    if (model->head.layer_count == HN_MAX_HEAD_LAYERS ||
        conv.inputs > HN_MAX_ELEMENTS / conv.outputs) {
        return hn_fail(error, HUNCH_ERROR_LIMIT,
                       "the head has more than %d layers, or one too wide", HN_MAX_HEAD_LAYERS);
    }
    float *weights = NULL;
    HN_TRY(HN_ALLOC(&model->arena, weights, conv.inputs * conv.outputs, error));
    for (size_t output = 0; output < conv.outputs; output++) {
        const size_t first_input = output / (conv.outputs / conv.groups) * conv.taps;
        for (size_t tap = 0; tap < conv.taps; tap++) {
            weights[(first_input + tap) * conv.outputs + output] =
                hn_floats_of(node->inputs[1])[output * conv.taps + tap];
        }
    }
    model->head.layers[model->head.layer_count++] = (hn_layer){
        .inputs = conv.inputs,
        .outputs = conv.outputs,
        .weights = weights,
        .bias = hn_floats_of(node->inputs[2]),
        .activation = activation_of(node),
    };
    return HUNCH_OK;
}

hunch_status hn_head_from_graph(hunch_model *model, const hn_graph *graph, bool *squashes,
                                hunch_error *error) {
    hn_head *head = &model->head;
    const hn_node *output =
        graph->output->op == HN_OP_RESHAPE ? graph->output->inputs[0] : graph->output;
    *squashes = false;
    for (size_t i = 0; i < graph->count; i++) {
        const hn_node *node = graph->nodes[i];
        hn_layer *last = head->layer_count ? &head->layers[head->layer_count - 1] : NULL;
        // Hunch turns the head's logits into probabilities itself.
        const bool normalises = node == output && model->label_count > 0 &&
                                (node->op == HN_OP_SOFTMAX || node->op == HN_OP_SIGMOID);
        if (normalises && node->op == HN_OP_SOFTMAX && head->multilabel) {
            return hn_invalid(error, "the head ends in a softmax, so it cannot be multilabel");
        }
        head->multilabel |=
            normalises && node->op == HN_OP_SIGMOID && hn_shape_count(node->shape) > 1;
        if (node->input_count == 0 || node->op == HN_OP_RESHAPE || normalises) {
            continue;
        }
        const bool usable = activation_of(node) != HN_ACTIVATION_COUNT;
        if (usable && node->op == HN_OP_CONV && hn_conv_of(node).pointwise &&
            hn_shape_rows(node->shape) == 1) {
            HN_TRY(add_layer(model, node, error));
        } else if (usable && node->op != HN_OP_CONV && last &&
                   last->activation == HN_ACTIVATION_NONE) {
            last->activation = activation_of(node);
        } else if (node->op == HN_OP_SIGMOID && !last && !*squashes) {
            *squashes = true;
        } else {
            return hn_unsupported(
                error,
                "node \"%s\" (%s) cannot be in a head, which is dense layers with "
                "ReLU, GELU, SiLU, sigmoid or tanh between them",
                node->name, hn_op_name(node->op));
        }
    }
    return HUNCH_OK;
}
