// What the importers of ONNX operators share. An operator is one function and one row in table.c.
#ifndef HUNCH_QUANT_ONNX_IMPORT_H
#define HUNCH_QUANT_ONNX_IMPORT_H

#include "onnx.pb-c.h"
#include "quant/builder.h"
#include "quant/onnx/onnx.h"

struct hn_onnx {
    const char *path;
    const Onnx__GraphProto *graph;
    int64_t opset;
    hn_arena *arena;
};

#define HN_TYPE(name) ONNX__TENSOR_PROTO__DATA_TYPE__##name

// Where each axis of an ONNX tensor is in the node that holds it.
typedef struct hn_layout {
    size_t at[HN_MAX_RANK];
} hn_layout;

#define HN_PLAIN ((hn_layout){{0, 1, 2, 3, 4, 5}})
#define HN_NHWC ((hn_layout){{0, 3, 1, 2, 4, 5}})

// An ONNX tensor. A Transpose only changes its layout, and elements move when an operator needs
// them to, so an image goes through a network as NHWC without being turned.
typedef struct hn_value {
    hn_node *node; // NULL after a failure, or for an optional input that is left out.
    hn_layout layout;
    // ONNX's, or 0 for floats. A computed tensor of integers is a quantised one, and `node` holds
    // what it stands for. array.h says how a constant holds integers.
    int32_t type;
} hn_value;

// What lasts from one node of a file to the next.
typedef struct hn_importing {
    hn_builder b;
    const hn_onnx *onnx;
    long double *wide; // Integers that a float cannot hold.
    size_t wide_count;
    bool masks_a_row; // Whether some mask leaves a softmax nothing to choose from.
} hn_importing;

// One ONNX node, as it is imported. Its required inputs are there.
typedef struct hn_call {
    hn_builder *b;
    hn_importing *file;
    const Onnx__NodeProto *proto;
    const hn_value *in;
    size_t in_count;
    hn_value *more; // For the outputs after the first.
    int variant;    // From its row in the table, for importers that serve several operators.
} hn_call;

// Gives the first output.
typedef hn_value hn_importer(const hn_call *call);

typedef enum hn_onnx_kind {
    HN_COMPUTES, // In floats.
    HN_EXACT,    // The same, but exactly on constant integers.
    HN_MOVES,    // It does nothing to the elements, so they may be wide integers, or quantised.
    HN_FOLDS,    // It takes only constants, and is exact.
} hn_onnx_kind;

typedef struct hn_onnx_operator {
    const char *name;
    hn_importer *import;
    size_t least_inputs, most_inputs;
    const char *attributes; // Those that it obeys or that have no effect, with spaces between.
    hn_onnx_kind kind;
    int variant;
} hn_onnx_operator;

// NULL if the operator is not supported.
const hn_onnx_operator *hn_onnx_find_operator(const Onnx__NodeProto *node);

// The first attribute that the operator's importer does not know, or NULL.
const char *hn_onnx_unknown_attribute(const hn_onnx_operator *op, const Onnx__NodeProto *node);

typedef struct hn_onnx_nodes {
    const Onnx__NodeProto **nodes;
    size_t count;
} hn_onnx_nodes;

// The nodes that `outputs` need, each after those that it reads, and none from before `input`.
hn_onnx_nodes hn_onnx_order(hn_builder *b, const Onnx__GraphProto *graph, const char *input,
                            const char *const *outputs, size_t output_count);

const char *hn_onnx_node_name(const Onnx__NodeProto *node);
const Onnx__ValueInfoProto *hn_onnx_input(const hn_onnx *onnx, hunch_error *error);
hn_value hn_onnx_tensor(hn_importing *file, const Onnx__TensorProto *tensor);

// 0 for a type that is not supported.
size_t hn_onnx_type_size(int64_t type);

static inline bool hn_onnx_is_float(int64_t type) {
    return type == 0 || type == HN_TYPE(FLOAT) || type == HN_TYPE(DOUBLE) ||
           type == HN_TYPE(FLOAT16) || type == HN_TYPE(BFLOAT16);
}

static inline bool hn_value_is_quantised(hn_value value) {
    return value.node && !hn_is_constant(value.node) && !hn_onnx_is_float(value.type);
}

// Without the axes that have a bit set.
hn_shape hn_shape_without(hn_shape shape, unsigned axes);

// A bit for each axis from `first` on.
static inline unsigned hn_axes_from(size_t first, size_t rank) {
    return ((1U << rank) - 1) >> first << first;
}

// Values. Each of these passes a failed value on.

