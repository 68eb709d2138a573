// The backbone: a graph in which each node is one operator and the tensor that it gives.
//
// Shapes are static. Every node is made by hn_node_add, which works out its shape and checks it, so
// a graph obeys the same rules whether it came from a file or from the converter.
#ifndef HUNCH_CORE_GRAPH_GRAPH_H
#define HUNCH_CORE_GRAPH_GRAPH_H

#include <math.h>

#include "core/arena.h"
#include "core/graph/shape.h"

#define HN_MAX_NODES 50000
#define HN_MAX_NAMED_OUTPUTS 8

typedef enum hn_op {
    HN_OP_INPUT,
    HN_OP_CONSTANT,
    HN_OP_CONVERT, // To another type, or to int8 with another scale.

    // x, weights [outputs][height][width][inputs of a group], bias, and for int8 weights a scale an
    // output. With a 1x1 kernel and no stride or padding it is "pointwise" and takes any rank, so
    // it also serves as a dense layer and as a scale and shift for each channel. With fp32 x and
    // int8 weights, x is quantised as it arrives ("dynamic int8").
    HN_OP_CONV,
    HN_OP_MAX_POOL,
    HN_OP_MEAN,       // Over `axis`, which stays with a length of 1. Always gives fp32.
    HN_OP_LAYER_NORM, // x, gain, bias. Over the last axis.
    HN_OP_SOFTMAX,    // Over the last axis.
    HN_OP_MATMUL,     // Over the last two axes. The others broadcast.
    // softmax(parameter * Q K') V for each head: [tokens][Q, K, V][heads][depth] becomes
    // [tokens][heads][depth].
    HN_OP_ATTENTION,
    HN_OP_SCALED_SILU, // x, gain, bias, factor: factor * f(gain * x + bias), by channel.
    HN_OP_SCALED_HARDSWISH,

    HN_OP_ADD, // These six broadcast.
    HN_OP_SUBTRACT,
    HN_OP_MULTIPLY,
    HN_OP_DIVIDE,
    HN_OP_MINIMUM,
    HN_OP_MAXIMUM,

    HN_OP_CLAMP, // From here to HN_OP_SQRT, a function of each element: see hn_unary.
    HN_OP_LEAKY_RELU,
    HN_OP_SIGMOID,
    HN_OP_TANH,
    HN_OP_GELU,
    HN_OP_SILU,
    HN_OP_HARDSWISH,
    HN_OP_MISH,
    HN_OP_ELU,
    HN_OP_SOFTPLUS,
    HN_OP_ERF,
    HN_OP_LOG,
    HN_OP_POWER,
    HN_OP_EXP,
    HN_OP_ABS,
    HN_OP_SQRT,

    HN_OP_RESHAPE, // From here on, they only move elements.
    HN_OP_TRANSPOSE,
    HN_OP_SLICE,
    HN_OP_PAD, // With zeros.
    HN_OP_CONCAT,
    HN_OP_COUNT,
} hn_op;

// How a tensor's elements are stored. An int8 q stands for (q - zero_point) * scale.
typedef struct hn_format {
    hn_type type;
    float scale;
    int zero_point;
} hn_format;

typedef struct hn_interval {
    float low, high;
} hn_interval;

#define HN_UNBOUNDED ((hn_interval){-INFINITY, INFINITY})

typedef struct hn_attributes {
    size_t window[2];                               // max_pool: height and width.
    size_t stride[2], dilation[2];                  // conv, max_pool. 0 is taken as 1.
    size_t before[HN_MAX_RANK], after[HN_MAX_RANK]; // For each axis: padding, or what slice cuts.
    size_t order[HN_MAX_RANK];                      // transpose: where each output axis was.
    size_t axis;                                    // mean, concat.
    float parameter;                                // A slope, a scale, an epsilon or an exponent.
} hn_attributes;

typedef struct hn_node {
    const char *name; // For messages. Never NULL once added.
    struct hn_node **inputs;
    size_t input_count;
    hn_attributes attributes;
    hn_op op;
    hn_interval clamp; // Applied to the result. A zeroed one is taken as HN_UNBOUNDED.
    hn_format format;  // Of the result.
    hn_shape shape;    // Given for input, constant and reshape, and worked out for the others.
    const void *data;  // A constant's elements, with HN_SLACK readable bytes after them.
    size_t index;      // Its place in the graph, and
    size_t uses;       // how many inputs and names refer to it. Both are set by hn_graph_order.
} hn_node;

