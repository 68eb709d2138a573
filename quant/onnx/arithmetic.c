// Arithmetic, which is exact on constant integers.
#include "quant/onnx/operators.h"

static hn_value binary(const hn_call *call, hn_function function, hn_value left, hn_value right) {
    static const hn_op ops[] = {[HN_ADD] = HN_OP_ADD,
                                [HN_SUBTRACT] = HN_OP_SUBTRACT,
                                [HN_MULTIPLY] = HN_OP_MULTIPLY,
                                [HN_DIVIDE] = HN_OP_DIVIDE};
    if (!hn_onnx_is_float(left.type) || !hn_onnx_is_float(right.type)) {
        return hn_value_compute(call, function, left, right);
    }
    if (function == HN_ADD && hn_is_constant(left.node) != hn_is_constant(right.node)) {
        left = hn_value_soften(call, left);
        right = hn_value_soften(call, right);
    }
    return hn_value_binary(call->b, ops[function], left, right);
}

static hn_value of_all(const hn_call *call, hn_function function) {
    hn_value result = call->in[0];
    for (size_t i = 1; i < call->in_count; i++) {
        result = binary(call, function, result, call->in[i]);
    }
    return result;
}

hn_value hn_import_binary(const hn_call *call) {
    return of_all(call, (hn_function)call->variant);
}

hn_value hn_import_mean(const hn_call *call) {
    return hn_value_with_scalar(call->b, HN_OP_DIVIDE, of_all(call, HN_ADD), (float)call->in_count);
}

static bool is_uniform(const hn_node *node, float *value) {
    const size_t count = hn_is_constant(node) ? hn_shape_count(node->shape) : 0;
    size_t same = 0;
    while (same < count && hn_floats_of(node)[same] == hn_floats_of(node)[0]) {
        same++;
    }
    *value = count ? hn_floats_of(node)[0] : 0;
    return count && same == count;
}

// Whether `other` is one number that leaves the shape of `x` as it is.
static bool is_number_for(hn_value x, hn_value other, float *number) {
    hn_shape both = {0};
    return is_uniform(other.node, number) &&
           hn_shape_broadcast(hn_value_shape(x), hn_value_shape(other), &both) &&
           hn_shape_equal(both, hn_value_shape(x));
}

static hn_value extreme(const hn_call *call, hn_value x, hn_value y) {
    hn_builder *b = call->b;
    const bool least = call->variant == HN_MIN;
    if (hn_is_constant(x.node)) {
        return hn_is_constant(y.node) ? hn_value_compute(call, (hn_function)call->variant, x, y)
                                      : extreme(call, y, x);
    }
    float bound = 0;
    if (is_number_for(x, y, &bound)) {
        return hn_value_clamp(b, x, least ? -INFINITY : bound, least ? bound : INFINITY);
    }
    return hn_value_binary(b, least ? HN_OP_MINIMUM : HN_OP_MAXIMUM, x, hn_value_soften(call, y));
}

hn_value hn_import_min_max(const hn_call *call) {
    hn_value result = call->in[0];
    for (size_t i = 1; i < call->in_count; i++) {
        result = extreme(call, result, call->in[i]);
    }
    return result;
}

hn_value hn_import_negate(const hn_call *call) {
    const hn_value x = call->in[0];
    return hn_onnx_is_float(x.type) ? hn_value_with_scalar(call->b, HN_OP_MULTIPLY, x, -1)
                                    : hn_value_compute(call, HN_NEGATE, x, x);
}

hn_value hn_import_abs(const hn_call *call) {
    const hn_value x = call->in[0];
    return hn_onnx_is_float(x.type) ? hn_value_unary(call->b, HN_OP_ABS, x, 0)
                                    : hn_value_compute(call, HN_ABS, x, x);
}

hn_value hn_import_reciprocal(const hn_call *call) {
    const hn_value x = call->in[0];
    return hn_value_like(x,
                         hn_emit_binary(call->b, HN_OP_DIVIDE, hn_emit_scalar(call->b, 1), x.node));
}

static hn_value power(hn_builder *b, hn_value x, float exponent) {
    if (exponent == 2 || exponent == 3) {
        return hn_value_binary(b, HN_OP_MULTIPLY, power(b, x, exponent - 1), x);
    }
    return exponent == 1 ? x
                         : hn_value_unary(b, exponent == 0.5F ? HN_OP_SQRT : HN_OP_POWER, x,
                                          exponent == 0.5F ? 0 : exponent);
}

static bool is_positive(const hn_node *constant, bool fractional) {
    bool all = hn_is_constant(constant);
    for (size_t i = 0; all && i < hn_shape_count(constant->shape); i++) {
        const float x = hn_floats_of(constant)[i];
        all = x > 0 && (!fractional || x != floorf(x));
    }
    return all;
}

// With an exponent for each place along one axis, a slice at a time.
static hn_value power_by_slices(const hn_call *call, hn_value x, hn_value exponents) {
    const hn_shape shape = hn_value_shape(x);
    const hn_shape of = hn_shape_widen(hn_value_shape(exponents), shape.rank);
    const size_t count = hn_shape_count(of);
    for (size_t axis = 0; hn_is_constant(exponents.node) && of.rank == shape.rank && axis < of.rank;
         axis++) {
        if (of.dims[axis] == count && shape.dims[axis] == count && count) {
            hn_value *parts = hn_builder_alloc(call->b, count, sizeof *parts);
            for (size_t i = 0; parts && i < count; i++) {
                parts[i] = power(call->b, hn_value_take(call, x, axis, i, 1),
                                 hn_floats_of(exponents.node)[i]);
            }
            return parts ? hn_value_concat(call, parts, count, axis) : (hn_value){0};
        }
    }
    return hn_refuse(call, "its exponents must be constants, and differ along one axis at most");
}

hn_value hn_import_pow(const hn_call *call) {
    hn_builder *b = call->b;
    const hn_value x = call->in[0];
    if (hn_is_constant(x.node) && hn_is_constant(call->in[1].node)) {
        return hn_value_compute(call, HN_POWER, x, call->in[1]);
    }
    const hn_value y = hn_value_convert(call, call->in[1], HN_TYPE(FLOAT));
    float exponent = 0;
    if (is_number_for(x, y, &exponent)) {
        return power(b, x, exponent);
    }
    if (hn_onnx_is_float(x.type) && (is_positive(x.node, false) || is_positive(y.node, true))) {
        const hn_value logarithm = hn_value_unary(b, HN_OP_LOG, x, 0);
        return hn_value_unary(b, HN_OP_EXP, hn_value_binary(b, HN_OP_MULTIPLY, logarithm, y), 0);
    }
    return power_by_slices(call, x, y);
}
