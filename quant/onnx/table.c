// The ONNX operators that can be imported. docs/converting.md lists them too.
#include <string.h>

#include "quant/onnx/operators.h"

#define ROW(name, kind, import, least_inputs, most_inputs, attributes, variant)                    \
    { name, hn_import_##import, least_inputs, most_inputs, attributes, HN_##kind, variant }
#define UNARY(name, op) ROW(name, COMPUTES, unary, 1, 1, "", op)
#define FUNCTION(name, inputs, which) ROW(name, FOLDS, function, inputs, inputs, "", which)
#define ANY SIZE_MAX

#define WINDOW "auto_pad dilations kernel_shape pads strides"
#define REDUCTION "axes keepdims noop_with_empty_axes"
#define RESIZE                                                                                     \
    "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside "                 \
    "extrapolation_value keep_aspect_ratio_policy mode nearest_mode"
#define ATTENTION                                                                                  \
    "is_causal kv_num_heads left_window_size q_num_heads qk_matmul_output_mode "                   \
    "right_window_size scale softcap softmax_precision"

static const hn_onnx_operator operators[] = {
    ROW("Abs", EXACT, abs, 1, 1, "", 0),
    FUNCTION("Acos", 1, HN_ACOS),
    FUNCTION("Acosh", 1, HN_ACOSH),
    ROW("Add", EXACT, binary, 2, 2, "", HN_ADD),
    FUNCTION("And", 2, HN_AND),
    ROW("ArgMax", FOLDS, arg_extreme, 1, 1, "axis keepdims select_last_index", HN_GREATER),
    ROW("ArgMin", FOLDS, arg_extreme, 1, 1, "axis keepdims select_last_index", HN_LESS),
    FUNCTION("Asin", 1, HN_ASIN),
    FUNCTION("Asinh", 1, HN_ASINH),
    FUNCTION("Atan", 1, HN_ATAN),
    FUNCTION("Atanh", 1, HN_ATANH),
    ROW("Attention", COMPUTES, attention, 3, 4, ATTENTION, 0),
    ROW("AveragePool", COMPUTES, average_pool, 1, 1, WINDOW " ceil_mode count_include_pad", 0),
    ROW("BatchNormalization", COMPUTES, batch_norm, 5, 5, "epsilon momentum spatial training_mode",
        0),
    ROW("BitShift", FOLDS, function, 2, 2, "direction", HN_BIT_SHIFT),
    FUNCTION("BitwiseAnd", 2, HN_BIT_AND),
    FUNCTION("BitwiseNot", 1, HN_BIT_NOT),
    FUNCTION("BitwiseOr", 2, HN_BIT_OR),
    FUNCTION("BitwiseXor", 2, HN_BIT_XOR),
    ROW("Cast", MOVES, cast, 1, 1, "to saturate round_mode", 0),
    ROW("CastLike", MOVES, cast, 2, 2, "saturate round_mode", 0),
    FUNCTION("Ceil", 1, HN_CEIL),
    ROW("Celu", COMPUTES, celu, 1, 1, "alpha", 0),
    ROW("Clip", EXACT, clip, 1, 3, "min max", 0),
    ROW("Concat", MOVES, concat, 1, ANY, "axis", 0),
    ROW("Constant", FOLDS, constant, 0, 0, "value value_float value_floats value_int value_ints",
        0),
    ROW("ConstantOfShape", FOLDS, constant_of_shape, 1, 1, "value", 0),
    ROW("Conv", COMPUTES, conv, 2, 3, WINDOW " group", 0),
    FUNCTION("Cos", 1, HN_COS),
    FUNCTION("Cosh", 1, HN_COSH),
    ROW("CumSum", FOLDS, cum_sum, 2, 2, "exclusive reverse", 0),
    ROW("DepthToSpace", MOVES, depth_to_space, 1, 1, "blocksize mode", 0),
    ROW("DequantizeLinear", MOVES, dequantize, 2, 3, "axis block_size output_dtype", 0),
    ROW("Div", EXACT, binary, 2, 2, "", HN_DIVIDE),
    ROW("Dropout", MOVES, dropout, 1, 3, "ratio seed", 0),
    ROW("Einsum", COMPUTES, einsum, 1, ANY, "equation", 0),
    ROW("Elu", COMPUTES, elu, 1, 1, "alpha", 0),
    FUNCTION("Equal", 2, HN_EQUAL),
    UNARY("Erf", HN_OP_ERF),
    UNARY("Exp", HN_OP_EXP),
    ROW("Expand", MOVES, expand, 2, 2, "", 0),
    ROW("EyeLike", MOVES, eye_like, 1, 1, "dtype k", 0),
    ROW("Flatten", MOVES, flatten, 1, 1, "axis", 0),
    FUNCTION("Floor", 1, HN_FLOOR),
    ROW("Gather", MOVES, gather, 2, 2, "axis", 0),
    ROW("GatherElements", FOLDS, gather_elements, 2, 2, "axis", 0),
    ROW("GatherND", FOLDS, gather_nd, 2, 2, "batch_dims", 0),
    ROW("Gelu", COMPUTES, gelu, 1, 1, "approximate", 0),
    ROW("Gemm", COMPUTES, gemm, 2, 3, "alpha beta transA transB", 0),
    ROW("GlobalAveragePool", COMPUTES, global_average_pool, 1, 1, "", 0),
    ROW("GlobalMaxPool", COMPUTES, global_max_pool, 1, 1, "", 0),
    FUNCTION("Greater", 2, HN_GREATER),
    FUNCTION("GreaterOrEqual", 2, HN_GREATER_OR_EQUAL),
    ROW("GroupNormalization", COMPUTES, group_norm, 3, 3, "epsilon num_groups stash_type", 0),
    ROW("HardSigmoid", COMPUTES, hard_sigmoid, 1, 1, "alpha beta", 0),
    UNARY("HardSwish", HN_OP_HARDSWISH),
    ROW("Identity", MOVES, identity, 1, 1, "", 0),
    {"If", NULL, 1, 1, "then_branch else_branch", HN_FOLDS, 0}, // import.c takes the branch.
    ROW("InstanceNormalization", COMPUTES, group_norm, 3, 3, "epsilon", 0),
    ROW("IsInf", FOLDS, function, 1, 1, "detect_negative detect_positive", HN_IS_INF),
    ROW("IsNaN", EXACT, is_nan, 1, 1, "", 0),
    ROW("LayerNormalization", COMPUTES, layer_norm, 2, 3, "axis epsilon stash_type", 0),
    ROW("LeakyRelu", COMPUTES, leaky_relu, 1, 1, "alpha", 0),
    FUNCTION("Less", 2, HN_LESS),
    FUNCTION("LessOrEqual", 2, HN_LESS_OR_EQUAL),
    UNARY("Log", HN_OP_LOG),
    ROW("LpNormalization", COMPUTES, lp_norm, 1, 1, "axis p", 0),
    ROW("MatMul", COMPUTES, matmul, 2, 2, "", 0),
    ROW("Max", EXACT, min_max, 1, ANY, "", HN_MAX),
    ROW("MaxPool", COMPUTES, max_pool, 1, 1, WINDOW " ceil_mode storage_order", 0),
    ROW("Mean", COMPUTES, mean, 1, ANY, "", 0),
    ROW("Min", EXACT, min_max, 1, ANY, "", HN_MIN),
    UNARY("Mish", HN_OP_MISH),
    ROW("Mod", FOLDS, function, 2, 2, "fmod", HN_MOD),
    ROW("Mul", EXACT, binary, 2, 2, "", HN_MULTIPLY),
    ROW("Neg", EXACT, negate, 1, 1, "", 0),
    ROW("NonZero", FOLDS, non_zero, 1, 1, "", 0),
    FUNCTION("Not", 1, HN_NOT),
    ROW("OneHot", FOLDS, one_hot, 3, 3, "axis", 0),
    FUNCTION("Or", 2, HN_OR),
    ROW("Pad", MOVES, pad, 1, 4, "mode pads value", 0),
    ROW("Pow", EXACT, pow, 2, 2, "", 0),
    ROW("PRelu", COMPUTES, prelu, 2, 2, "", 0),
    ROW("QuantizeLinear", EXACT, quantize, 2, 3, "axis block_size output_dtype saturate", 0),
    ROW("Range", FOLDS, range, 3, 3, "stash_type", 0),
    ROW("Reciprocal", COMPUTES, reciprocal, 1, 1, "", 0),
    ROW("ReduceL1", EXACT, reduce, 1, 2, REDUCTION, HN_REDUCE_L1),
    ROW("ReduceL2", EXACT, reduce, 1, 2, REDUCTION, HN_REDUCE_L2),
    ROW("ReduceMax", EXACT, reduce, 1, 2, REDUCTION, HN_REDUCE_MAX),
    ROW("ReduceMean", EXACT, reduce, 1, 2, REDUCTION, HN_REDUCE_MEAN),
    ROW("ReduceMin", EXACT, reduce, 1, 2, REDUCTION, HN_REDUCE_MIN),
    ROW("ReduceProd", FOLDS, reduce, 1, 2, REDUCTION, HN_REDUCE_PRODUCT),
    ROW("ReduceSum", EXACT, reduce, 1, 2, REDUCTION, HN_REDUCE_SUM),
    ROW("ReduceSumSquare", EXACT, reduce, 1, 2, REDUCTION, HN_REDUCE_SQUARES),
    ROW("Relu", EXACT, relu, 1, 1, "", 0),
    ROW("Reshape", MOVES, reshape, 2, 2, "allowzero", 0),
    ROW("Resize", COMPUTES, resize, 1, 4, RESIZE, 0),
    ROW("RMSNormalization", COMPUTES, rms_norm, 2, 2, "axis epsilon stash_type", 0),
    FUNCTION("Round", 1, HN_ROUND),
    ROW("ScatterElements", FOLDS, scatter_elements, 3, 3, "axis reduction", 0),
    ROW("ScatterND", FOLDS, scatter_nd, 3, 3, "reduction", 0),
    ROW("Selu", COMPUTES, selu, 1, 1, "alpha gamma", 0),
    ROW("Shape", MOVES, shape, 1, 1, "start end", 0),
    UNARY("Sigmoid", HN_OP_SIGMOID),
    FUNCTION("Sign", 1, HN_SIGN),
    FUNCTION("Sin", 1, HN_SIN),
    FUNCTION("Sinh", 1, HN_SINH),
    ROW("Size", MOVES, size, 1, 1, "", 0),
    ROW("Slice", MOVES, slice, 1, 5, "axes starts ends", 0),
    ROW("Softmax", COMPUTES, softmax, 1, 1, "axis", 0),
    UNARY("Softplus", HN_OP_SOFTPLUS),
    ROW("Softsign", COMPUTES, softsign, 1, 1, "", 0),
    ROW("SpaceToDepth", MOVES, space_to_depth, 1, 1, "blocksize mode", 0),
    ROW("Split", MOVES, split, 1, 2, "axis num_outputs split", 0),
    UNARY("Sqrt", HN_OP_SQRT),
    ROW("Squeeze", MOVES, squeeze, 1, 2, "axes", 0),
    ROW("Sub", EXACT, binary, 2, 2, "", HN_SUBTRACT),
    ROW("Sum", EXACT, binary, 1, ANY, "", HN_ADD),
    ROW("Swish", COMPUTES, swish, 1, 1, "alpha", 0),
    FUNCTION("Tan", 1, HN_TAN),
    UNARY("Tanh", HN_OP_TANH),
    ROW("Tile", MOVES, tile, 2, 2, "", 0),
    ROW("TopK", FOLDS, top_k, 2, 2, "axis largest sorted", 0),
    ROW("Transpose", MOVES, transpose, 1, 1, "perm", 0),
    ROW("Trilu", FOLDS, trilu, 1, 2, "upper", 0),
    ROW("Unsqueeze", MOVES, unsqueeze, 1, 2, "axes", 0),
    ROW("Upsample", COMPUTES, resize, 2, 2, "mode", 0),
    ROW("Where", EXACT, where, 3, 3, "", 0),
    FUNCTION("Xor", 2, HN_XOR),
};

const hn_onnx_operator *hn_onnx_find_operator(const Onnx__NodeProto *node) {
    const bool standard = !node->domain || !*node->domain || strcmp(node->domain, "ai.onnx") == 0;
    for (size_t i = 0; standard && node->op_type && i < HN_COUNT(operators); i++) {
        if (strcmp(operators[i].name, node->op_type) == 0) {
            return &operators[i];
        }
    }
    return NULL;
}

static bool has_word(const char *words, const char *word) {
    const size_t length = strlen(word);
    while (*words && (strcspn(words, " ") != length || strncmp(words, word, length) != 0)) {
        words += strcspn(words, " ");
        words += *words == ' ';
    }
    return *words;
}

const char *hn_onnx_unknown_attribute(const hn_onnx_operator *op, const Onnx__NodeProto *node) {
    for (size_t i = 0; i < node->n_attribute; i++) {
        const char *name = node->attribute[i]->name ? node->attribute[i]->name : "";
        if (!has_word(op->attributes, name)) {
            return name;
        }
    }
    return NULL;
}