// For the initialiser of a node.
#define HN_INPUTS(...)                                                                             \
    .inputs = (hn_node *[]){__VA_ARGS__},                                                          \
    .input_count = sizeof((hn_node *[]){__VA_ARGS__}) / sizeof(hn_node *)

typedef struct hn_named_output {
    const char *name;
    hn_node *node;
} hn_named_output;

typedef struct hn_graph {
    hn_node *input, *output;                     // Both fp32.
    hn_named_output named[HN_MAX_NAMED_OUTPUTS]; // More fp32 outputs. None depends on `output`.
    size_t named_count;
    hn_node **nodes; // Those that the outputs need, each after its inputs. `output` is last.
    size_t count;
} hn_graph;

const char *hn_op_name(hn_op op);

// Whether an operator can take its first input in this type.
bool hn_op_takes(hn_op op, hn_type type);

static inline bool hn_op_is_binary(hn_op op) {
    return op >= HN_OP_ADD && op <= HN_OP_MAXIMUM;
}

static inline bool hn_op_is_arithmetic(hn_op op) {
    return op >= HN_OP_ADD && op <= HN_OP_DIVIDE;
}

static inline bool hn_op_is_unary(hn_op op) {
    return op >= HN_OP_CLAMP && op <= HN_OP_SQRT;
}

static inline bool hn_op_is_scaled_activation(hn_op op) {
    return op == HN_OP_SCALED_SILU || op == HN_OP_SCALED_HARDSWISH;
}

// Whether each element of the result is one of an input's, so that they share a format.
static inline bool hn_op_keeps_format(hn_op op) {
    return op >= HN_OP_RESHAPE || op == HN_OP_MAX_POOL;
}

// Whether an operator can clamp its result.
static inline bool hn_op_clamps(hn_op op) {
    return op == HN_OP_CONV || op == HN_OP_CLAMP || hn_op_is_binary(op);
}

// Checks `draft` against its inputs and copies it, with its list of inputs, into the arena.
hunch_status hn_node_add(hn_arena *arena, hn_node draft, hn_node **node, hunch_error *error);

// Adds to the graph's outputs. The name is not copied.
hunch_status hn_graph_name_output(hn_graph *graph, const char *name, hn_node *node,
                                  hunch_error *error);

// NULL if no output has this name.
const hn_node *hn_graph_named_output(const hn_graph *graph, const char *name);

// Lists the nodes that the outputs need, and checks the graph as a whole.
hunch_status hn_graph_order(hn_arena *arena, hn_graph *graph, hunch_error *error);

// How many of a node's inputs are data, rather than its weights.
static inline size_t hn_node_data_inputs(const hn_node *node) {
    const bool weighted = node->op == HN_OP_CONV || node->op == HN_OP_LAYER_NORM ||
                          hn_op_is_scaled_activation(node->op);
    return weighted ? 1 : node->input_count;
}

static inline bool hn_node_is_clamped(const hn_node *node) {
    return isfinite(node->clamp.low) || isfinite(node->clamp.high);
}

static inline bool hn_format_equal(hn_format a, hn_format b) {
    return a.type == b.type &&
           (a.type != HN_INT8 || (a.scale == b.scale && a.zero_point == b.zero_point));
}

// The nearest int8 to a value. Saturates.
static inline int8_t hn_quantise(float value, hn_format format) {
    const float steps = value / format.scale + (float)format.zero_point;
    return (int8_t)lrintf(steps > INT8_MAX ? INT8_MAX : steps > INT8_MIN ? steps : INT8_MIN);
}

// The value of a unary node for one element.
float hn_unary(const hn_node *node, float x);

bool hn_constant_is_finite(const hn_node *constant);

// The operator's name. Convolutions are told apart by their window and their groups, because each
// kind has a speed of its own.
typedef struct hn_kind_text {
    char text[48];
} hn_kind_text;

hn_kind_text hn_node_kind(const hn_node *node);

// Multiply-accumulates in one run.
double hn_node_macs(const hn_node *node);

// The sizes of a conv node, by name.
typedef struct hn_conv {
    size_t inputs, outputs, groups; // Channels are counted over all groups.
    size_t kernel_height, kernel_width;
    size_t taps; // Weights for each output channel.
    bool pointwise;
} hn_conv;

hn_conv hn_conv_of(const hn_node *node);

#endif
