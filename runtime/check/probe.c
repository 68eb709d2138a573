#include "runtime/check/probe.h"

#include "core/half.h"
#include "core/sizes.h"
#include "core/split_mix.h"
#include "runtime/check/audit.h"
#include "runtime/kernels/kernels.h"

enum {
    MOST_INPUTS = 4,
    SAMPLES = 100,
    SIDE = 3,           // Of any axis but the last,
    CHANNELS = 19,      // and of that.
    WIDE_CHANNELS = 71, // Past the widest vector of bytes.
    MOST_WINDOW = 7,
};

typedef enum grouping {
    UNGROUPED,
    DEPTHWISE,
    GROUPED,
} grouping;

static grouping grouping_of(hn_conv c) {
    return c.groups == 1                                   ? UNGROUPED
           : c.groups == c.inputs && c.groups == c.outputs ? DEPTHWISE
                                                           : GROUPED;
}

// Depthwise layers have a kernel for each size of window. For the others, any window will do.
static size_t window_side(const hn_node *conv, hn_method method, size_t axis) {
    const hn_conv c = hn_conv_of(conv);
    if (grouping_of(c) == DEPTHWISE) {
        return hn_least(conv->inputs[1]->shape.dims[1 + axis], MOST_WINDOW);
    }
    return c.pointwise ? 1 : hn_most(method.taps[axis], 2);
}

hn_kind hn_kind_of(const hn_node *node, hn_method method) {
    hn_kind kind = {{(uintptr_t)method.prepare, method.taps[0] << 8 | method.taps[1], node->op,
                     node->format.type, node->inputs[0]->format.type}};
    size_t *trait = kind.traits + 5;
    if (node->op == HN_OP_CONV) {
        *trait++ = node->inputs[1]->format.type;
        *trait++ = grouping_of(hn_conv_of(node));
        *trait++ = window_side(node, method, 0);
        *trait++ = window_side(node, method, 1);
        *trait++ = hn_shape_rows(node->shape) == 1;
        *trait = grouping_of(hn_conv_of(node)) == DEPTHWISE && node->attributes.stride[1] > 1;
    } else if (hn_op_is_binary(node->op)) {
        *trait++ = hn_shape_channels(node->inputs[0]->shape) == 1;
        *trait = hn_shape_channels(node->inputs[1]->shape) == 1;
    }
    return kind;
}

// A node, and the shapes of its inputs, which become constants.
typedef struct likeness {
    hn_node draft;
    hn_shape shapes[MOST_INPUTS];
} likeness;

// An axis of 1 stays so, and so shapes broadcast as they did.
static hn_shape shrunk(hn_shape shape) {
    for (size_t axis = 0; axis < shape.rank; axis++) {
        shape.dims[axis] = hn_least(shape.dims[axis], axis + 1 < shape.rank ? SIDE : CHANNELS);
    }
    return shape;
}

// An image that gives about five pixels by five, with padding on one side.
static hn_shape slide(hn_attributes *a, const size_t window[2], size_t channels) {
    hn_shape image = HN_SHAPE(1, 0, 0, channels);
    for (size_t i = 0; i < 2; i++) {
        a->stride[i] = hn_least(a->stride[i], hn_least(window[i], 2));
        a->dilation[i] = 1;
        a->before[i + 1] = window[i] / 2;
        a->after[i + 1] = 0;
        image.dims[i + 1] = 4 * a->stride[i] + window[i] - a->before[i + 1];
    }
    return image;
}

// Hunch's kernels get a whole panel of outputs, and a narrower one that is not full.
static void shrink_conv(likeness *l, const hn_node *node, hn_method method) {
    const hn_conv c = hn_conv_of(node);
    const hn_kernels *k = method.kernels;
    const size_t window[] = {window_side(node, method, 0), window_side(node, method, 1)};
    size_t depth = c.pointwise ? 37 : 5;
    size_t groups = 1;
    size_t outputs = k ? (2 * k->panel_vectors - 1) * k->lanes - 5 : CHANNELS;
    if (grouping_of(c) == DEPTHWISE) {
        depth = 1;
        groups = outputs = WIDE_CHANNELS;
    } else if (grouping_of(c) == GROUPED) {
        groups = 2;
        outputs *= groups;
    }
    l->shapes[0] = slide(&l->draft.attributes, window, depth * groups);
    if (c.pointwise && hn_shape_rows(node->shape) == 1) {
        l->shapes[0] = HN_SHAPE(1, depth * groups);
    }
    l->shapes[1] = HN_SHAPE(outputs, window[0], window[1], depth);
    l->shapes[2] = l->shapes[3] = HN_SHAPE(outputs);
}

static hn_format format_for(hn_type type) {
    return type == HN_INT8 ? (hn_format){type, 1.0F / 48, -9} : (hn_format){.type = type};
}

