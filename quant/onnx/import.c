// Importing a file's nodes in order, and keeping track of its tensors by name.
#include <jansson.h>
#include <string.h>

#include "core/text/text.h"
#include "hunch/model.h"
#include "quant/onnx/array.h"
#include "quant/onnx/problems.h"

// A named tensor. An initializer is decoded when it is first used.
typedef struct binding {
    hn_value value;
    const Onnx__TensorProto *initializer;
    bool lost; // It comes from constants, through a node that could not be imported.
} binding;

typedef struct importer {
    hn_importing file;
    json_t *names; // For each name, the address of its binding.
    hn_problems *problems;
    const char *image; // The file's input, if this part may not read it,
    const char *cut;   // since it begins here.
} importer;

static void bind(importer *im, const char *name, binding bound) {
    binding *kept = hn_builder_alloc(&im->file.b, 1, sizeof *kept);
    if (kept && name && *name) {
        *kept = bound;
        if (json_object_set_new_nocheck(im->names, name, json_integer((intptr_t)kept)) != 0) {
            hn_builder_fail(&im->file.b, HUNCH_ERROR_MEMORY, "out of memory");
        }
    }
}

static binding *binding_of(const importer *im, const char *name) {
    return (binding *)(intptr_t)json_integer_value(json_object_get(im->names, name));
}

static hn_value look_up(importer *im, const char *name) {
    binding *bound = binding_of(im, name);
    if (bound && !bound->value.node && bound->initializer) {
        bound->value = hn_onnx_tensor(&im->file, bound->initializer);
    }
    if (bound && bound->value.node) {
        return bound->value;
    }
    if (im->image && strcmp(name, im->image) == 0) {
        hn_builder_fail(&im->file.b, HUNCH_ERROR_UNSUPPORTED,
                        "the head reads \"%s\" other than through the concepts in \"%s\"", name,
                        im->cut);
    }
    if (bound && !bound->lost) {
        hn_builder_fail(&im->file.b, HUNCH_ERROR_UNSUPPORTED,
                        "\"%s\" is a further output of its node, and only the first is supported",
                        name);
    }
    hn_builder_fail(&im->file.b, HUNCH_ERROR_INVALID,
                    "tensor \"%s\" does not follow from the input", name);
    return (hn_value){0};
}

static void import_graph(importer *im, const Onnx__GraphProto *graph, const char *input,
                         const char *const *outputs, size_t count);

static const char **output_names(hn_builder *b, const Onnx__GraphProto *graph) {
    const char **names = hn_builder_alloc(b, graph->n_output, sizeof *names);
    for (size_t i = 0; names && i < graph->n_output; i++) {
        names[i] = graph->output[i]->name ? graph->output[i]->name : "";
    }
    return names;
}

// Exporters write an If where they do not know a shape. Here every shape is known.
static void import_branch(importer *im, const hn_call *call, hn_value *outputs) {
    const bool taken = hn_call_float(call, NULL, 0, 0) != 0;
    const Onnx__AttributeProto *branch =
        hn_onnx_attribute(call->proto, taken ? "then_branch" : "else_branch");
    if (!branch || !branch->g || branch->g->n_output != call->proto->n_output) {
        (void)hn_reject(call, "its branch does not give its outputs");
        return;
    }
    const char **names = output_names(call->b, branch->g);
    import_graph(im, branch->g, "", names, names ? branch->g->n_output : 0);
    for (size_t i = 0; names && i < branch->g->n_output; i++) {
        outputs[i] = look_up(im, names[i]);
    }
}

// An importer that computes in floats would take a quantised tensor's integers for the numbers that
// they stand for, and would round a wide one.
static void check_inputs(const hn_call *call, const hn_onnx_operator *op) {
    for (size_t i = 0; i < call->in_count && op->kind != HN_MOVES; i++) {
        if (hn_value_is_quantised(call->in[i])) {
            (void)hn_refuse(call, "it computes on a quantised tensor that was not dequantised");
        } else if (op->kind == HN_COMPUTES && hn_value_is_wide(call->in[i])) {
            (void)hn_refuse(call, "its integers are too large for it to be exact");
        }
    }
}

static hn_value run_importer(const hn_call *call, const hn_onnx_operator *op) {
    hn_value result = op->import(call);
    if (op->kind == HN_COMPUTES) {
        result.type = call->in[0].type;
        if (hn_value_is_wide(result)) {
            return hn_refuse(call, "its integers are too large for it to be exact");
        }
    }
    return result;
}

