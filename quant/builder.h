// Making float graphs as expressions.
//
// The first failure is kept in the builder, and the call gives NULL. Every call accepts NULL for a
// node and gives NULL in turn, so only code that looks inside a node has to check. An operator
// whose inputs are all constants is computed at once.
#ifndef HUNCH_QUANT_BUILDER_H
#define HUNCH_QUANT_BUILDER_H

#include "core/graph/graph.h"

// Stands for infinity in a constant. A few may be added without overflow.
#define HN_HUGE 1e30F

typedef struct hn_builder {
    hn_arena *arena;
    const char *name;    // For new nodes that have none.
    size_t floats_made;  // Counted against a limit, since a small file can ask for huge constants.
    double work_done;    // Likewise the arithmetic on constants.
    hunch_status status; // Of the first failure,
    hunch_error *error;  // which this describes.
} hn_builder;

// Records a failure, unless there is one already.
void hn_builder_fail(hn_builder *b, hunch_status status, const char *format, ...) HN_PRINTF(3, 4);

// Zeroed memory in the builder's arena.
void *hn_builder_alloc(hn_builder *b, size_t count, size_t size);

// Adds a node as it is, where hn_emit would compute one of constants.
hn_node *hn_builder_add(hn_builder *b, hn_node draft);

hn_node *hn_emit(hn_builder *b, hn_node draft);

// A constant of zeros, and its elements for the caller to fill in.
hn_node *hn_emit_constant(hn_builder *b, hn_shape shape, float **values);
hn_node *hn_emit_filled(hn_builder *b, hn_shape shape, float value);
hn_node *hn_emit_scalar(hn_builder *b, float value);

hn_node *hn_emit_unary(hn_builder *b, hn_op op, hn_node *x);
hn_node *hn_emit_binary(hn_builder *b, hn_op op, hn_node *left, hn_node *right);
hn_node *hn_emit_clamp(hn_builder *b, hn_node *x, hn_interval range);

// These give `x` itself where nothing changes. A transpose that moves only axes of 1 is a reshape.
hn_node *hn_emit_reshape(hn_builder *b, hn_node *x, hn_shape shape);
hn_node *hn_emit_transpose(hn_builder *b, hn_node *x, const size_t *order);

// The elements of a constant at `first` plus a multiple of `steps` along each axis of `shape`.
hn_node *hn_emit_strided(hn_builder *b, const hn_node *constant, hn_shape shape, size_t first,
                         const ptrdiff_t *steps);

// A constant repeated to a shape that it broadcasts to.
hn_node *hn_emit_expanded(hn_builder *b, hn_node *constant, hn_shape shape);

// Computes a checked node whose inputs are constants. Gives it back unless all are in fp32.
hn_node *hn_fold(hn_builder *b, hn_node *node);

static inline bool hn_is_constant(const hn_node *node) {
    return node && node->op == HN_OP_CONSTANT;
}

static inline const float *hn_floats_of(const hn_node *constant) {
    return constant->data;
}

// Whether a node is a constant with one element, which it puts in `value`.
bool hn_is_scalar(const hn_node *node, float *value);

// How far apart neighbours along each axis are, in elements.
void hn_shape_steps(hn_shape shape, ptrdiff_t steps[HN_MAX_RANK]);

#endif
