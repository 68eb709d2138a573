// Operators that leave a computed tensor as it is.
#include "quant/onnx/operators.h"

hn_value hn_import_identity(const hn_call *call) {
    return call->in[0];
}

hn_value hn_import_dropout(const hn_call *call) {
    return hn_call_float(call, NULL, 2, 0) != 0
               ? hn_refuse(call, "it is in training mode; call eval() before exporting")
               : call->in[0];
}

hn_value hn_value_convert(const hn_call *call, hn_value x, int32_t type) {
    if (x.type == type ||
        (hn_onnx_is_float(x.type) && (type == HN_TYPE(FLOAT) || type == HN_TYPE(DOUBLE)))) {
        x.type = type;
        return x;
    }
    const hn_array from = hn_array_of(call, x);
    const hn_array to = hn_array_make(call->file, from.shape, type);
    for (size_t i = 0; i < to.count; i++) {
        hn_array_set(to, i, hn_array_get(from, i));
    }
    return to.value;
}

hn_value hn_import_cast(const hn_call *call) {
    const int64_t stated = call->in_count > 1 ? call->in[1].type : hn_call_int(call, "to", 0);
    const int64_t type = stated ? stated : HN_TYPE(FLOAT);
    hn_value x = call->in[0];
    if (!hn_onnx_type_size(type)) {
        return hn_refuse(call, "its type (%lld) is not supported", (long long)type);
    }
    if (hn_value_is_quantised(x)) { // PyTorch restates its type.
        return type == x.type ? x : hn_refuse(call, "it changes the type of a quantised tensor");
    }
    if (!hn_is_constant(x.node) && hn_onnx_is_float(type)) {
        x.type = (int32_t)type; // It keeps the precision that the model is converted to.
        return x;
    }
    return hn_value_convert(call, x, (int32_t)type);
}
