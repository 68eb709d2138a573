#include "quant/builder.h"

#include <stdarg.h>
#include <stdio.h>

#define MOST_FLOATS ((size_t)1 << 30)

void hn_builder_fail(hn_builder *b, hunch_status status, const char *format, ...) {
    if (b->status != HUNCH_OK) {
        return;
    }
    char message[sizeof b->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    b->status = hn_fail(b->error, status, "%s", message);
}

void *hn_builder_alloc(hn_builder *b, size_t count, size_t size) {
    void *memory = b->status == HUNCH_OK ? hn_arena_alloc(b->arena, count, size) : NULL;
    if (!memory) {
        hn_builder_fail(b, HUNCH_ERROR_MEMORY, "out of memory");
    }
    return memory;
}

hn_node *hn_emit(hn_builder *b, hn_node draft) {
    if (b->status != HUNCH_OK) {
        return NULL;
    }
    bool constant = draft.input_count > 0;
    for (size_t i = 0; i < draft.input_count; i++) {
        constant &= hn_is_constant(draft.inputs[i]);
    }
    draft.name = draft.name ? draft.name : b->name;
    hn_node *node = NULL;
    b->status = hn_node_add(b->arena, draft, &node, b->error);
    return node && constant ? hn_fold(b, node) : node;
}

hn_node *hn_emit_constant(hn_builder *b, hn_shape shape, float **values) {
    const size_t count = hn_shape_count(shape);
    if (count > HN_MAX_ELEMENTS || (b->floats_made += count) > MOST_FLOATS) {
        hn_builder_fail(b, HUNCH_ERROR_LIMIT, "a constant of shape %s is past the limit on weights",
                        hn_shape_format(shape).text);
    }
    *values = hn_builder_alloc(b, count, sizeof **values);
    return *values ? hn_emit(b, (hn_node){.op = HN_OP_CONSTANT, .shape = shape, .data = *values})
                   : NULL;
}

hn_node *hn_emit_filled(hn_builder *b, hn_shape shape, float value) {
    float *values = NULL;
    hn_node *constant = hn_emit_constant(b, shape, &values);
    const size_t count = constant ? hn_shape_count(shape) : 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = value;
    }
    return constant;
}

hn_node *hn_emit_scalar(hn_builder *b, float value) {
    return hn_emit_filled(b, (hn_shape){0}, value);
}

hn_node *hn_emit_unary(hn_builder *b, hn_op op, hn_node *x) {
    return hn_emit(b, (hn_node){.op = op, HN_INPUTS(x)});
}

hn_node *hn_emit_binary(hn_builder *b, hn_op op, hn_node *left, hn_node *right) {
    return hn_emit(b, (hn_node){.op = op, HN_INPUTS(left, right)});
}

hn_node *hn_emit_clamp(hn_builder *b, hn_node *x, hn_interval range) {
    if (!(range.low < range.high)) {
        hn_builder_fail(b, HUNCH_ERROR_UNSUPPORTED, "it clamps everything to one value");
    }
    return hn_emit(b, (hn_node){.op = HN_OP_CLAMP, HN_INPUTS(x), .clamp = range});
}

hn_node *hn_emit_reshape(hn_builder *b, hn_node *x, hn_shape shape) {
    if (x && x->op == HN_OP_RESHAPE && !hn_shape_equal(x->shape, shape)) {
        x = x->inputs[0];
    }
    if (!x || hn_shape_equal(x->shape, shape)) {
        return x;
    }
    return hn_emit(b, (hn_node){.op = HN_OP_RESHAPE, HN_INPUTS(x), .shape = shape});
}

hn_node *hn_emit_transpose(hn_builder *b, hn_node *x, const size_t *order) {
    if (!x) {
        return NULL;
    }
    hn_node draft = {.op = HN_OP_TRANSPOSE, HN_INPUTS(x), .shape = x->shape};
    bool moves = false;
    size_t previous = 0;
    for (size_t axis = 0; axis < x->shape.rank; axis++) {
        draft.attributes.order[axis] = order[axis];
        draft.shape.dims[axis] = x->shape.dims[order[axis]];
        if (draft.shape.dims[axis] != 1) {
            moves |= order[axis] < previous;
            previous = order[axis];
        }
    }
    return moves ? hn_emit(b, draft) : hn_emit_reshape(b, x, draft.shape);
}

bool hn_is_scalar(const hn_node *node, float *value) {
    if (!hn_is_constant(node) || hn_shape_count(node->shape) != 1) {
        return false;
    }
    *value = hn_floats_of(node)[0];
    return true;
}