static void import_node(importer *im, const hn_onnx_operator *op, const Onnx__NodeProto *node) {
    hn_builder *b = &im->file.b;
    hn_value *inputs = hn_builder_alloc(b, node->n_input, sizeof *inputs);
    hn_value *outputs = hn_builder_alloc(b, node->n_output, sizeof *outputs);
    if (!inputs || !outputs) {
        return;
    }
    const hn_call call = {b, &im->file, node, inputs, node->n_input, outputs + 1, op->variant};
    const char *unknown = hn_onnx_unknown_attribute(op, node);
    if (unknown) {
        (void)hn_refuse(&call, "its attribute \"%s\" is not supported", unknown);
    } else if (node->n_input < op->least_inputs || node->n_input > op->most_inputs) {
        (void)hn_refuse(&call, "it is not supported with %zu inputs", node->n_input);
    }
    for (size_t i = 0; i < node->n_input; i++) {
        if (*node->input[i] || i < op->least_inputs || op->most_inputs == SIZE_MAX) {
            inputs[i] = look_up(im, node->input[i]);
        }
    }
    check_inputs(&call, op);
    if (hn_call_failed(&call)) {
        return;
    }
    if (op->import) {
        outputs[0] = run_importer(&call, op);
    } else {
        import_branch(im, &call, outputs);
    }
    for (size_t i = 0; i < node->n_output; i++) {
        bind(im, node->output[i], (binding){.value = outputs[i]});
    }
}

// The first input that depends on the image, or NULL.
static const binding *computed_input(const importer *im, const Onnx__NodeProto *node) {
    for (size_t i = 0; i < node->n_input; i++) {
        const binding *bound = binding_of(im, node->input[i]);
        if (bound && bound->value.node && !hn_is_constant(bound->value.node)) {
            return bound;
        }
    }
    return NULL;
}

// So that later nodes can be tried, this takes a node that failed for one that changes nothing.
static void pass_over(importer *im, const Onnx__NodeProto *node) {
    const binding *computed = computed_input(im, node);
    binding stand_in = {.lost = true};
    im->file.b.status = HUNCH_OK;
    if (computed) {
        const hn_node draft = {.op = HN_OP_INPUT, .shape = hn_value_shape(computed->value)};
        stand_in = (binding){.value = hn_value_of(hn_emit(&im->file.b, draft))};
    }
    for (size_t i = 0; i < node->n_output; i++) {
        bind(im, node->output[i], stand_in);
    }
}

// After one problem, inputs that do not fit together may be the fault of its stand-in.
static void try_node(importer *im, const Onnx__NodeProto *node) {
    hn_builder *b = &im->file.b;
    const hn_onnx_operator *op = hn_onnx_find_operator(node);
    if (!op || (op->kind == HN_FOLDS && computed_input(im, node))) {
        hn_problems_note(im->problems, node, op ? " of a computed tensor" : "", "");
        pass_over(im, node);
        return;
    }
    import_node(im, op, node);
    if (b->status == HUNCH_ERROR_UNSUPPORTED) {
        hn_problems_note(im->problems, node, "", b->error->message);
        pass_over(im, node);
    } else if (b->status == HUNCH_ERROR_INVALID && im->problems->count) {
        pass_over(im, node);
    } else if (b->status != HUNCH_OK) {
        hn_error_prefix(b->error, "node \"%s\" (%s)", hn_onnx_node_name(node), op->name);
    }
}

// A node's name as it can go into a model file: printable ASCII.
static const char *printable(importer *im, const char *name) {
    char *copy = hn_arena_printf(im->file.b.arena, "%.200s", name);
    for (char *c = copy; c && *c; c++) {
        *c = *c >= ' ' && *c <= '~' ? *c : '?';
    }
    return copy;
}

static void import_graph(importer *im, const Onnx__GraphProto *graph, const char *input,
                         const char *const *outputs, size_t count) {
    hn_builder *b = &im->file.b;
    for (size_t i = 0; i < graph->n_initializer; i++) {
        bind(im, graph->initializer[i]->name, (binding){.initializer = graph->initializer[i]});
    }
    const hn_onnx_nodes order = hn_onnx_order(b, graph, input, outputs, count);
    for (size_t i = 0; i < order.count && b->status == HUNCH_OK; i++) {
        b->name = printable(im, hn_onnx_node_name(order.nodes[i]));
        try_node(im, order.nodes[i]);
    }
}

