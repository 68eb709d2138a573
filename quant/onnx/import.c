// Importing a file's nodes in order, and keeping track of its tensors by name.
#include "quant/onnx/import.h"

#include <jansson.h>
#include <string.h>

#include "core/text.h"
#include "hunch/model.h"

// A named tensor. An initializer is decoded when it is first used.
typedef struct binding {
    hn_value value;
    const Onnx__TensorProto *initializer;
} binding;

typedef struct importer {
    hn_builder b;
    const hn_onnx *onnx;
    json_t *names; // For each name, the address of its binding.
} importer;

static void bind(importer *im, const char *name, binding bound) {
    binding *kept = hn_builder_alloc(&im->b, 1, sizeof *kept);
    if (kept && name && *name) {
        *kept = bound;
        if (json_object_set_new_nocheck(im->names, name, json_integer((intptr_t)kept)) != 0) {
            hn_builder_fail(&im->b, HUNCH_ERROR_MEMORY, "out of memory");
        }
    }
}

static hn_value look_up(importer *im, const char *name) {
    binding *bound = (binding *)(intptr_t)json_integer_value(json_object_get(im->names, name));
    if (bound && !bound->value.node && bound->initializer) {
        bound->value = hn_onnx_tensor(&im->b, im->onnx, bound->initializer);
    }
    if (!bound || !bound->value.node) {
        hn_builder_fail(&im->b, HUNCH_ERROR_INVALID,
                        "tensor \"%s\" does not follow from the input by supported operators",
                        name);
        return (hn_value){0};
    }
    return bound->value;
}

static void import_nodes(importer *im, const Onnx__GraphProto *graph, const bool *needed);

// Exporters write an If where they do not know a shape. Here every shape is known.
static void import_branch(importer *im, const hn_call *call, hn_value *outputs) {
    const bool taken = hn_call_float(call, NULL, 0, 0) != 0;
    const Onnx__AttributeProto *branch =
        hn_onnx_attribute(call->proto, taken ? "then_branch" : "else_branch");
    if (!branch || !branch->g || branch->g->n_output != call->proto->n_output) {
        (void)hn_refuse(call, "its branch does not give its outputs");
        return;
    }
    import_nodes(im, branch->g, NULL);
    for (size_t i = 0; i < branch->g->n_output; i++) {
        outputs[i] = look_up(im, branch->g->output[i]->name ? branch->g->output[i]->name : "");
    }
}

static void import_node(importer *im, const Onnx__NodeProto *node) {
    const hn_onnx_operator *op = hn_onnx_find_operator(node);
    hn_value *inputs = hn_builder_alloc(&im->b, node->n_input, sizeof *inputs);
    hn_value *outputs = hn_builder_alloc(&im->b, node->n_output, sizeof *outputs);
    if (!inputs || !outputs) {
        return;
    }
    if (!op || node->n_input < op->least_inputs || node->n_output == 0) {
        hn_builder_fail(&im->b, HUNCH_ERROR_UNSUPPORTED, "it is not supported, or lacks an input");
        return;
    }
    for (size_t i = 0; i < node->n_input; i++) {
        if (*node->input[i] || i < op->least_inputs) {
            inputs[i] = look_up(im, node->input[i]);
        }
    }
    const hn_call call = {&im->b, im->onnx, node, inputs, node->n_input, outputs + 1, op->variant};
    if (hn_call_failed(&call)) {
        return;
    }
    if (op->import) {
        outputs[0] = op->import(&call);
    } else {
        import_branch(im, &call, outputs);
    }
    for (size_t i = 0; i < node->n_output; i++) {
        bind(im, node->output[i], (binding){.value = outputs[i]});
    }
}

// A node's name as it can go into a model file: printable ASCII.
static const char *printable(importer *im, const char *name) {
    char *copy = hn_arena_printf(im->b.arena, "%.200s", name);
    for (char *c = copy; c && *c; c++) {
        *c = *c >= ' ' && *c <= '~' ? *c : '?';
    }
    return copy;
}

