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

hn_node *hn_builder_add(hn_builder *b, hn_node draft) {
    hn_node *node = NULL;
    draft.name = draft.name ? draft.name : b->name;
    if (b->status == HUNCH_OK) {
        b->status = hn_node_add(b->arena, draft, &node, b->error);
    }
    return node;
}

hn_node *hn_emit_constant(hn_builder *b, hn_shape shape, float **values) {
    const size_t count = hn_shape_count(shape);
    if (count > HN_MAX_ELEMENTS || (b->floats_made += count) > MOST_FLOATS) {
        hn_builder_fail(b, HUNCH_ERROR_LIMIT, "a constant of shape %s is past the limit on weights",
                        hn_shape_format(shape).text);
    }
    *values = hn_builder_alloc(b, count, sizeof **values);
    return *values
               ? hn_builder_add(b, (hn_node){.op = HN_OP_CONSTANT, .shape = shape, .data = *values})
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

bool hn_is_scalar(const hn_node *node, float *value) {
    if (!hn_is_constant(node) || hn_shape_count(node->shape) != 1) {
        return false;
    }
    *value = hn_floats_of(node)[0];
    return true;
}