// One output keeps its shape. Several are laid end to end, as Koh et al.'s code gives its concepts.
static hn_node *join_outputs(importer *im, const char *const *names, size_t count) {
    hn_builder *b = &im->file.b;
    hn_node draft = {.op = HN_OP_CONCAT, .input_count = count, .attributes = {.axis = 1}};
    draft.inputs = hn_builder_alloc(b, count, sizeof(hn_node *));
    for (size_t i = 0; draft.inputs && i < count; i++) {
        const hn_value output = look_up(im, names[i]);
        if (!hn_onnx_is_float(output.type)) {
            hn_builder_fail(b, HUNCH_ERROR_UNSUPPORTED, "output \"%s\" is not of floats", names[i]);
        }
        hn_node *part = hn_value_plain(b, output);
        if (!part || count == 1) {
            return part;
        }
        draft.inputs[i] = hn_emit_reshape(b, part, HN_SHAPE(1, hn_shape_count(part->shape)));
    }
    return hn_emit(b, draft);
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

// The tensors that the part gives: its extras, and then the `count` that make its output.
static hunch_status list_outputs(const hn_onnx *onnx, const hn_onnx_part *part, const char ***names,
                                 size_t *count, hunch_error *error) {
    const size_t extras = part->extra_count;
    HN_TRY(HN_ALLOC(onnx->arena, *names, extras + onnx->graph->n_output + 1, error));
    for (size_t i = 0; i < extras; i++) {
        (*names)[i] = part->extras[i].tensor;
        HN_TRY(check_tensor_name(onnx, (*names)[i], error));
    }
    if (part->to) {
        (*names)[extras + (*count)++] = part->to;
        return check_tensor_name(onnx, part->to, error);
    }
    for (size_t i = 0; i < onnx->graph->n_output; i++) {
        const char *name = onnx->graph->output[i]->name ? onnx->graph->output[i]->name : "";
        bool extra = false;
        for (size_t j = 0; j < extras; j++) {
            extra |= strcmp(name, (*names)[j]) == 0;
        }
        (*names)[extras + *count] = name;
        *count += !extra;
    }
    return HUNCH_OK;
}

static hunch_status import_part(importer *im, hn_onnx_part part, hn_graph *graph) {
    const hn_onnx *onnx = im->file.onnx;
    hn_builder *b = &im->file.b;
    const char **outputs = NULL;
    size_t count = 0;
    HN_TRY(list_outputs(onnx, &part, &outputs, &count, b->error));
    im->problems = hn_builder_alloc(b, 1, sizeof *im->problems);
    *graph = (hn_graph){.input = hn_emit(b, (hn_node){.op = HN_OP_INPUT, .shape = part.shape})};
    const hn_layout layout = part.channels_first ? HN_NHWC : HN_PLAIN;
    bind(im, part.from, (binding){.value = {.node = graph->input, .layout = layout}});
    if (b->status != HUNCH_OK || !im->problems) {
        return b->status;
    }
    import_graph(im, onnx->graph, part.from, outputs, part.extra_count + count);
    HN_TRY(im->problems->count ? hn_problems_report(im->problems, b->error) : HUNCH_OK);
    graph->output = join_outputs(im, outputs + part.extra_count, count);
    HN_TRY(b->status);
    for (size_t i = 0; i < part.extra_count; i++) {
        hn_node *node = join_outputs(im, outputs + i, 1);
        HN_TRY(b->status);
        HN_TRY(hn_graph_name_output(graph, part.extras[i].name, node, b->error));
    }
    return hn_graph_order(onnx->arena, graph, b->error);
}

hunch_status hn_onnx_import(const hn_onnx *onnx, hn_onnx_part part, hn_graph *graph,
                            hunch_error *error) {
    const Onnx__ValueInfoProto *input = hn_onnx_input(onnx, error);
    if (!input) {
        return HUNCH_ERROR_UNSUPPORTED;
    }
    hunch_error why;
    importer im = {.file = {.b = {.arena = onnx->arena, .error = &why}, .onnx = onnx},
                   .names = json_object(),
                   .image = part.from ? input->name : NULL,
                   .cut = part.from};
    part.from = part.from ? part.from : input->name;
    const hunch_status status = import_part(&im, part, graph);
    json_decref(im.names);
    return status == HUNCH_OK ? status : hn_fail(error, status, "%s: %s", onnx->path, why.message);
}
