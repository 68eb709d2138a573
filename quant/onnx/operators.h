// The importers, by the file that has them, and their variants.
#ifndef HUNCH_QUANT_ONNX_OPERATORS_H
#define HUNCH_QUANT_ONNX_OPERATORS_H

#include "quant/onnx/array.h"

// activation.c
hn_importer hn_import_unary, hn_import_relu, hn_import_clip, hn_import_leaky_relu, hn_import_prelu,
    hn_import_elu, hn_import_selu, hn_import_celu, hn_import_softsign, hn_import_hard_sigmoid,
    hn_import_gelu, hn_import_swish;
// arithmetic.c
hn_importer hn_import_binary, hn_import_mean, hn_import_min_max, hn_import_negate, hn_import_abs,
    hn_import_reciprocal, hn_import_pow;
// attention.c
hn_importer hn_import_attention;
// cast.c
hn_importer hn_import_identity, hn_import_dropout, hn_import_cast;
// constant.c
hn_importer hn_import_constant, hn_import_constant_of_shape, hn_import_shape, hn_import_size,
    hn_import_range, hn_import_eye_like, hn_import_one_hot;
// dense.c
hn_importer hn_import_matmul, hn_import_gemm, hn_import_softmax;
// einsum.c
hn_importer hn_import_einsum;
// function.c
hn_importer hn_import_function;
// indexing.c
hn_importer hn_import_gather_elements, hn_import_scatter_elements, hn_import_gather_nd,
    hn_import_scatter_nd, hn_import_non_zero, hn_import_trilu;
// mask.c
hn_importer hn_import_where, hn_import_is_nan;
// normalise.c
hn_importer hn_import_batch_norm, hn_import_layer_norm, hn_import_group_norm, hn_import_rms_norm,
    hn_import_lp_norm;
// pad.c
hn_importer hn_import_pad;
// qdq.c
hn_importer hn_import_quantize, hn_import_dequantize;
// reduce.c
hn_importer hn_import_reduce, hn_import_global_average_pool, hn_import_global_max_pool;
// reshape.c
hn_importer hn_import_reshape, hn_import_flatten, hn_import_squeeze, hn_import_unsqueeze,
    hn_import_transpose, hn_import_expand, hn_import_depth_to_space, hn_import_space_to_depth;
// resize.c
hn_importer hn_import_resize;
// scan.c
hn_importer hn_import_cum_sum, hn_import_arg_extreme, hn_import_top_k;
// slice.c
hn_importer hn_import_slice, hn_import_split, hn_import_gather, hn_import_concat, hn_import_tile;
// window.c
hn_importer hn_import_conv, hn_import_max_pool, hn_import_average_pool;

// Functions of one or two numbers. Those up to HN_IS_INF give true or false.
typedef enum hn_function {
    HN_EQUAL,
    HN_LESS,
    HN_LESS_OR_EQUAL,
    HN_GREATER,
    HN_GREATER_OR_EQUAL,
    HN_NOT,
    HN_AND,
    HN_OR,
    HN_XOR,
    HN_IS_NAN,
    HN_IS_INF,
    HN_ADD,
    HN_SUBTRACT,
    HN_MULTIPLY,
    HN_DIVIDE,
    HN_MOD,
    HN_POWER,
    HN_MIN,
    HN_MAX,
    HN_SECOND,
    HN_NEGATE,
    HN_SIGN,
    HN_BIT_NOT,
    HN_BIT_AND,
    HN_BIT_OR,
    HN_BIT_XOR,
    HN_BIT_SHIFT,
    HN_ABS, // From here on, the C library has them.
    HN_FLOOR,
    HN_CEIL,
    HN_ROUND,
    HN_SIN,
    HN_COS,
    HN_TAN,
    HN_ASIN,
    HN_ACOS,
    HN_ATAN,
    HN_SINH,
    HN_COSH,
    HN_ASINH,
    HN_ACOSH,
    HN_ATANH,
} hn_function;

hn_number hn_function_at(const hn_call *call, hn_function function, hn_number a, hn_number b);

// Of two constants that broadcast. The result has the first one's type, unless it is true or false.
hn_value hn_value_compute(const hn_call *call, hn_function function, hn_value a, hn_value b);

// A constant in another type.
hn_value hn_value_convert(const hn_call *call, hn_value x, int32_t type);

typedef enum hn_reduction {
    HN_REDUCE_MEAN,
    HN_REDUCE_SUM,
    HN_REDUCE_PRODUCT,
    HN_REDUCE_MIN,
    HN_REDUCE_MAX,
    HN_REDUCE_L1,
    HN_REDUCE_L2,
    HN_REDUCE_SQUARES,
} hn_reduction;

// As hn_value_mean.
hn_value hn_value_reduce(const hn_call *call, hn_reduction reduction, hn_value x, unsigned axes);

#endif
