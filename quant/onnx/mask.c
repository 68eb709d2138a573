// Masks: constants that pick elements, or that hide them behind minus infinity.
#include "quant/onnx/operators.h"

hn_value hn_value_soften(const hn_call *call, hn_value x) {
    if (!hn_is_constant(x.node) || hn_constant_is_finite(x.node)) {
        return x;
    }
    hn_array array = hn_array_of(call, x);
    array.value.type = 0;
    array = hn_array_copy(array);
    const size_t length = hn_shape_channels(array.shape);
    for (size_t i = 0, hidden = 0; i < array.count; i++) {
        const bool hides = hn_array_get(array, i) == -INFINITY;
        hidden = (i % length ? hidden : 0) + hides;
        call->file->masks_a_row |= hidden == length;
        if (hides) {
            hn_array_set(array, i, -HN_HUGE);
        }
    }
    array.value.type = x.type;
    return array.value;
}

static hn_value where_of_constants(const hn_call *call, hn_shape shape, const hn_value values[3]) {
    hn_array arrays[3];
    for (size_t i = 0; i < 3; i++) {
        arrays[i] = hn_array_expand(hn_array_of(call, values[i]), shape);
    }
    const hn_array result = hn_array_make(call->file, shape, values[1].type);
    for (size_t i = 0; i < result.count; i++) {
        hn_array_set(result, i, hn_array_get(arrays[hn_array_get(arrays[0], i) != 0 ? 1 : 2], i));
    }
    return result.value;
}

static hn_value scalar(const hn_call *call, float number) {
    return hn_value_of(hn_emit_scalar(call->b, number));
}

// `x` where the condition is as wanted, and 0 elsewhere.
static hn_value only_where(const hn_call *call, hn_value condition, bool wanted, hn_value x) {
    const hn_value kept = hn_is_constant(x.node) ? x : scalar(call, 1);
    const hn_value zero = scalar(call, 0);
    const hn_value picked =
        hn_value_where(call, condition, wanted ? kept : zero, wanted ? zero : kept);
    return hn_is_constant(x.node) ? hn_value_soften(call, picked)
                                  : hn_value_binary(call->b, HN_OP_MULTIPLY, x, picked);
}

hn_value hn_value_where(const hn_call *call, hn_value condition, hn_value yes, hn_value no) {
    const hn_value values[] = {condition, yes, no};
    hn_shape shape = {0};
    for (size_t i = 0; i < 3; i++) {
        if (!hn_shape_broadcast(shape, hn_value_shape(values[i]), &shape)) {
            return hn_reject(call, "its inputs do not broadcast");
        }
    }
    if (hn_call_failed(call) || (hn_is_constant(yes.node) && hn_is_constant(no.node))) {
        return where_of_constants(call, shape, values);
    }
    const hn_array choices = hn_array_of(call, condition);
    size_t trues = 0;
    for (size_t i = 0; i < choices.count; i++) {
        trues += hn_array_get(choices, i) != 0;
    }
    const hn_value chosen = trues ? yes : no;
    if ((!trues || trues == choices.count) && hn_shape_equal(hn_value_shape(chosen), shape)) {
        return chosen;
    }
    if (!hn_onnx_is_float(yes.type) || !hn_onnx_is_float(no.type)) {
        return hn_reject(call, "it picks from both integers and floats");
    }
    return hn_value_binary(call->b, HN_OP_ADD, only_where(call, condition, true, yes),
                           only_where(call, condition, false, no));
}

hn_value hn_import_where(const hn_call *call) {
    return hn_value_where(call, call->in[0], call->in[1], call->in[2]);
}

// Exporters guard attention against rows that are wholly masked.
hn_value hn_import_is_nan(const hn_call *call) {
    const hn_value x = call->in[0];
    if (hn_is_constant(x.node)) {
        return hn_value_compute(call, HN_IS_NAN, x, x);
    }
    if (x.node->op != HN_OP_SOFTMAX || call->file->masks_a_row) {
        return hn_refuse(call,
                         "it is supported only after a Softmax in which no row is all masked");
    }
    return hn_array_make(call->file, (hn_shape){0}, HN_TYPE(BOOL)).value;
}
