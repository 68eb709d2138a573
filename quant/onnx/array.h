// Constants of any type, element by element and exactly.
//
// A constant's node holds floats, so that one set of operators can move them all. An integer that a
// float cannot hold is a NaN there, whose payload is its place in hn_importing's `wide`.
#ifndef HUNCH_QUANT_ONNX_ARRAY_H
#define HUNCH_QUANT_ONNX_ARRAY_H

#include "quant/onnx/import.h"

typedef long double hn_number; // It holds every integer of 64 bits.

// After a failure it is empty.
typedef struct hn_array {
    hn_importing *file;
    hn_value value; // In the plain layout.
    hn_shape shape;
    size_t count;
} hn_array;

// Refuses a value that is not a constant.
hn_array hn_array_of(const hn_call *call, hn_value value);

// A constant of zeros.
hn_array hn_array_make(hn_importing *file, hn_shape shape, int32_t type);

// Only a copy, or what hn_array_make gives, may be changed.
hn_array hn_array_copy(hn_array array);

// Repeated to a shape that it broadcasts to.
hn_array hn_array_expand(hn_array array, hn_shape shape);

hn_number hn_array_get(hn_array array, size_t index);

// Rounds, or truncates and wraps round, as ONNX's Cast does.
void hn_array_set(hn_array array, size_t index, hn_number number);

// An element as a place among `length`, which may count from the end. Fails, with 0, if it is none.
size_t hn_array_place(hn_array array, size_t index, size_t length);

// Whether a value is a constant with an integer that floats would not compute on exactly.
bool hn_value_is_wide(hn_value value);

// The rows that run along one axis.
typedef struct hn_lanes {
    size_t count, length, step;
} hn_lanes;

static inline hn_lanes hn_lanes_of(hn_shape shape, size_t axis) {
    const size_t step = hn_shape_span(shape, axis + 1, shape.rank);
    return (hn_lanes){hn_shape_span(shape, 0, axis) * step, shape.dims[axis], step};
}

static inline size_t hn_lanes_index(hn_lanes lanes, size_t lane, size_t place) {
    return (lane / lanes.step * lanes.length + place) * lanes.step + lane % lanes.step;
}

#endif