static inline hn_value hn_value_of(hn_node *node) {
    return (hn_value){.node = node, .layout = HN_PLAIN};
}

// The same layout and type, in another node.
static inline hn_value hn_value_like(hn_value value, hn_node *node) {
    value.node = node;
    return value;
}

hn_shape hn_value_shape(hn_value value);
hn_value hn_value_arrange(hn_builder *b, hn_value value, hn_layout layout);
hn_node *hn_value_plain(hn_builder *b, hn_value value);
hn_value hn_value_reshape(hn_builder *b, hn_value value, hn_shape shape);
hn_value hn_value_swap(hn_value value, size_t axis, size_t other);

// Arranges the value so that `axis` is the last of its node.
hn_value hn_value_with_last(hn_builder *b, hn_value value, size_t axis);

// These broadcast.
hn_value hn_value_binary(hn_builder *b, hn_op op, hn_value left, hn_value right);
hn_value hn_value_with_scalar(hn_builder *b, hn_op op, hn_value left, float right);

hn_value hn_value_unary(hn_builder *b, hn_op op, hn_value x, float parameter);
hn_value hn_value_clamp(hn_builder *b, hn_value x, float low, float high);

// A vector shaped to broadcast along `axis` of a tensor of `rank` axes.
hn_value hn_value_along(hn_builder *b, hn_value vector, size_t axis, size_t rank);

// Arguments. After a failure they give values that are safe to go on with.

// These record a failure, and give a failed value: that the inputs do not fit together,
#define hn_reject(call, ...)                                                                       \
    (hn_builder_fail((call)->b, HUNCH_ERROR_INVALID, __VA_ARGS__), (hn_value){0})

// and that this use of the operator is not supported.
#define hn_refuse(call, ...)                                                                       \
    (hn_builder_fail((call)->b, HUNCH_ERROR_UNSUPPORTED, __VA_ARGS__), (hn_value){0})

static inline bool hn_call_failed(const hn_call *call) {
    return call->b->status != HUNCH_OK;
}

static inline hn_value hn_call_input(const hn_call *call, size_t index) {
    return index < call->in_count ? call->in[index] : (hn_value){0};
}

typedef struct hn_ints {
    const int64_t *values; // NULL if the argument is left out.
    size_t count;
} hn_ints;

#define HN_NO_INPUT SIZE_MAX

const Onnx__AttributeProto *hn_onnx_attribute(const Onnx__NodeProto *node, const char *name);
int64_t hn_call_int(const hn_call *call, const char *name, int64_t fallback);

// Which of these texts an attribute is. The first is its default, and any other is refused.
#define hn_call_choice(call, name, ...)                                                            \
    hn_call_choose(call, name, (const char *const[]){__VA_ARGS__, NULL})
size_t hn_call_choose(const hn_call *call, const char *name, const char *const *texts);

// Newer opsets take as a constant input what older ones took as an attribute. These read either.
hn_ints hn_call_ints(const hn_call *call, const char *name, size_t input);
float hn_call_float(const hn_call *call, const char *name, size_t input, float fallback);

// An input that must be a constant, in its plain layout.
hn_node *hn_call_constant(const hn_call *call, size_t input);

// An axis that may count from the end.
size_t hn_call_axis(const hn_call *call, int64_t axis, size_t rank);

// A bit for each axis that is listed.
unsigned hn_call_axes(const hn_call *call, hn_ints axes, size_t rank);

hn_shape hn_call_shape(const hn_call *call, hn_ints dims);

// What importers borrow from each other

// slice.c: the elements at these places along an axis, which may count from the end.
hn_value hn_value_pick(const hn_call *call, hn_value x, size_t axis, hn_ints places);
hn_value hn_value_take(const hn_call *call, hn_value x, size_t axis, size_t first, size_t count);
hn_value hn_value_concat(const hn_call *call, const hn_value *parts, size_t count, size_t axis);

// dense.c
hn_value hn_value_matmul(const hn_call *call, hn_value left, hn_value right);
hn_value hn_value_softmax(hn_builder *b, hn_value x, size_t axis);

// reduce.c: over a bit for each axis. They stay, with a length of 1.
hn_value hn_value_mean(hn_builder *b, hn_value x, unsigned axes);
hn_value hn_value_sum(hn_builder *b, hn_value x, unsigned axes);

// mask.c: weights must be finite, so in a constant a huge number stands for minus infinity. That
// gives the same wherever the result is finite.
hn_value hn_value_soften(const hn_call *call, hn_value x);
hn_value hn_value_where(const hn_call *call, hn_value condition, hn_value yes, hn_value no);

#endif
