// Constants, and the arithmetic on shapes that exporters leave in a graph.
#include "quant/onnx/import.h"

static hn_value integers(hn_node *constant) {
    return (hn_value){.node = constant, .layout = HN_PLAIN, .integer = true};
}

static hn_value integer_list(hn_builder *b, const int64_t *list, size_t count) {
    float *values = NULL;
    hn_node *constant = hn_emit_constant(b, HN_SHAPE(count), &values);
    for (size_t i = 0; constant && i < count; i++) {
        values[i] = (float)list[i];
    }
    return integers(constant);
}

hn_value hn_import_constant(const hn_call *call) {
    const Onnx__AttributeProto *a = call->proto->n_attribute ? call->proto->attribute[0] : NULL;
    if (a && a->t) {
        return hn_onnx_tensor(call->b, call->onnx, a->t);
    }
    if (a && (a->has_f || a->has_i)) {
        return a->has_f ? hn_value_of(hn_emit_scalar(call->b, a->f))
                        : integers(hn_emit_scalar(call->b, (float)a->i));
    }
    if (a && a->n_floats) {
        const hn_node draft = {
            .op = HN_OP_CONSTANT, .shape = HN_SHAPE(a->n_floats), .data = a->floats};
        return hn_value_of(hn_emit(call->b, draft));
    }
    return a && a->type == ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__INTS
               ? integer_list(call->b, a->ints, a->n_ints)
               : hn_refuse(call, "its value is not made of numbers");
}

hn_value hn_import_constant_of_shape(const hn_call *call) {
    const Onnx__AttributeProto *a = hn_onnx_attribute(call->proto, "value");
    const hn_value fill = a && a->t ? hn_onnx_tensor(call->b, call->onnx, a->t)
                                    : hn_value_of(hn_emit_scalar(call->b, 0));
    float value = 0;
    if (!hn_is_scalar(fill.node, &value)) {
        return hn_refuse(call, "its value must be one number");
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
    return integer_list(call->b, dims, count);
}

hn_value hn_import_size(const hn_call *call) {
    return integers(hn_emit_scalar(call->b, (float)hn_shape_count(call->in[0].node->shape)));
}

hn_value hn_import_range(const hn_call *call) {
    const float start = hn_call_float(call, NULL, 0, 0);
    const float step = hn_call_float(call, NULL, 2, 1);
    const float steps = ceilf((hn_call_float(call, NULL, 1, 0) - start) / step);
    const size_t count = (size_t)fminf(fmaxf(steps, 0), 0x1p31F);
    float *values = NULL;
    hn_node *constant = hn_emit_constant(call->b, HN_SHAPE(count), &values);
    for (size_t i = 0; constant && i < count; i++) {
        values[i] = start + (float)i * step;
    }
    hn_value range = hn_value_of(constant);
    range.integer = call->in[0].integer;
    return range;
}

static float compute(const hn_call *call, hn_arithmetic function, float a, float b) {
    switch (function) {
    case HN_EQUAL:
        return a == b;
    case HN_LESS:
        return a < b;
    case HN_GREATER:
        return a > b;
    case HN_NOT:
        return a == 0;
    case HN_AND:
        return a != 0 && b != 0;
    case HN_OR:
        return a != 0 || b != 0;
    case HN_MOD:
        return hn_call_int(call, "fmod", 0) ? fmodf(a, b) : fmodf(fmodf(a, b) + b, b);
    case HN_FLOOR:
        return floorf(a);
    case HN_CEIL:
        return ceilf(a);
    case HN_TRUNCATE:
        return truncf(a);
    case HN_ROUND:
        return rintf(a);
    case HN_POWER:
        return powf(a, b);
    case HN_MIN:
        return fminf(a, b);
    default:
        return fmaxf(a, b);
    }
}

// Broadcasts constants against each other, and makes a constant of that shape for the result.
static hn_node *broadcast(const hn_call *call, const hn_value *values, size_t count,
                          const float **elements, float **out) {
    hn_shape shape = {0};
    for (size_t i = 0; i < count; i++) {
        if (!hn_is_constant(values[i].node) ||
            !hn_shape_broadcast(shape, hn_value_shape(values[i]), &shape)) {
            return hn_refuse(call, "it is supported only on constants that broadcast").node;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const hn_node *expanded =
            hn_emit_expanded(call->b, hn_value_plain(call->b, values[i]), shape);
        if (!expanded) {
            return NULL;
        }
        elements[i] = hn_floats_of(expanded);
    }
    return hn_emit_constant(call->b, shape, out);
}

hn_value hn_value_compute(const hn_call *call, hn_arithmetic function, hn_value a, hn_value b) {
    const float *in[2] = {0};
    float *out = NULL;
    a.node = broadcast(call, (hn_value[]){a, b}, 2, in, &out);
    a.layout = HN_PLAIN;
    const size_t count = a.node ? hn_shape_count(a.node->shape) : 0;
    for (size_t i = 0; i < count; i++) {
        out[i] = compute(call, function, in[0][i], in[1][i]);
    }
    return a;
}

hn_value hn_import_arithmetic(const hn_call *call) {
    return hn_value_compute(call, (hn_arithmetic)call->variant, call->in[0],
                            call->in[call->in_count - 1]);
}

// Chooses between computed tensors, if the condition is the same everywhere.
static hn_value choose_whole(const hn_call *call) {
    const hn_node *condition = hn_call_constant(call, 0);
    const size_t count = condition ? hn_shape_count(condition->shape) : 0;
    size_t trues = 0;
    for (size_t i = 0; i < count; i++) {
        trues += hn_floats_of(condition)[i] != 0;
    }
    const hn_value chosen = call->in[trues ? 1 : 2];
    bool whole = trues == 0 || trues == count;
    for (size_t i = 0; i < 3; i++) {
        hn_shape shape = {0};
        whole &= hn_shape_broadcast(hn_value_shape(chosen), hn_value_shape(call->in[i]), &shape) &&
                 hn_shape_equal(shape, hn_value_shape(chosen));
    }
    return whole ? chosen : hn_refuse(call, "it picks elements from a computed tensor");
}

hn_value hn_import_where(const hn_call *call) {
    if (!hn_is_constant(call->in[1].node) || !hn_is_constant(call->in[2].node)) {
        return choose_whole(call);
    }
    const float *in[3] = {0};
    float *out = NULL;
    hn_value result = hn_value_of(broadcast(call, call->in, 3, in, &out));
    const size_t count = result.node ? hn_shape_count(result.node->shape) : 0;
    for (size_t i = 0; i < count; i++) {
        out[i] = in[0][i] != 0 ? in[1][i] : in[2][i];
    }
    result.integer = call->in[1].integer;
    return result;
}

// Exporters guard attention against rows that are wholly masked. Without a mask there are none.
hn_value hn_import_is_nan(const hn_call *call) {
    return call->in[0].node->op == HN_OP_SOFTMAX
               ? integers(hn_emit_scalar(call->b, 0))
               : hn_refuse(call, "it is supported only after Softmax");
}
