// Which of a file's nodes are needed, and which of those cannot be imported.
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "quant/onnx/import.h"

// JSON objects serve as sets and maps of names.
typedef struct selection {
    const char *input;
    json_t *wanted;      // Tensors that the outputs need.
    json_t *computed;    // Tensors that depend on the input's elements.
    json_t *unsupported; // For each operator, the names of its nodes.
    bool out_of_memory;
} selection;

const char *hn_onnx_node_name(const Onnx__NodeProto *node) {
    return node->name && *node->name ? node->name : node->n_output ? node->output[0] : "";
}

static void add_names(selection *s, json_t *set, char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        s->out_of_memory |=
            *names[i] && json_object_set_new_nocheck(set, names[i], json_true()) != 0;
    }
}

static bool has_any(const json_t *set, char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (json_object_get(set, names[i])) {
            return true;
        }
    }
    return false;
}

// The branches of an If read tensors from around it.
static void want_inputs(selection *s, const Onnx__NodeProto *node) {
    add_names(s, s->wanted, node->input, node->n_input);
    for (size_t i = 0; i < node->n_attribute; i++) {
        const Onnx__GraphProto *branch = node->attribute[i]->g;
        for (size_t j = 0; branch && j < branch->n_node; j++) {
            want_inputs(s, branch->node[j]);
        }
    }
    json_object_del(s->wanted, s->input);
}

static void note_unsupported(selection *s, const Onnx__NodeProto *node, const char *remark) {
    char kind[128];
    const bool foreign = node->domain && *node->domain;
    snprintf(kind, sizeof kind, "%s%s%s%s", foreign ? node->domain : "", foreign ? "." : "",
             node->op_type ? node->op_type : "?", remark);
    if (!json_object_get(s->unsupported, kind)) {
        json_object_set_new_nocheck(s->unsupported, kind, json_array());
    }
    s->out_of_memory |= json_array_append_new(json_object_get(s->unsupported, kind),
                                              json_string_nocheck(hn_onnx_node_name(node))) != 0;
}

static void inspect(selection *s, const Onnx__NodeProto *node) {
    const hn_onnx_operator *op = hn_onnx_find_operator(node);
    const bool computed = has_any(s->computed, node->input, node->n_input);
    if (!op) {
        note_unsupported(s, node, "");
    } else if (computed && op->constancy == HN_ONLY_CONSTANTS) {
        note_unsupported(s, node, " of a computed tensor");
    }
    if (computed && (!op || op->constancy == HN_ANY_INPUTS)) {
        add_names(s, s->computed, node->output, node->n_output);
    }
}

// Names each operator with its first node, or without where the message has no room for them all.
static hunch_status report(const selection *s, hunch_error *error) {
    char list[sizeof error->message * 3 / 4];
    size_t used = sizeof list;
    for (int width = 80; used >= sizeof list && width >= 0; width -= 20) {
        const char *kind = NULL;
        const json_t *nodes = NULL;
        used = 0;
        json_object_foreach(s->unsupported, kind, nodes) {
            char others[48] = "";
            if (json_array_size(nodes) > 1) {
                snprintf(others, sizeof others, " and %zu more", json_array_size(nodes) - 1);
            }
            if (used < sizeof list) {
                used += (size_t)snprintf(list + used, sizeof list - used,
                                         width ? "%s%s (node \"%.*s\"%s)" : "%s%s",
                                         used ? ", " : "", kind, width,
                                         json_string_value(json_array_get(nodes, 0)), others);
            }
        }
    }
    return hn_unsupported(error, "unsupported operators: %s", list);
}

// In a file that is cut in two, all that the second part knows of the image must pass the cut.
static hunch_status check_cut(const selection *s, const hn_onnx *onnx, hunch_error *error) {
    const Onnx__ValueInfoProto *image = hn_onnx_input(onnx, NULL);
    return image && json_object_get(s->wanted, image->name)
               ? hn_unsupported(error,
                                "the head reads \"%s\" other than through the concepts in \"%s\"",
                                image->name, s->input)
               : HUNCH_OK;
}

hunch_status hn_onnx_select(const hn_onnx *onnx, const char *input, const char *const *outputs,
                            size_t output_count, bool *needed, hunch_error *error) {
    const Onnx__GraphProto *graph = onnx->graph;
    selection s = {input, json_object(), json_object(), json_object(), false};
    add_names(&s, s.wanted, (char *const *)outputs, output_count);
    json_object_del(s.wanted, input);
    for (size_t i = graph->n_node; i-- > 0;) {
        needed[i] = has_any(s.wanted, graph->node[i]->output, graph->node[i]->n_output);
        if (needed[i]) {
            want_inputs(&s, graph->node[i]);
        }
    }
    add_names(&s, s.computed, (char *const *)&input, 1);
    for (size_t i = 0; i < graph->n_node; i++) {
        if (needed[i]) {
            inspect(&s, graph->node[i]);
        }
    }
    const hunch_status status = s.out_of_memory                   ? hn_out_of_memory(error)
                                : json_object_size(s.unsupported) ? report(&s, error)
                                                                  : check_cut(&s, onnx, error);
    json_decref(s.wanted);
    json_decref(s.computed);
    json_decref(s.unsupported);
    return status;
}
