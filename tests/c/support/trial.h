// Small graphs of seeded random shapes and values, for testing kernels. A failure ends the test.
#ifndef HUNCH_TESTS_SUPPORT_TRIAL_H
#define HUNCH_TESTS_SUPPORT_TRIAL_H

#include <stdint.h>

#include "runtime/program.h"

typedef struct trial {
    hn_arena arena;
    uint64_t seed, draws;
    hn_graph graph;
} trial;

size_t trial_between(trial *t, size_t low, size_t high); // Both ends are included.
float trial_real(trial *t, float low, float high);
hn_format trial_format(trial *t, hn_type type);

hn_node *trial_add(trial *t, hn_node draft);
hn_node *trial_vector(trial *t, size_t count, float low, float high);
hn_node *trial_convert(trial *t, hn_node *x, hn_format format);

// In int8 it holds any bytes but -128, whatever the range.
hn_node *trial_constant(trial *t, hn_shape shape, hn_type type, float low, float high);

// Sets the graph's input, and gives it in that type.
hn_node *trial_input(trial *t, hn_shape shape, hn_type type);

// Runs the graph on values from -1 to 1, the same ones each time, with its scratch poisoned, and
// checks each node against plain C. Nodes of the kind `op` get the method, if it has a `prepare`,
// and all others their general one. The caller frees the program.
hn_program *trial_run(trial *t, size_t threads, hn_op op, hn_method method);

#endif
