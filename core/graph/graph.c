// A graph as a whole, and what can be read off its nodes.
#include "core/graph/graph.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/half.h"

#define MOST_MACS 2e12

// A depth-first walk without recursion. While it runs, a node's `index` points into `reached`,
// where the entry points back; whatever `index` held before can then be told from a real one.
typedef struct walk {
    struct {
        hn_node *node;
        size_t parent, next_input;
    } reached[HN_MAX_NODES];
    size_t reached_count;
    hn_node *finished[HN_MAX_NODES];
    size_t finished_count;
} walk;

static bool was_reached(const walk *w, const hn_node *node) {
    return node->index < w->reached_count && w->reached[node->index].node == node;
}

static hunch_status reach(walk *w, hn_node *node, size_t *at, hunch_error *error) {
    if (w->reached_count == HN_MAX_NODES) {
        return hn_fail(error, HUNCH_ERROR_LIMIT, "the graph has more than %d nodes", HN_MAX_NODES);
    }
    w->reached[w->reached_count].node = node;
    w->reached[w->reached_count].parent = *at;
    node->uses = 0;
    *at = node->index = w->reached_count++;
    return HUNCH_OK;
}

static hunch_status walk_from(walk *w, hn_node *output, hunch_error *error) {
    size_t at = SIZE_MAX;
    HN_TRY(reach(w, output, &at, error));
    while (at != SIZE_MAX) {
        hn_node *node = w->reached[at].node;
        if (w->reached[at].next_input == node->input_count) {
            w->finished[w->finished_count++] = node;
            at = w->reached[at].parent;
            continue;
        }
        hn_node *input = node->inputs[w->reached[at].next_input++];
        HN_TRY(was_reached(w, input) ? HUNCH_OK : reach(w, input, &at, error));
        input->uses++;
    }
    return HUNCH_OK;
}

static hunch_status walk_from_outputs(walk *w, const hn_graph *graph, hunch_error *error) {
    for (size_t i = 0; i < graph->named_count; i++) {
        hn_node *node = graph->named[i].node;
        HN_TRY(was_reached(w, node) ? HUNCH_OK : walk_from(w, node, error));
        node->uses++; // So that nothing is worked out in its place.
    }
    return was_reached(w, graph->output)
               ? hn_invalid(error, "a named output depends on the graph's last")
               : walk_from(w, graph->output, error);
}

static hunch_status check_whole(const hn_graph *graph, hunch_error *error) {
    double macs = 0;
    size_t inputs = 0;
    for (size_t i = 0; i < graph->count; i++) {
        const hn_node *node = graph->nodes[i];
        if (hn_shape_count(node->shape) == 0) {
            return hn_invalid(error, "node \"%s\" gives an empty tensor", node->name);
        }
        inputs += node->op == HN_OP_INPUT;
        macs += hn_node_macs(node);
    }
    if (inputs != 1 || graph->input->uses == 0 || graph->output->format.type != HN_FP32) {
        return hn_invalid(error, "the graph must compute an fp32 output from its one input");
    }
    if (macs > MOST_MACS) {
        return hn_fail(error, HUNCH_ERROR_LIMIT,
                       "the graph needs %.0f GMAC, past the limit of %.0f", macs / 1e9,
                       MOST_MACS / 1e9);
    }
    return HUNCH_OK;
}

const hn_node *hn_graph_named_output(const hn_graph *graph, const char *name) {
    for (size_t i = 0; i < graph->named_count; i++) {
        if (strcmp(graph->named[i].name, name) == 0) {
            return graph->named[i].node;
        }
    }
    return NULL;
}

hunch_status hn_graph_name_output(hn_graph *graph, const char *name, hn_node *node,
                                  hunch_error *error) {
    if (graph->named_count == HN_MAX_NAMED_OUTPUTS) {
        return hn_fail(error, HUNCH_ERROR_LIMIT, "the graph has more than %d named outputs",
                       HN_MAX_NAMED_OUTPUTS);
    }
    if (hn_graph_named_output(graph, name) || node->input_count == 0 ||
        node->format.type != HN_FP32) {
        return hn_invalid(error, "output \"%s\" must be computed, in fp32, and named once", name);
    }
    graph->named[graph->named_count++] = (hn_named_output){name, node};
    return HUNCH_OK;
}

