// The ONNX operators that can be imported. docs/converting.md lists them too.
#include <string.h>

#include "quant/onnx/import.h"

#define RUNS(name, import, inputs, variant)                                                        \
    { name, hn_import_##import, inputs, variant, HN_ANY_INPUTS }
#define FOLDS(name, import, inputs, variant)                                                       \
    { name, hn_import_##import, inputs, variant, HN_ONLY_CONSTANTS }
#define MEASURES(name, import)                                                                     \
    { name, hn_import_##import, 1, 0, HN_GIVES_CONSTANT }

static const hn_onnx_operator operators[] = {
    RUNS("Abs", unary, 1, HN_OP_ABS),
    RUNS("Add", binary, 2, HN_OP_ADD),
    FOLDS("And", arithmetic, 2, HN_AND),
    RUNS("Attention", attention, 3, 0),
    RUNS("AveragePool", average_pool, 1, 0),
    RUNS("BatchNormalization", batch_norm, 5, 0),
    RUNS("Cast", cast, 1, 0),
    RUNS("CastLike", cast, 2, 0),
    FOLDS("Ceil", arithmetic, 1, HN_CEIL),
    RUNS("Clip", clip, 1, 0),
    RUNS("Concat", concat, 1, 0),
    FOLDS("Constant", constant, 0, 0),
    FOLDS("ConstantOfShape", constant_of_shape, 1, 0),
    RUNS("Conv", conv, 2, 0),
    RUNS("DequantizeLinear", dequantize, 2, 0),
    RUNS("Div", binary, 2, HN_OP_DIVIDE),
    RUNS("Dropout", identity, 1, 0),
    FOLDS("Equal", arithmetic, 2, HN_EQUAL),
    RUNS("Erf", unary, 1, HN_OP_ERF),
    RUNS("Exp", unary, 1, HN_OP_EXP),
    RUNS("Expand", expand, 2, 0),
    RUNS("Flatten", flatten, 1, 0),
    FOLDS("Floor", arithmetic, 1, HN_FLOOR),
    RUNS("Gather", gather, 2, 0),
    RUNS("Gelu", gelu, 1, 0),
    RUNS("Gemm", gemm, 2, 0),
    RUNS("GlobalAveragePool", global_average_pool, 1, 0),
    RUNS("GlobalMaxPool", global_max_pool, 1, 0),
    FOLDS("Greater", arithmetic, 2, HN_GREATER),
    RUNS("GroupNormalization", group_norm, 3, 0),
    RUNS("HardSigmoid", hard_sigmoid, 1, 0),
    RUNS("HardSwish", unary, 1, HN_OP_HARDSWISH),
    RUNS("Identity", identity, 1, 0),
    {"If", NULL, 1, 0, HN_ONLY_CONSTANTS}, // import.c runs the branch that is taken.
    RUNS("InstanceNormalization", group_norm, 3, 0),
    MEASURES("IsNaN", is_nan),
    RUNS("LayerNormalization", layer_norm, 2, 0),
    RUNS("LeakyRelu", leaky_relu, 1, 0),
    FOLDS("Less", arithmetic, 2, HN_LESS),
    RUNS("MatMul", matmul, 2, 0),
    RUNS("Max", min_max, 2, HN_MAX),
    RUNS("MaxPool", max_pool, 1, 0),
    RUNS("Min", min_max, 2, HN_MIN),
    FOLDS("Mod", arithmetic, 2, HN_MOD),
    RUNS("Mul", binary, 2, HN_OP_MULTIPLY),
    RUNS("Neg", negate, 1, 0),
    FOLDS("Not", arithmetic, 1, HN_NOT),
    FOLDS("Or", arithmetic, 2, HN_OR),
    RUNS("Pad", pad, 1, 0),
    RUNS("Pow", pow, 2, 0),
    RUNS("PRelu", prelu, 2, 0),
    RUNS("QuantizeLinear", quantize, 2, 0),
    FOLDS("Range", range, 3, 0),
    RUNS("Reciprocal", reciprocal, 1, 0),
    RUNS("ReduceL2", reduce, 1, HN_NORM),
    RUNS("ReduceMax", reduce, 1, HN_MAX),
    RUNS("ReduceMean", reduce, 1, HN_MEAN),
    FOLDS("ReduceProd", reduce, 1, HN_PRODUCT),
    RUNS("ReduceSum", reduce, 1, HN_SUM),
    RUNS("Relu", relu, 1, 0),
    RUNS("Reshape", reshape, 2, 0),
    FOLDS("Resize", resize, 1, 0),
    FOLDS("Round", arithmetic, 1, HN_ROUND),
    MEASURES("Shape", shape),
    RUNS("Sigmoid", unary, 1, HN_OP_SIGMOID),
    MEASURES("Size", size),
    RUNS("Slice", slice, 1, 0),
    RUNS("Softmax", softmax, 1, 0),
    RUNS("Split", split, 1, 0),
    RUNS("Sqrt", unary, 1, HN_OP_SQRT),
    RUNS("Squeeze", squeeze, 1, 0),
    RUNS("Sub", binary, 2, HN_OP_SUBTRACT),
    RUNS("Sum", binary, 1, HN_OP_ADD),
    RUNS("Swish", swish, 1, 0),
    RUNS("Tanh", unary, 1, HN_OP_TANH),
    RUNS("Tile", tile, 2, 0),
    RUNS("Transpose", transpose, 1, 0),
    RUNS("Unsqueeze", unsqueeze, 1, 0),
    RUNS("Where", where, 3, 0),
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
