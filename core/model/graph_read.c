// The backbone, from the JSON in a model file.
#include "core/model/format.h"
#include "core/text/text.h"

#define ATTRIBUTE(member, omitted)                                                                 \
    {                                                                                              \
#member, offsetof(hn_attributes, member),                                                  \
            sizeof((hn_attributes *)0)->member / sizeof(size_t), omitted                           \
    }

const hn_field hn_attribute_fields[] = {
    ATTRIBUTE(window, 0),
    ATTRIBUTE(stride, 1),
    ATTRIBUTE(dilation, 1),
    ATTRIBUTE(before, 0),
    ATTRIBUTE(after, 0),
    ATTRIBUTE(order, 0),
    {"axis", offsetof(hn_attributes, axis), 1, 0},
};

static hunch_status read_kind(const char *op, const char *type, hn_node *draft,
                              hunch_error *error) {
    const char *ops[HN_OP_COUNT];
    for (hn_op i = 0; i < HN_OP_COUNT; i++) {
        ops[i] = hn_op_name(i);
    }
    const size_t op_index = hn_names_find(HN_NAMES(ops, HN_OP_COUNT), op, "operator", error);
    const size_t type_index =
        hn_names_find(HN_NAMES(hn_type_names, HN_TYPE_COUNT), type, "type", error);
    if (op_index == HUNCH_NOT_FOUND || type_index == HUNCH_NOT_FOUND) {
        return HUNCH_ERROR_INVALID;
    }
    draft->op = (hn_op)op_index;
    draft->format.type = (hn_type)type_index;
    return HUNCH_OK;
}

static hunch_status read_sizes(const json_t *json, hn_node *draft, hunch_error *error) {
    for (size_t i = 0; i < HN_COUNT(hn_attribute_fields); i++) {
        const hn_field *field = &hn_attribute_fields[i];
        const json_t *array = json_object_get(json, field->name);
        size_t *values = (size_t *)((char *)&draft->attributes + field->offset);
        if (array && hn_json_sizes(array, values, field->count) == SIZE_MAX) {
            return hn_invalid(error, "\"%s\" is out of range", field->name);
        }
    }
    const json_t *shape = json_object_get(json, "shape");
    draft->shape.rank = shape ? hn_json_sizes(shape, draft->shape.dims, HN_MAX_RANK) : 0;
    return draft->shape.rank == SIZE_MAX ? hn_invalid(error, "\"shape\" is out of range")
                                         : HUNCH_OK;
}

// A node can name only earlier ones, so there are no cycles.
static hunch_status read_inputs(const json_t *array, hn_node **earlier, size_t index,
                                hn_arena *arena, hn_node *draft, hunch_error *error) {
    draft->input_count = json_array_size(array);
    HN_TRY(HN_ALLOC(arena, draft->inputs, draft->input_count, error));
    for (size_t i = 0; i < draft->input_count; i++) {
        const json_t *item = json_array_get(array, i);
        if (!json_is_integer(item) || (unsigned long long)json_integer_value(item) >= index) {
            return hn_invalid(error, "input %zu is not an earlier node", i + 1);
        }
        draft->inputs[i] = earlier[json_integer_value(item)];
    }
    return HUNCH_OK;
}

static hunch_status read_node(const hn_container *container, const char *part, json_t *json,
                              size_t index, hn_node **nodes, hn_arena *arena, hunch_error *error) {
    const char *op = NULL;
    const char *name = NULL;
    const char *type = hn_type_names[HN_FP32];
    json_t *inputs = NULL;
    double scale = 0;
    double low = -INFINITY;
    double high = INFINITY;
    double parameter = 0;
    hn_node draft = {0};
    json_error_t problem;
    if (json_unpack_ex(json, &problem, 0, "{s:s, s?s, s?o, s?s, s?F, s?i, s?F, s?F, s?F}", "op",
                       &op, "name", &name, "inputs", &inputs, "type", &type, "scale", &scale,
                       "zero_point", &draft.format.zero_point, "low", &low, "high", &high,
                       "parameter", &parameter) != 0) {
        return hn_invalid(error, "%s", problem.text);
    }
    draft.format.scale = (float)scale;
    draft.clamp = (hn_interval){(float)low, (float)high};
    draft.attributes.parameter = (float)parameter;
    if (name && hn_text_is_plain(name) && !(draft.name = hn_arena_printf(arena, "%s", name))) {
        return hn_out_of_memory(error);
    }
    HN_TRY(read_kind(op, type, &draft, error));
    HN_TRY(read_sizes(json, &draft, error));
    HN_TRY(read_inputs(inputs, nodes, index, arena, &draft, error));
    if (draft.op == HN_OP_CONSTANT) {
        char tensor[32];
        snprintf(tensor, sizeof tensor, "%s.%zu", part, index);
        HN_TRY(hn_container_tensor(container, tensor, &draft, error));
    }
    return hn_node_add(arena, draft, &nodes[index], error);
}

static hunch_status read_output_name(const json_t *json, hn_node *node, hn_arena *arena,
                                     hn_graph *graph, hunch_error *error) {
    const json_t *value = json_object_get(json, "output");
    if (!value) {
        return HUNCH_OK;
    }
    if (!json_is_string(value) || !hn_text_is_plain(json_string_value(value))) {
        return hn_invalid(error, "an output's name must be plain text");
    }
    const char *name = hn_arena_printf(arena, "%s", json_string_value(value));
    return name ? hn_graph_name_output(graph, name, node, error) : hn_out_of_memory(error);
}

hunch_status hn_graph_read(const hn_container *container, const char *part, json_t *nodes,
                           hn_arena *arena, hn_graph *graph, hunch_error *error) {
    const size_t count = json_array_size(nodes);
    if (count == 0 || count > HN_MAX_NODES) {
        return hn_invalid(error, "the graph has %zu nodes; expected 1 to %d", count, HN_MAX_NODES);
    }
    hn_node **read = NULL;
    HN_TRY(HN_ALLOC(arena, read, count, error));
    for (size_t i = 0; i < count; i++) {
        const hunch_status status =
            read_node(container, part, json_array_get(nodes, i), i, read, arena, error);
        if (status != HUNCH_OK) {
            hn_error_prefix(error, "node %zu", i);
            return status;
        }
        HN_TRY(read_output_name(json_array_get(nodes, i), read[i], arena, graph, error));
        if (read[i]->op == HN_OP_INPUT) {
            graph->input = read[i];
        }
    }
    graph->output = read[count - 1];
    return graph->input ? hn_graph_order(arena, graph, error)
                        : hn_invalid(error, "the graph has no input");
}
