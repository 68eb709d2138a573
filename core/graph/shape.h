// The shapes and element types of tensors. The last axis is contiguous, and images are NHWC.
#ifndef HUNCH_CORE_GRAPH_SHAPE_H
#define HUNCH_CORE_GRAPH_SHAPE_H

#include "core/error.h"

#define HN_MAX_RANK 6
#define HN_MAX_ELEMENTS ((size_t)1 << 28)

typedef enum hn_type {
    HN_FP32,
    HN_FP16,
    HN_INT8,
    HN_TYPE_COUNT,
} hn_type;

static inline size_t hn_type_size(hn_type type) {
    return type == HN_FP32 ? 4 : type == HN_FP16 ? 2 : 1;
}

typedef struct hn_shape {
    size_t rank;
    size_t dims[HN_MAX_RANK];
} hn_shape;

#define HN_SHAPE(...) ((hn_shape){sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t), {__VA_ARGS__}})

// The product of the axes from `first` up to `end`, or SIZE_MAX if that overflows.
size_t hn_shape_span(hn_shape shape, size_t first, size_t end);

static inline size_t hn_shape_count(hn_shape shape) {
    return hn_shape_span(shape, 0, shape.rank);
}

// A tensor as a matrix: its last axis is the channels, and the others make the rows.
static inline size_t hn_shape_channels(hn_shape shape) {
    return shape.rank ? shape.dims[shape.rank - 1] : 1;
}

static inline size_t hn_shape_rows(hn_shape shape) {
    return shape.rank ? hn_shape_span(shape, 0, shape.rank - 1) : 1;
}

bool hn_shape_equal(hn_shape a, hn_shape b);

// The same shape with leading axes of 1, so that it has at least `rank`.
hn_shape hn_shape_widen(hn_shape shape, size_t rank);

// NumPy's broadcasting. Returns false if the shapes do not go together.
bool hn_shape_broadcast(hn_shape a, hn_shape b, hn_shape *result);

typedef struct hn_shape_text {
    char text[HN_MAX_RANK * 22 + 3];
} hn_shape_text;

// Such as "[1, 224, 224, 3]".
hn_shape_text hn_shape_format(hn_shape shape);

#endif
