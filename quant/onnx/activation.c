// Activations.
#include "quant/onnx/operators.h"

hn_value hn_import_unary(const hn_call *call) {
    return hn_value_unary(call->b, (hn_op)call->variant, call->in[0], 0);
}

static bool is_integer(hn_value x) {
    return !hn_onnx_is_float(x.type);
}

hn_value hn_import_relu(const hn_call *call) {
    const hn_value x = call->in[0];
    return is_integer(x)
               ? hn_value_compute(call, HN_MAX, x, hn_value_of(hn_emit_scalar(call->b, 0)))
               : hn_value_clamp(call->b, x, 0, INFINITY);
}

hn_value hn_import_clip(const hn_call *call) {
    hn_value x = call->in[0];
    if (!hn_is_constant(x.node) || call->in_count == 1) {
        return hn_value_clamp(call->b, x, hn_call_float(call, "min", 1, -INFINITY),
                              hn_call_float(call, "max", 2, INFINITY));
    }
    for (size_t i = 1; i < call->in_count; i++) {
        x = call->in[i].node ? hn_value_compute(call, i == 1 ? HN_MAX : HN_MIN, x, call->in[i]) : x;
    }
    return x;
}

static float alpha_of(const hn_call *call, float fallback) {
    return hn_call_float(call, "alpha", HN_NO_INPUT, fallback);
}

hn_value hn_import_leaky_relu(const hn_call *call) {
    return hn_value_unary(call->b, HN_OP_LEAKY_RELU, call->in[0], alpha_of(call, 0.01F));
}

hn_value hn_import_elu(const hn_call *call) {
    return hn_value_unary(call->b, HN_OP_ELU, call->in[0], alpha_of(call, 1));
}

hn_value hn_import_selu(const hn_call *call) {
    const hn_value x = hn_value_unary(call->b, HN_OP_ELU, call->in[0], alpha_of(call, 1.6732632F));
    return hn_value_with_scalar(call->b, HN_OP_MULTIPLY, x,
                                hn_call_float(call, "gamma", HN_NO_INPUT, 1.050701F));
}

hn_value hn_import_celu(const hn_call *call) {
    const float alpha = alpha_of(call, 1);
    if (!(alpha > 0)) {
        return hn_refuse(call, "its alpha is not above 0");
    }
    const hn_value x = hn_value_with_scalar(call->b, HN_OP_DIVIDE, call->in[0], alpha);
    return hn_value_with_scalar(call->b, HN_OP_MULTIPLY, hn_value_unary(call->b, HN_OP_ELU, x, 1),
                                alpha);
}

hn_value hn_import_softsign(const hn_call *call) {
    const hn_value size = hn_value_unary(call->b, HN_OP_ABS, call->in[0], 0);
    return hn_value_binary(call->b, HN_OP_DIVIDE, call->in[0],
                           hn_value_with_scalar(call->b, HN_OP_ADD, size, 1));
}

hn_value hn_import_prelu(const hn_call *call) {
    hn_builder *b = call->b;
    const hn_value below = hn_value_clamp(b, call->in[0], -INFINITY, 0);
    return hn_value_binary(b, HN_OP_ADD, hn_value_clamp(b, call->in[0], 0, INFINITY),
                           hn_value_binary(b, HN_OP_MULTIPLY, below, call->in[1]));
}

hn_value hn_import_hard_sigmoid(const hn_call *call) {
    hn_builder *b = call->b;
    hn_value x = call->in[0];
    x = hn_value_with_scalar(b, HN_OP_MULTIPLY, x, alpha_of(call, 0.2F));
    x = hn_value_with_scalar(b, HN_OP_ADD, x, hn_call_float(call, "beta", HN_NO_INPUT, 0.5F));
    return hn_value_clamp(b, x, 0, 1);
}

hn_value hn_import_gelu(const hn_call *call) {
    hn_builder *b = call->b;
    const hn_value x = call->in[0];
    if (hn_call_choice(call, "approximate", "none", "tanh") == 0) {
        return hn_value_unary(b, HN_OP_GELU, x, 0);
    }
    // x (1 + tanh(u)) / 2 = x sigmoid(2u), where u = sqrt(2 / pi) (x + 0.044715 x^3).
    const float factor = 2 * sqrtf(2 / (float)M_PI);
    hn_value u = hn_value_binary(b, HN_OP_MULTIPLY, x, x);
    u = hn_value_with_scalar(b, HN_OP_MULTIPLY, u, factor * 0.044715F);
    u = hn_value_binary(b, HN_OP_MULTIPLY, hn_value_with_scalar(b, HN_OP_ADD, u, factor), x);
    return hn_value_binary(b, HN_OP_MULTIPLY, x, hn_value_unary(b, HN_OP_SIGMOID, u, 0));
}

hn_value hn_import_swish(const hn_call *call) {
    const hn_value x = call->in[0];
    const hn_value scaled = hn_value_with_scalar(call->b, HN_OP_MULTIPLY, x, alpha_of(call, 1));
    return hn_value_binary(call->b, HN_OP_MULTIPLY, x,
                           hn_value_unary(call->b, HN_OP_SIGMOID, scaled, 0));
}