hunch_status hn_graph_order(hn_arena *arena, hn_graph *graph, hunch_error *error) {
    walk *w = calloc(1, sizeof *w);
    if (!w) {
        return hn_out_of_memory(error);
    }
    graph->input->uses = 0;
    hunch_status status = walk_from_outputs(w, graph, error);
    if (status == HUNCH_OK) {
        status = HN_ALLOC(arena, graph->nodes, w->finished_count, error);
    }
    if (status == HUNCH_OK) {
        graph->count = w->finished_count;
        for (size_t i = 0; i < graph->count; i++) {
            graph->nodes[i] = w->finished[i];
            graph->nodes[i]->index = i;
        }
        status = check_whole(graph, error);
    }
    free(w);
    return status;
}

// A float is finite unless every bit of its exponent is set.
bool hn_constant_is_finite(const hn_node *constant) {
    const hn_type type = constant->format.type;
    const size_t count = hn_shape_count(constant->shape);
    unsigned infinite = 0;
    for (size_t i = 0; type == HN_FP32 && i < count; i++) {
        const float value = ((const float *)constant->data)[i];
        infinite |= ((hn_float_bits){.value = value}.bits & 0x7f800000) == 0x7f800000;
    }
    for (size_t i = 0; type == HN_FP16 && i < count; i++) {
        infinite |= (((const uint16_t *)constant->data)[i] & 0x7c00) == 0x7c00;
    }
    return !infinite;
}

double hn_node_macs(const hn_node *node) {
    const size_t each = node->op == HN_OP_CONV        ? hn_conv_of(node).taps
                        : node->op == HN_OP_MATMUL    ? hn_shape_channels(node->inputs[0]->shape)
                        : node->op == HN_OP_ATTENTION ? 2 * node->shape.dims[0]
                                                      : 0;
    return (double)hn_shape_count(node->shape) * (double)each;
}

// x tanh(softplus(x)), with one exponential. From 20 up it is x.
static float mish(float x) {
    const float e = expf(x < 20 ? x : 20);
    return x * (e * (e + 2) / (e * (e + 2) + 2));
}

float hn_unary(const hn_node *node, float x) {
    switch (node->op) {
    case HN_OP_LEAKY_RELU:
        return x < 0 ? x * node->attributes.parameter : x;
    case HN_OP_SIGMOID:
        return 1 / (1 + expf(-x));
    case HN_OP_TANH:
        return tanhf(x);
    case HN_OP_GELU:
        return x * (1 + erff(x * (float)M_SQRT1_2)) / 2;
    case HN_OP_SILU:
        return x / (1 + expf(-x));
    case HN_OP_HARDSWISH:
        return x * fminf(fmaxf(x + 3, 0), 6) / 6;
    case HN_OP_MISH:
        return mish(x);
    case HN_OP_ELU:
        return x < 0 ? node->attributes.parameter * expm1f(x) : x;
    case HN_OP_SOFTPLUS:
        return fmaxf(x, 0) + log1pf(expf(-fabsf(x)));
    case HN_OP_ERF:
        return erff(x);
    case HN_OP_LOG:
        return logf(x);
    case HN_OP_POWER:
        return powf(x, node->attributes.parameter);
    case HN_OP_EXP:
        return expf(x);
    case HN_OP_ABS:
        return fabsf(x);
    case HN_OP_SQRT:
        return sqrtf(x);
    default:
        return fminf(fmaxf(x, node->clamp.low), node->clamp.high);
    }
}

hn_kind_text hn_node_kind(const hn_node *node) {
    hn_kind_text kind;
    snprintf(kind.text, sizeof kind.text, "%s", hn_op_name(node->op));
    if (node->op == HN_OP_CONV) {
        const hn_conv conv = hn_conv_of(node);
        const char *grouping = conv.groups == 1             ? ""
                               : conv.groups == conv.inputs ? "depthwise "
                                                            : "grouped ";
        snprintf(kind.text, sizeof kind.text, "%sconv %zux%zu", grouping, conv.kernel_height,
                 conv.kernel_width);
    }
    return kind;
}
