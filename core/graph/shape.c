#include "core/graph/shape.h"

#include <stdio.h>
#include <string.h>

size_t hn_shape_span(hn_shape shape, size_t first, size_t end) {
    size_t product = 1;
    for (size_t axis = first; axis < end; axis++) {
        if (__builtin_mul_overflow(product, shape.dims[axis], &product)) {
            return SIZE_MAX;
        }
    }
    return product;
}

bool hn_shape_equal(hn_shape a, hn_shape b) {
    return a.rank == b.rank && memcmp(a.dims, b.dims, a.rank * sizeof *a.dims) == 0;
}

hn_shape hn_shape_widen(hn_shape shape, size_t rank) {
    if (shape.rank >= rank) {
        return shape;
    }
    hn_shape wide = {.rank = rank};
    const size_t added = rank - shape.rank;
    for (size_t axis = 0; axis < rank; axis++) {
        wide.dims[axis] = axis < added ? 1 : shape.dims[axis - added];
    }
    return wide;
}

bool hn_shape_broadcast(hn_shape a, hn_shape b, hn_shape *result) {
    a = hn_shape_widen(a, b.rank);
    b = hn_shape_widen(b, a.rank);
    *result = a;
    for (size_t axis = 0; axis < a.rank; axis++) {
        if (a.dims[axis] == 1) {
            result->dims[axis] = b.dims[axis];
        } else if (b.dims[axis] != 1 && b.dims[axis] != a.dims[axis]) {
            return false;
        }
    }
    return true;
}

hn_shape_text hn_shape_format(hn_shape shape) {
    hn_shape_text out = {"["};
    size_t used = 1;
    for (size_t axis = 0; axis < shape.rank; axis++) {
        used += (size_t)snprintf(out.text + used, sizeof out.text - used, axis ? ", %zu" : "%zu",
                                 shape.dims[axis]);
    }
    out.text[used] = ']';
    return out;
}