static likeness likeness_of(const hn_node *node, hn_method method) {
    likeness l = {.draft = *node};
    hn_attributes *a = &l.draft.attributes;
    l.draft.input_count = hn_least(node->input_count, MOST_INPUTS);
    l.draft.format = format_for(node->format.type);
    l.draft.clamp = hn_node_is_clamped(node) ? (hn_interval){-1.5F, 2} : HN_UNBOUNDED;
    a->parameter = 0.25F;
    for (size_t i = 0; i < l.draft.input_count; i++) {
        l.shapes[i] = shrunk(node->inputs[i]->shape);
    }
    for (size_t axis = 0; axis < HN_MAX_RANK; axis++) {
        a->before[axis] = hn_least(a->before[axis], 1);
        a->after[axis] = hn_least(a->after[axis], 1);
    }
    if (node->op == HN_OP_CONV) {
        shrink_conv(&l, node, method);
    } else if (node->op == HN_OP_MAX_POOL) {
        a->window[0] = a->window[1] = SIDE;
        l.shapes[0] = slide(a, a->window, WIDE_CHANNELS);
    } else if (node->op == HN_OP_MATMUL) {
        l.shapes[0] = HN_SHAPE(2, 7, 9);
        l.shapes[1] = HN_SHAPE(2, 9, CHANNELS);
    } else if (node->op == HN_OP_ATTENTION) {
        l.shapes[0] = HN_SHAPE(CHANNELS - 2, 3, 2, 11);
    }
    return l;
}

// Results spread over about -2 to 2, which the int8 format holds.
static hn_interval range_for(const likeness *l, size_t input) {
    if (l->draft.op == HN_OP_CONV && input == 3) {
        const float scale = 1 / (64 * sqrtf((float)hn_shape_span(l->shapes[1], 1, 4)));
        return (hn_interval){scale / 2, scale};
    }
    const hn_op op = l->draft.op;
    const bool positive =
        op == HN_OP_SQRT || op == HN_OP_LOG || op == HN_OP_POWER || op == HN_OP_DIVIDE;
    return positive ? (hn_interval){0.5F, 2} : (hn_interval){-1.5F, 1.5F};
}

static hunch_status add_constant(hn_arena *arena, const likeness *l, size_t input, hn_type type,
                                 hn_node **node, hunch_error *error) {
    const hn_interval range = range_for(l, input);
    const size_t count = hn_shape_count(l->shapes[input]);
    void *data = hn_arena_alloc(arena, count, hn_type_size(type));
    if (!data) {
        return hn_out_of_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        const float share = (float)hn_uniform(input, i);
        const float x = range.low + share * (range.high - range.low);
        if (type == HN_INT8) {
            ((int8_t *)data)[i] = (int8_t)((int)(share * 2 * INT8_MAX) - INT8_MAX);
        } else if (type == HN_FP16) {
            ((uint16_t *)data)[i] = hn_half_from_float(x);
        } else {
            ((float *)data)[i] = x;
        }
    }
    const hn_node draft = {
        .op = HN_OP_CONSTANT, .format = format_for(type), .shape = l->shapes[input], .data = data};
    return hn_node_add(arena, draft, node, error);
}

// The graph has an input, as every graph must, but nothing reads it.
static hunch_status try_likeness(const hn_node *node, hn_method method, bool fp16, hn_arena *arena,
                                 hunch_error *error) {
    likeness l = likeness_of(node, method);
    hn_node *nodes[MOST_INPUTS + 2] = {0};
    hn_method methods[MOST_INPUTS + 2] = {0};
    hn_graph graph = {.nodes = nodes, .count = l.draft.input_count + 2};
    HN_TRY(hn_node_add(arena, (hn_node){.op = HN_OP_INPUT}, &graph.input, error));
    l.draft.inputs = nodes + 1;
    for (size_t i = 0; i < l.draft.input_count; i++) {
        HN_TRY(add_constant(arena, &l, i, node->inputs[i]->format.type, &l.draft.inputs[i], error));
    }
    HN_TRY(hn_node_add(arena, l.draft, &graph.output, error));
    nodes[0] = graph.input;
    nodes[graph.count - 1] = graph.output;
    methods[graph.count - 1] = method;
    for (size_t i = 0; i < graph.count; i++) {
        nodes[i]->index = i;
    }
    hn_program *program = NULL;
    const hn_program_options options = {.fp16 = fp16, .poison = true};
    HN_TRY(hn_program_assemble(&graph, options, methods, &program, error));
    const hunch_status status = hn_audit(&graph, program, SAMPLES, error);
    hn_program_free(program);
    return status;
}

hunch_status hn_probe(const hn_node *node, hn_method method, bool fp16, hunch_error *error) {
    hn_arena arena = {0};
    const hunch_status status = try_likeness(node, method, fp16, &arena, error);
    hn_arena_free(&arena);
    return status;
}
