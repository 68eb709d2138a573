#include "runtime/ops/ops.h"

#define XNNPACK(function)                                                                          \
    { .name = "xnnpack", .prepare = (function) }
#define POOLED(function)                                                                           \
    { .name = "xnnpack", .prepare = (function), .needs_pool = true }
#define PORTABLE(function)                                                                         \
    { .name = "portable", .prepare = (function) }

// Those left out need no steps.
static const hn_method methods[HN_OP_COUNT] = {
    [HN_OP_CONVERT] = XNNPACK(hn_prepare_convert),
    [HN_OP_CONV] = POOLED(hn_prepare_conv),
    [HN_OP_MAX_POOL] = POOLED(hn_prepare_max_pool),
    [HN_OP_MEAN] = PORTABLE(hn_prepare_mean),
    [HN_OP_LAYER_NORM] = PORTABLE(hn_prepare_layer_norm),
    [HN_OP_SOFTMAX] = POOLED(hn_prepare_softmax),
    [HN_OP_MATMUL] = POOLED(hn_prepare_matmul),
    [HN_OP_ATTENTION] = POOLED(hn_prepare_attention),
    [HN_OP_SCALED_SILU... HN_OP_SCALED_HARDSWISH] = PORTABLE(hn_prepare_scaled_activation),
    [HN_OP_ADD... HN_OP_MAXIMUM] = XNNPACK(hn_prepare_binary),
    [HN_OP_CLAMP... HN_OP_HARDSWISH] = XNNPACK(hn_prepare_unary),
    [HN_OP_MISH... HN_OP_POWER] = PORTABLE(hn_prepare_plain_unary),
    [HN_OP_EXP... HN_OP_SQRT] = XNNPACK(hn_prepare_unary),
    [HN_OP_TRANSPOSE] = POOLED(hn_prepare_transpose),
    [HN_OP_SLICE] = POOLED(hn_prepare_slice),
    [HN_OP_PAD] = POOLED(hn_prepare_pad),
    [HN_OP_CONCAT] = XNNPACK(hn_prepare_concat),
};

hn_method hn_general_method(const hn_node *node) {
    const bool element_wise = hn_op_is_unary(node->op) || node->op == HN_OP_CONVERT;
    if (element_wise && node->format.type == HN_INT8 && node->inputs[0]->format.type == HN_INT8) {
        return (hn_method)PORTABLE(hn_prepare_lookup);
    }
    return methods[node->op];
}
