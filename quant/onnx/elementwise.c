// Arithmetic and activations.
#include "quant/onnx/import.h"

static hn_value unary(hn_builder *b, hn_op op, hn_value x) {
    return hn_value_like(x, hn_emit_unary(b, op, x.node));
}

static hn_value clamp(hn_builder *b, hn_value x, float low, float high) {
    return hn_value_like(x, hn_emit_clamp(b, x.node, (hn_interval){low, high}));
}

hn_value hn_import_identity(const hn_call *call) {
    if (hn_call_float(call, NULL, 2, 0) != 0) {
        return hn_refuse(call, "it is in training mode; call eval() before exporting");
    }
    return call->in[0];
}

hn_value hn_import_cast(const hn_call *call) {
    const int64_t type = hn_call_int(call, "to", ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT);
    const bool integer = call->in_count > 1 ? call->in[1].integer : !hn_onnx_is_float(type);
    hn_value x = call->in[0];
    if (x.integer && !hn_is_constant(x.node)) { // PyTorch restates a quantised tensor's type.
        const bool same = type == (x.uint8 ? ONNX__TENSOR_PROTO__DATA_TYPE__UINT8
                                           : ONNX__TENSOR_PROTO__DATA_TYPE__INT8);
        return same ? x : hn_refuse(call, "it changes the type of a quantised tensor");
    }
    if (type == ONNX__TENSOR_PROTO__DATA_TYPE__BOOL) {
        x = hn_value_compute(call, HN_OR, x, x);
    } else if (integer) {
        x = hn_value_compute(call, HN_TRUNCATE, x, x);
    }
    x.integer = integer;
    x.uint8 = type == ONNX__TENSOR_PROTO__DATA_TYPE__UINT8;
    return x;
}

hn_value hn_import_binary(const hn_call *call) {
    const hn_op op = (hn_op)call->variant;
    hn_value result = call->in[0];
    for (size_t i = 1; i < call->in_count; i++) {
        result = call->in[i].node ? hn_value_binary(call->b, op, result, call->in[i]) : result;
    }
    return op == HN_OP_DIVIDE && result.integer
               ? hn_value_compute(call, HN_TRUNCATE, result, result)
               : result;
}

hn_value hn_import_unary(const hn_call *call) {
    return unary(call->b, (hn_op)call->variant, call->in[0]);
}

hn_value hn_import_relu(const hn_call *call) {
    return clamp(call->b, call->in[0], 0, INFINITY);
}

hn_value hn_import_clip(const hn_call *call) {
    return clamp(call->b, call->in[0], hn_call_float(call, "min", 1, -INFINITY),
                 hn_call_float(call, "max", 2, INFINITY));
}

hn_value hn_import_min_max(const hn_call *call) {
    const size_t bound_at = hn_is_constant(call->in[1].node) ? 1 : 0;
    const hn_value x = call->in[1 - bound_at];
    if (call->in_count > 2) {
        return hn_refuse(call, "it has more than two inputs");
    }
    if (hn_is_constant(x.node)) {
        return hn_value_compute(call, (hn_arithmetic)call->variant, call->in[0], call->in[1]);
    }
    const float bound = hn_call_float(call, NULL, bound_at, 0);
    return call->variant == HN_MIN ? clamp(call->b, x, -INFINITY, bound)
                                   : clamp(call->b, x, bound, INFINITY);
}

hn_value hn_import_leaky_relu(const hn_call *call) {
    const hn_node draft = {
        .op = HN_OP_LEAKY_RELU,
        HN_INPUTS(call->in[0].node),
        .attributes = {.parameter = hn_call_float(call, "alpha", HN_NO_INPUT, 0.01F)},
    };
    return hn_value_like(call->in[0], hn_emit(call->b, draft));
}

hn_value hn_import_prelu(const hn_call *call) {
    hn_builder *b = call->b;
    const hn_value below = clamp(b, call->in[0], -INFINITY, 0);
    return hn_value_binary(b, HN_OP_ADD, clamp(b, call->in[0], 0, INFINITY),
                           hn_value_binary(b, HN_OP_MULTIPLY, below, call->in[1]));
}

hn_value hn_import_hard_sigmoid(const hn_call *call) {
    hn_builder *b = call->b;
    hn_value x = call->in[0];
    x = hn_value_with_scalar(b, HN_OP_MULTIPLY, x, hn_call_float(call, "alpha", HN_NO_INPUT, 0.2F));
    x = hn_value_with_scalar(b, HN_OP_ADD, x, hn_call_float(call, "beta", HN_NO_INPUT, 0.5F));
    return clamp(b, x, 0, 1);
}

hn_value hn_import_gelu(const hn_call *call) {
    hn_builder *b = call->b;
    const hn_value x = call->in[0];
    if (hn_call_text_is(call, "approximate", "none", true)) {
        return unary(b, HN_OP_GELU, x);
    }
    // x (1 + tanh(u)) / 2 = x sigmoid(2u), where u = sqrt(2 / pi) (x + 0.044715 x^3).
    const float factor = 2 * sqrtf(2 / (float)M_PI);
    hn_value u = hn_value_binary(b, HN_OP_MULTIPLY, x, x);
    u = hn_value_with_scalar(b, HN_OP_MULTIPLY, u, factor * 0.044715F);
    u = hn_value_binary(b, HN_OP_MULTIPLY, hn_value_with_scalar(b, HN_OP_ADD, u, factor), x);
    return hn_value_binary(b, HN_OP_MULTIPLY, x, unary(b, HN_OP_SIGMOID, u));
}

hn_value hn_import_swish(const hn_call *call) {
    const hn_value x = call->in[0];
    const hn_value scaled = hn_value_with_scalar(call->b, HN_OP_MULTIPLY, x,
                                                 hn_call_float(call, "alpha", HN_NO_INPUT, 1));
    return hn_value_binary(call->b, HN_OP_MULTIPLY, x, unary(call->b, HN_OP_SIGMOID, scaled));
}

hn_value hn_import_negate(const hn_call *call) {
    return hn_value_with_scalar(call->b, HN_OP_MULTIPLY, call->in[0], -1);
}

hn_value hn_import_reciprocal(const hn_call *call) {
    const hn_value x = call->in[0];
    return hn_value_like(x,
                         hn_emit_binary(call->b, HN_OP_DIVIDE, hn_emit_scalar(call->b, 1), x.node));
}

hn_value hn_import_pow(const hn_call *call) {
    const hn_value x = call->in[0];
    if (hn_is_constant(x.node)) {
        return hn_value_compute(call, HN_POWER, x, call->in[1]);
    }
    const float exponent = hn_call_float(call, NULL, 1, 1);
    if (exponent == 0.5F) {
        return unary(call->b, HN_OP_SQRT, x);
    }
    if (exponent != 1 && exponent != 2 && exponent != 3) {
        return hn_refuse(call, "its exponent is %g; expected 0.5, 1, 2 or 3", exponent);
    }
    hn_value result = x;
    for (int i = 1; i < (int)exponent; i++) {
        result = hn_value_binary(call->b, HN_OP_MULTIPLY, result, x);
    }
    return result;
}
