// Which of a graph's nodes are needed, and in what order. Some converters leave them in any.
#include <jansson.h>

#include "quant/onnx/import.h"

typedef struct visit {
    json_t *needs; // The names of the tensors that the node reads, once it has been reached.
    size_t next;   // The first of those that has not been followed.
    struct visit *reader;
    bool done;
} visit;

const char *hn_onnx_node_name(const Onnx__NodeProto *node) {
    return node->name && *node->name ? node->name : node->n_output ? node->output[0] : "";
}

static void check_memory(hn_builder *b, int result) {
    if (result != 0) {
        hn_builder_fail(b, HUNCH_ERROR_MEMORY, "out of memory");
    }
}

static void add_need(hn_builder *b, json_t *needs, const char *name) {
    check_memory(b, name && *name ? json_array_append_new(needs, json_string_nocheck(name)) : 0);
}

// The branches of an If read tensors from around it.
static void list_needs(hn_builder *b, const Onnx__NodeProto *node, json_t *needs) {
    for (size_t i = 0; i < node->n_input; i++) {
        add_need(b, needs, node->input[i]);
    }
    for (size_t i = 0; i < node->n_attribute; i++) {
        const Onnx__GraphProto *branch = node->attribute[i]->g;
        for (size_t j = 0; branch && j < branch->n_node; j++) {
            list_needs(b, branch->node[j], needs);
        }
        for (size_t j = 0; branch && j < branch->n_output; j++) {
            add_need(b, needs, branch->output[j]->name);
        }
    }
}

// For each tensor's name, the number of the node that gives it.
static json_t *list_makers(hn_builder *b, const Onnx__GraphProto *graph) {
    json_t *makers = json_object();
    for (size_t i = 0; i < graph->n_node; i++) {
        for (size_t j = 0; j < graph->node[i]->n_output; j++) {
            check_memory(b, json_object_set_new_nocheck(makers, graph->node[i]->output[j],
                                                        json_integer((json_int_t)i)));
        }
    }
    return makers;
}

// Depth first, from the last visit, which stands for the graph's outputs.
static void walk(hn_builder *b, const Onnx__GraphProto *graph, const json_t *makers, visit *visits,
                 hn_onnx_nodes *order) {
    for (visit *at = &visits[graph->n_node]; b->status == HUNCH_OK;) {
        const char *name = json_string_value(json_array_get(at->needs, at->next++));
        if (!name && !at->reader) {
            return;
        }
        if (!name) {
            order->nodes[order->count++] = graph->node[at - visits];
            at->done = true;
            at = at->reader;
            continue;
        }
        const json_t *number = json_object_get(makers, name);
        visit *maker = number ? &visits[json_integer_value(number)] : NULL;
        if (maker && !maker->reader) {
            *maker = (visit){.needs = json_array(), .reader = at};
            list_needs(b, graph->node[maker - visits], maker->needs);
            at = maker;
        } else if (maker && !maker->done) {
            hn_builder_fail(b, HUNCH_ERROR_INVALID, "tensor \"%s\" depends on itself", name);
        }
    }
}

hn_onnx_nodes hn_onnx_order(hn_builder *b, const Onnx__GraphProto *graph, const char *input,
                            const char *const *outputs, size_t output_count) {
    hn_onnx_nodes order = {hn_builder_alloc(b, graph->n_node, sizeof(Onnx__NodeProto *)), 0};
    visit *visits = hn_builder_alloc(b, graph->n_node + 1, sizeof *visits);
    if (!visits) {
        return order;
    }
    json_t *makers = list_makers(b, graph);
    json_object_del(makers, input);
    visits[graph->n_node].needs = json_array();
    for (size_t i = 0; i < output_count; i++) {
        add_need(b, visits[graph->n_node].needs, outputs[i]);
    }
    walk(b, graph, makers, visits, &order);
    for (size_t i = 0; i <= graph->n_node; i++) {
        json_decref(visits[i].needs);
    }
    json_decref(makers);
    return order;
}
