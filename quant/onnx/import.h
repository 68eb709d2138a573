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

// Where each axis of an ONNX tensor is in the node that holds it.
typedef struct hn_layout {
    size_t at[HN_MAX_RANK];
} hn_layout;

#define HN_PLAIN ((hn_layout){{0, 1, 2, 3, 4, 5}})
#define HN_NHWC ((hn_layout){{0, 3, 1, 2, 4, 5}})

// An ONNX tensor. A Transpose only changes its layout, and elements move when an operator needs
// them to, so an image goes through a network as NHWC without being turned.
//
// Constants of every type are held as floats, which is exact for the integers that shapes use.
typedef struct hn_value {
    hn_node *node; // NULL after a failure, or for an optional input that is left out.
    hn_layout layout;
    bool integer; // If it is computed, it is quantised, and `node` holds what it stands for.
    bool uint8;   // Which decides the range of a quantised tensor.
} hn_value;

// One ONNX node, as it is imported. Its required inputs are there.
typedef struct hn_call {
    hn_builder *b;
    const hn_onnx *onnx;
    const Onnx__NodeProto *proto;
    const hn_value *in;
    size_t in_count;
    hn_value *more; // For the outputs after the first.
    int variant;    // From its row in the table, for importers that serve several operators.
} hn_call;

// Gives the first output.
typedef hn_value hn_importer(const hn_call *call);

typedef struct hn_onnx_operator {
    const char *name;
    hn_importer *import;
    size_t least_inputs;
    int variant;
    enum {
        HN_ANY_INPUTS,
        HN_ONLY_CONSTANTS, // It can be folded, but not run.
        HN_GIVES_CONSTANT, // Its result does not depend on its input's elements.
    } constancy;
} hn_onnx_operator;

// NULL if the operator is not supported.
const hn_onnx_operator *hn_onnx_find_operator(const Onnx__NodeProto *node);

// Marks the nodes that `outputs` need, going no further back than `input`, and fails with a list of
// all that are not supported.
hunch_status hn_onnx_select(const hn_onnx *onnx, const char *input, const char *const *outputs,
                            size_t output_count, bool *needed, hunch_error *error);

const char *hn_onnx_node_name(const Onnx__NodeProto *node);
const Onnx__ValueInfoProto *hn_onnx_input(const hn_onnx *onnx, hunch_error *error);
hn_value hn_onnx_tensor(hn_builder *b, const hn_onnx *onnx, const Onnx__TensorProto *tensor);
bool hn_onnx_is_float(int64_t type);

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

// A vector shaped to broadcast along `axis` of a tensor of `rank` axes.
hn_value hn_value_along(hn_builder *b, hn_value vector, size_t axis, size_t rank);

// Arguments. After a failure they give values that are safe to go on with.

// Records that this use of the operator is not supported, and gives a failed value.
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
bool hn_call_text_is(const hn_call *call, const char *name, const char *text, bool fallback);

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

// window.c
hn_importer hn_import_conv, hn_import_max_pool, hn_import_average_pool;
// dense.c
hn_importer hn_import_matmul, hn_import_gemm, hn_import_softmax, hn_import_attention;
// normalise.c
hn_importer hn_import_reduce, hn_import_global_average_pool, hn_import_global_max_pool,
    hn_import_batch_norm, hn_import_layer_norm, hn_import_group_norm;
// elementwise.c
hn_importer hn_import_identity, hn_import_cast, hn_import_binary, hn_import_unary, hn_import_relu,
    hn_import_clip, hn_import_min_max, hn_import_leaky_relu, hn_import_prelu,
    hn_import_hard_sigmoid, hn_import_gelu, hn_import_swish, hn_import_negate, hn_import_reciprocal,
    hn_import_pow;
// reshape.c
hn_importer hn_import_reshape, hn_import_flatten, hn_import_squeeze, hn_import_unsqueeze,
    hn_import_transpose, hn_import_expand;
// slice.c
hn_importer hn_import_slice, hn_import_split, hn_import_gather, hn_import_concat, hn_import_tile,
    hn_import_pad;
// constant.c
hn_importer hn_import_constant, hn_import_constant_of_shape, hn_import_shape, hn_import_size,
    hn_import_range, hn_import_arithmetic, hn_import_where, hn_import_is_nan;
// resize.c
hn_importer hn_import_resize;
// qdq.c
hn_importer hn_import_quantize, hn_import_dequantize;

// The variants of hn_import_arithmetic, hn_import_min_max and hn_import_reduce.
typedef enum hn_arithmetic {
    HN_EQUAL,
    HN_LESS,
    HN_GREATER,
    HN_NOT,
    HN_AND,
    HN_OR,
    HN_MOD,
    HN_FLOOR,
    HN_CEIL,
    HN_TRUNCATE,
    HN_ROUND,
    HN_POWER,
    HN_MIN,
    HN_MAX,
    HN_MEAN,
    HN_SUM,
    HN_PRODUCT,
    HN_NORM,
} hn_arithmetic;

// Works out a function of one or two constants, element by element.
hn_value hn_value_compute(const hn_call *call, hn_arithmetic function, hn_value a, hn_value b);

#endif
