// An ONNX node's attributes, and the constant inputs that stand for them.
#include <string.h>

#include "quant/onnx/array.h"

const Onnx__AttributeProto *hn_onnx_attribute(const Onnx__NodeProto *node, const char *name) {
    for (size_t i = 0; name && i < node->n_attribute; i++) {
        if (node->attribute[i]->name && strcmp(node->attribute[i]->name, name) == 0) {
            return node->attribute[i];
        }
    }
    return NULL;
}

// Of another type, its value would be read as 0.
static const Onnx__AttributeProto *typed(const hn_call *call, const char *name, int type) {
    const Onnx__AttributeProto *attribute = hn_onnx_attribute(call->proto, name);
    if (attribute && attribute->type && (int)attribute->type != type) {
        (void)hn_reject(call, "its %s is of the wrong type", name);
    }
    return attribute;
}

#define TYPED(call, name, type) typed(call, name, ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__##type)

int64_t hn_call_int(const hn_call *call, const char *name, int64_t fallback) {
    const Onnx__AttributeProto *attribute = TYPED(call, name, INT);
    return attribute ? attribute->i : fallback;
}

size_t hn_call_choose(const hn_call *call, const char *name, const char *const *texts) {
    const Onnx__AttributeProto *attribute = hn_onnx_attribute(call->proto, name);
    if (!attribute) {
        return 0;
    }
    const ProtobufCBinaryData text = attribute->s;
    for (size_t i = 0; texts[i]; i++) {
        if (text.len == strlen(texts[i]) && memcmp(text.data, texts[i], text.len) == 0) {
            return i;
        }
    }
    (void)hn_refuse(call, "its %s \"%.*s\" is not supported", name,
                    (int)(text.len < 40 ? text.len : 40), text.len ? (const char *)text.data : "");
    return 0;
}

hn_node *hn_call_constant(const hn_call *call, size_t input) {
    const hn_value value = hn_call_input(call, input);
    if (!hn_is_constant(value.node)) {
        return hn_refuse(call, "its input %zu must be a constant", input + 1).node;
    }
    return hn_value_plain(call->b, value);
}

hn_ints hn_call_ints(const hn_call *call, const char *name, size_t input) {
    const Onnx__AttributeProto *attribute = TYPED(call, name, INTS);
    if (attribute) {
        return (hn_ints){attribute->ints, attribute->n_ints};
    }
    if (!hn_call_input(call, input).node || !hn_call_constant(call, input)) {
        return (hn_ints){0};
    }
    const hn_array array = hn_array_of(call, call->in[input]);
    int64_t *values = hn_builder_alloc(call->b, array.count, sizeof *values);
    for (size_t i = 0; values && i < array.count; i++) { // No axis is longer, and no sum overflows.
        values[i] = (int64_t)fmaxl(fminl(hn_array_get(array, i), 0x1p31), -0x1p31);
    }
    return (hn_ints){values, values ? array.count : 0};
}

float hn_call_float(const hn_call *call, const char *name, size_t input, float fallback) {
    const Onnx__AttributeProto *attribute = TYPED(call, name, FLOAT);
    const hn_node *node = hn_call_input(call, input).node;
    float value = attribute ? attribute->f : fallback;
    if (node && !hn_is_scalar(node, &value)) {
        (void)hn_refuse(call, "its input %zu must be one constant number", input + 1);
    } else if (node) {
        value = (float)hn_array_get(hn_array_of(call, call->in[input]), 0);
    }
    return value;
}

size_t hn_call_axis(const hn_call *call, int64_t axis, size_t rank) {
    if (axis < -(int64_t)rank || axis >= (int64_t)rank) {
        (void)hn_reject(call, "there is no axis %lld among %zu", (long long)axis, rank);
        return 0;
    }
    return (size_t)(axis < 0 ? axis + (int64_t)rank : axis);
}

unsigned hn_call_axes(const hn_call *call, hn_ints axes, size_t rank) {
    unsigned bits = 0;
    for (size_t i = 0; i < axes.count; i++) {
        const unsigned bit = 1U << hn_call_axis(call, axes.values[i], rank);
        if (bits & bit) {
            (void)hn_reject(call, "it lists an axis twice");
        }
        bits |= bit;
    }
    return bits;
}

hn_shape hn_call_shape(const hn_call *call, hn_ints dims) {
    hn_shape shape = {0};
    if (dims.count > HN_MAX_RANK) {
        (void)hn_refuse(call, "it has %zu axes, past the limit of %d", dims.count, HN_MAX_RANK);
        return shape;
    }
    for (; shape.rank < dims.count; shape.rank++) {
        shape.dims[shape.rank] = (size_t)dims.values[shape.rank];
    }
    return shape;
}
