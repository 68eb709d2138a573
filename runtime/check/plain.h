// Every operator in plain C, one element at a time: what the fast code is checked against.
#ifndef HUNCH_RUNTIME_CHECK_PLAIN_H
#define HUNCH_RUNTIME_CHECK_PLAIN_H

#include "runtime/program.h"

// A right result is within `slack` of `value`.
typedef struct hn_estimate {
    double value, slack;
} hn_estimate;

// An element of a node's result, worked out from its inputs as they lie now. The slack allows for
// the rounding of its type, and of its method.
hn_estimate hn_plain_estimate(const hn_node *node, hn_method method, const hn_place *places,
                              size_t index);

// The number that an element of a node's result stands for, as it lies now.
double hn_plain_read(const hn_node *node, const hn_place *places, size_t index);

#endif