static void import_nodes(importer *im, const Onnx__GraphProto *graph, const bool *needed) {
    for (size_t i = 0; i < graph->n_initializer; i++) {
        bind(im, graph->initializer[i]->name, (binding){.initializer = graph->initializer[i]});
    }
    for (size_t i = 0; i < graph->n_node && im->b.status == HUNCH_OK; i++) {
        const Onnx__NodeProto *node = graph->node[i];
        if (needed && !needed[i]) {
            continue;
        }
        im->b.name = printable(im, hn_onnx_node_name(node));
        import_node(im, node);
        if (im->b.status != HUNCH_OK) {
            hn_error_prefix(im->b.error, "node \"%s\" (%s)", hn_onnx_node_name(node),
                            node->op_type ? node->op_type : "?");
        }
    }
}

// One output keeps its shape. Several are laid end to end, as Koh et al.'s code gives its concepts.
static hn_node *join_outputs(importer *im, const char *const *names, size_t count) {
    hn_node draft = {.op = HN_OP_CONCAT, .input_count = count, .attributes = {.axis = 1}};
    draft.inputs = hn_builder_alloc(&im->b, count, sizeof(hn_node *));
    for (size_t i = 0; draft.inputs && i < count; i++) {
        hn_node *part = hn_value_plain(&im->b, look_up(im, names[i]));
        if (!part || count == 1) {
            return part;
        }
        draft.inputs[i] = hn_emit_reshape(&im->b, part, HN_SHAPE(1, hn_shape_count(part->shape)));
    }
    return hn_emit(&im->b, draft);
}

// Fails, with the nearest name, unless some node gives this tensor.
static hunch_status check_tensor_name(const hn_onnx *onnx, const char *name, hunch_error *error) {
    const char **names = NULL;
    size_t count = 0;
    HN_TRY(HN_ALLOC(onnx->arena, names, onnx->graph->n_node, error));
    for (size_t i = 0; i < onnx->graph->n_node; i++) {
        const Onnx__NodeProto *node = onnx->graph->node[i];
        for (size_t j = 0; j < node->n_output; j++) {
            if (strcmp(node->output[j], name) == 0) {
                return HUNCH_OK;
            }
        }
        names[count++] = node->n_output ? node->output[0] : "";
    }
    const size_t match = hn_names_find(HN_NAMES(names, count), name, "tensor", error);
    return match == HUNCH_NOT_FOUND
               ? HUNCH_ERROR_INVALID
               : hn_invalid(error, "unknown tensor \"%s\"; did you mean \"%s\"?", name,
                            names[match]);
}

static hunch_status import_part(importer *im, hn_onnx_part part, hn_graph *graph) {
    const hn_onnx *onnx = im->onnx;
    hunch_error *error = im->b.error;
    const size_t count = part.to ? 1 : onnx->graph->n_output;
    const char **outputs = NULL;
    bool *needed = NULL;
    HN_TRY(part.to ? check_tensor_name(onnx, part.to, error) : HUNCH_OK);
    HN_TRY(HN_ALLOC(onnx->arena, outputs, count, error));
    HN_TRY(HN_ALLOC(onnx->arena, needed, onnx->graph->n_node, error));
    for (size_t i = 0; i < count; i++) {
        const char *name = part.to ? part.to : onnx->graph->output[i]->name;
        outputs[i] = name ? name : "";
    }
    HN_TRY(hn_onnx_select(onnx, part.from, outputs, count, needed, error));

    *graph =
        (hn_graph){.input = hn_emit(&im->b, (hn_node){.op = HN_OP_INPUT, .shape = part.shape})};
    const hn_layout layout = part.channels_first ? HN_NHWC : HN_PLAIN;
    bind(im, part.from, (binding){.value = {.node = graph->input, .layout = layout}});
    import_nodes(im, onnx->graph, needed);
    graph->output = join_outputs(im, outputs, count);
    HN_TRY(im->b.status);
    return hn_graph_order(onnx->arena, graph, error);
}

hunch_status hn_onnx_import(const hn_onnx *onnx, hn_onnx_part part, hn_graph *graph,
                            hunch_error *error) {
    if (!part.from) {
        const Onnx__ValueInfoProto *input = hn_onnx_input(onnx, error);
        if (!input) {
            return HUNCH_ERROR_UNSUPPORTED;
        }
        part.from = input->name;
    }
    importer im = {
        .b = {.arena = onnx->arena, .error = error}, .onnx = onnx, .names = json_object()};
    const hunch_status status = import_part(&im, part, graph);
    json_decref(im.names);
    return hn_within(onnx->path, status, error);
}
