// Graphs that are already quantised, with QuantizeLinear and DequantizeLinear around each tensor.
//
// Weights become floats on their grid, which the quantiser finds again. An activation becomes a
// clamp to its range, with the stated scale and zero point left in its format.
#include "quant/onnx/operators.h"

// The scale (input 1) or the zero point (input 2), shaped to broadcast over the tensor.
static hn_value parameter(const hn_call *call, size_t index) {
    const hn_value value = hn_call_input(call, index).node
                               ? hn_value_convert(call, call->in[index], HN_TYPE(FLOAT))
                               : hn_value_of(hn_emit_scalar(call->b, 0));
    if (hn_call_int(call, "block_size", 0)) {
        return hn_refuse(call, "quantisation in blocks is not supported");
    }
    if (hn_shape_count(hn_value_shape(value)) == 1) {
        return hn_value_reshape(call->b, value, (hn_shape){0});
    }
    const size_t rank = hn_value_shape(call->in[0]).rank;
    return hn_value_along(call->b, value, hn_call_axis(call, hn_call_int(call, "axis", 1), rank),
                          rank);
}

hn_value hn_import_quantize(const hn_call *call) {
    hn_builder *b = call->b;
    const int64_t stated =
        hn_call_input(call, 2).node ? call->in[2].type : hn_call_int(call, "output_dtype", 0);
    const int32_t type = stated == HN_TYPE(INT8) ? HN_TYPE(INT8) : HN_TYPE(UINT8);
    if (stated != type && (stated || hn_call_input(call, 2).node)) {
        return hn_refuse(call, "only 8-bit quantisation is supported");
    }
    const float lowest = type == HN_TYPE(UINT8) ? 0 : INT8_MIN;
    hn_value x = hn_value_convert(call, call->in[0], HN_TYPE(FLOAT));
    if (hn_is_constant(x.node)) {
        x = hn_value_binary(b, HN_OP_DIVIDE, x, parameter(call, 1));
        x = hn_value_binary(b, HN_OP_ADD, hn_value_compute(call, HN_ROUND, x, x),
                            parameter(call, 2));
        return hn_value_convert(call, hn_value_clamp(b, x, lowest, lowest + 255), type);
    }
    const float scale = hn_call_float(call, NULL, 1, 1);
    const float zero = hn_call_float(call, NULL, 2, 0) - lowest;
    if (!(zero >= 0 && zero <= 255)) {
        return hn_refuse(call, "its zero point is out of range");
    }
    x.node = hn_emit_clamp(b, x.node, (hn_interval){-zero * scale, (255 - zero) * scale});
    if (x.node) {
        x.node->format.scale = scale;
        x.node->format.zero_point = (int)zero + INT8_MIN;
    }
    x.type = type;
    return x;
}

hn_value hn_import_dequantize(const hn_call *call) {
    hn_value x = call->in[0];
    if (hn_is_constant(x.node)) {
        x = hn_value_binary(call->b, HN_OP_SUBTRACT, hn_value_convert(call, x, HN_TYPE(FLOAT)),
                            parameter(call, 2));
        return hn_value_binary(call->b, HN_OP_MULTIPLY, x, parameter(call, 1));
    }
    const hn_node *source = x.node; // Padding and joining bring in elements from elsewhere.
    while (hn_op_keeps_format(source->op) && source->op != HN_OP_PAD && source->input_count == 1) {
        source = source->inputs[0];
    }
    const float zero = hn_call_float(call, NULL, 2, 0) + (x.type == HN_TYPE(UINT8) ? INT8_MIN : 0);
    x.type = HN_TYPE(FLOAT);
    return source->format.scale == hn_call_float(call, NULL, 1, 1) &&
                   (float)source->format.zero_point == zero
               ? x
               : hn_refuse(call, "it does not undo a QuantizeLinear of the same scale and zero");
}
