// Parsing an ONNX file, and what it says of itself.
#include <string.h>

#include "core/file.h"
#include "quant/onnx/import.h"

enum {
    OLDEST_OPSET = 7, // Broadcasting had other rules before this.
    MOST_STACK = 128 << 10,
};

typedef struct parser {
    hn_arena *arena;
    uintptr_t stack_top;
    bool exhausted;
} parser;

// protobuf-c recurses without limit on nested messages, but it allocates at every level.
static void *allocate(void *context, size_t size) {
    parser *p = context;
    const bool too_deep = p->stack_top - (uintptr_t)__builtin_frame_address(0) > MOST_STACK;
    void *memory = too_deep ? NULL : hn_arena_alloc(p->arena, size, 1);
    p->exhausted |= !too_deep && !memory;
    return memory;
}

static void keep(void *context, void *memory) {
    (void)context;
    (void)memory;
}

static int64_t opset_of(const Onnx__ModelProto *model) {
    for (size_t i = 0; i < model->n_opset_import; i++) {
        const char *domain = model->opset_import[i]->domain;
        if (!domain || !*domain || strcmp(domain, "ai.onnx") == 0) {
            return model->opset_import[i]->version;
        }
    }
    return 0;
}

hunch_status hn_onnx_read(hn_arena *arena, const char *path, hn_onnx **onnx, hunch_error *error) {
    hn_mapping file = {0};
    HN_TRY(hn_file_map(path, 2047 * HN_MIB, &file, error));
    parser p = {.arena = arena, .stack_top = (uintptr_t)__builtin_frame_address(0)};
    ProtobufCAllocator allocator = {allocate, keep, &p};
    const Onnx__ModelProto *model = onnx__model_proto__unpack(&allocator, file.size, file.data);
    const bool zip = file.size > 2 && memcmp(file.data, "PK", 2) == 0;
    hn_file_unmap(&file);
    if (p.exhausted) {
        return hn_within(path, hn_out_of_memory(error), error);
    }
    if (!model || !model->graph) {
        return hn_invalid(error, "%s: %s", path,
                          zip ? "a PyTorch checkpoint or other archive; export it to ONNX first"
                              : "not an ONNX model, or damaged or cut short");
    }
    if (opset_of(model) < OLDEST_OPSET) {
        return hn_unsupported(error, "%s: opset %lld is too old; export with opset 11 or later",
                              path, (long long)opset_of(model));
    }
    if (model->graph->n_node > HN_MAX_NODES) {
        return hn_fail(error, HUNCH_ERROR_LIMIT, "%s: %zu nodes, past the limit of %d", path,
                       model->graph->n_node, HN_MAX_NODES);
    }
    HN_TRY(HN_ALLOC(arena, *onnx, 1, error));
    **onnx =
        (hn_onnx){.path = path, .graph = model->graph, .opset = opset_of(model), .arena = arena};
    return HUNCH_OK;
}

static bool is_initializer(const Onnx__GraphProto *graph, const char *name) {
    for (size_t i = 0; i < graph->n_initializer; i++) {
        if (graph->initializer[i]->name && strcmp(graph->initializer[i]->name, name) == 0) {
            return true;
        }
    }
    return false;
}

// Older exporters list the weights among the inputs.
const Onnx__ValueInfoProto *hn_onnx_input(const hn_onnx *onnx, hunch_error *error) {
    const Onnx__ValueInfoProto *found = NULL;
    for (size_t i = 0; i < onnx->graph->n_input && i < HN_MAX_NODES; i++) {
        const Onnx__ValueInfoProto *input = onnx->graph->input[i];
        if (!input->name || is_initializer(onnx->graph, input->name)) {
            continue;
        }
        if (found) {
            hn_error_set(error, HUNCH_ERROR_UNSUPPORTED,
                         "%s: it takes both \"%s\" and \"%s\"; expected one input", onnx->path,
                         found->name, input->name);
            return NULL;
        }
        found = input;
    }
    if (!found) {
        hn_error_set(error, HUNCH_ERROR_UNSUPPORTED, "%s: it takes no input", onnx->path);
    }
    return found;
}

hunch_status hn_onnx_input_shape(const hn_onnx *onnx, size_t rank, hn_shape *shape,
                                 hunch_error *error) {
    const Onnx__ValueInfoProto *input = hn_onnx_input(onnx, error);
    if (!input) {
        return HUNCH_ERROR_UNSUPPORTED;
    }
    const Onnx__TypeProto *type = input->type;
    if (!type || type->value_case != ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE ||
        (type->tensor_type->shape && type->tensor_type->shape->n_dim > HN_MAX_RANK)) {
        return hn_unsupported(error, "%s: input \"%s\" has no usable shape", onnx->path,
                              input->name);
    }
    const int32_t element = type->tensor_type->elem_type;
    if (element != ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT &&
        element != ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT16 &&
        element != ONNX__TENSOR_PROTO__DATA_TYPE__DOUBLE) {
        return hn_unsupported(error, "%s: input \"%s\" is not of floats", onnx->path, input->name);
    }
    *shape = (hn_shape){.rank = type->tensor_type->shape ? type->tensor_type->shape->n_dim : rank};
    for (size_t axis = 0; type->tensor_type->shape && axis < shape->rank; axis++) {
        const Onnx__TensorShapeProto__Dimension *dim = type->tensor_type->shape->dim[axis];
        const bool fixed = dim->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE;
        shape->dims[axis] = fixed && dim->dim_value > 0 ? (size_t)dim->dim_value : 0;
    }
    if (shape->rank > 1 && shape->dims[0] > 1) {
        return hn_unsupported(
            error, "%s: its batch is fixed at %zu; export with a batch of 1 or a dynamic one",
            onnx->path, shape->dims[0]);
    }
    shape->dims[0] = shape->rank > 1 ? 1 : shape->dims[0];
    return HUNCH_OK;
}
