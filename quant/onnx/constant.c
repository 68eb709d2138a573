// Operators that make constants, and those that measure a shape.
#include "quant/onnx/operators.h"

static hn_value integers(const hn_call *call, hn_shape shape, const int64_t *list) {
    const hn_array array = hn_array_make(call->file, shape, HN_TYPE(INT64));
    for (size_t i = 0; i < array.count; i++) {
        hn_array_set(array, i, list[i]);
    }
    return array.value;
}

hn_value hn_import_constant(const hn_call *call) {
    const Onnx__AttributeProto *a = call->proto->n_attribute ? call->proto->attribute[0] : NULL;
    if (a && a->t) {
        return hn_onnx_tensor(call->file, a->t);
    }
    if (a && (a->has_f || a->has_i)) {
        return a->has_f ? hn_value_of(hn_emit_scalar(call->b, a->f))
                        : integers(call, (hn_shape){0}, &a->i);
    }
    if (a && a->n_floats) {
        const hn_node draft = {
            .op = HN_OP_CONSTANT, .shape = HN_SHAPE(a->n_floats), .data = a->floats};
        return hn_value_of(hn_emit(call->b, draft));
    }
    return a && a->type == ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__INTS
               ? integers(call, HN_SHAPE(a->n_ints), a->ints)
               : hn_refuse(call, "its value is not made of numbers");
}

hn_value hn_import_constant_of_shape(const hn_call *call) {
    const Onnx__AttributeProto *a = hn_onnx_attribute(call->proto, "value");
    const hn_value fill =
        a && a->t ? hn_onnx_tensor(call->file, a->t) : hn_value_of(hn_emit_scalar(call->b, 0));
    float value = 0;
    if (!hn_is_scalar(fill.node, &value)) {
        return hn_reject(call, "its value must be one number");
    }
    const hn_shape shape = hn_call_shape(call, hn_call_ints(call, NULL, 0));
    return hn_value_like(fill, hn_emit_filled(call->b, shape, value));
}

static size_t position(int64_t index, size_t rank) {
    index += index < 0 ? (int64_t)rank : 0;
    return index < 0 ? 0 : index > (int64_t)rank ? rank : (size_t)index;
}

hn_value hn_import_shape(const hn_call *call) {
    const hn_shape shape = hn_value_shape(call->in[0]);
    const size_t end = position(hn_call_int(call, "end", HN_MAX_RANK), shape.rank);
    int64_t dims[HN_MAX_RANK] = {0};
    size_t count = 0;
    for (size_t axis = position(hn_call_int(call, "start", 0), shape.rank); axis < end; axis++) {
        dims[count++] = (int64_t)shape.dims[axis];
    }
    return integers(call, HN_SHAPE(count), dims);
}

hn_value hn_import_size(const hn_call *call) {
    return integers(call, (hn_shape){0},
                    &(int64_t){(int64_t)hn_shape_count(call->in[0].node->shape)});
}

static hn_number number_at(const hn_call *call, size_t input) {
    return hn_array_get(hn_array_of(call, call->in[input]), 0);
}

static size_t length_of(hn_number number) {
    return (size_t)fminl(fmaxl(number, 0), 0x1p31);
}

// ONNX Runtime counts the steps in double precision.
hn_value hn_import_range(const hn_call *call) {
    const hn_number start = number_at(call, 0);
    const hn_number step = number_at(call, 2);
    const hn_number span = number_at(call, 1) - start;
    const size_t count = length_of(ceil((double)(span / step)));
    const hn_array range = hn_array_make(call->file, HN_SHAPE(count), call->in[0].type);
    for (size_t i = 0; i < range.count; i++) {
        hn_array_set(range, i, start + (hn_number)i * step);
    }
    return range.value;
}

hn_value hn_import_eye_like(const hn_call *call) {
    const hn_shape shape = hn_value_shape(call->in[0]);
    const int64_t type = hn_call_int(call, "dtype", call->in[0].type);
    if (shape.rank != 2 || (type && !hn_onnx_type_size(type))) {
        return hn_refuse(call, "it must make a matrix of numbers");
    }
    const hn_array eye = hn_array_make(call->file, shape, (int32_t)type);
    for (size_t i = 0; i < eye.count; i++) {
        const int64_t diagonal = (int64_t)(i % shape.dims[1]) - (int64_t)(i / shape.dims[1]);
        hn_array_set(eye, i, diagonal == hn_call_int(call, "k", 0));
    }
    return eye.value;
}

hn_value hn_import_one_hot(const hn_call *call) {
    const hn_array indices = hn_array_of(call, call->in[0]);
    const hn_array values = hn_array_of(call, call->in[2]);
    if (indices.shape.rank == HN_MAX_RANK) {
        return hn_refuse(call, "it is past the limit of %d axes", HN_MAX_RANK);
    }
    hn_shape shape = {.rank = indices.shape.rank + 1};
    const size_t axis = hn_call_axis(call, hn_call_int(call, "axis", -1), shape.rank);
    for (size_t i = 0; i < shape.rank; i++) {
        shape.dims[i] =
            i == axis ? length_of(number_at(call, 1)) : indices.shape.dims[i - (i > axis)];
    }
    const hn_array result = hn_array_make(call->file, shape, values.value.type);
    const hn_lanes lanes = hn_lanes_of(shape, axis);
    for (size_t i = 0; i < result.count; i++) {
        const size_t lane = i / lanes.length;
        const hn_number index = truncl(hn_array_get(indices, lane));
        const bool hot = index + (index < 0 ? (hn_number)lanes.length : 0) == i % lanes.length;
        hn_array_set(result, hn_lanes_index(lanes, lane, i % lanes.length),
                     hn_array_get(values, hot));
    }
    return result.value;
}
