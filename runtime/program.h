// A graph made ready to run: packed weights, a place for each tensor, and a list of steps.
//
// Steps are mostly XNNPACK's operators, called directly rather than through its subgraph API. That
// lets layers write straight into a concatenation, mix precisions freely, and be watched one by
// one.
#ifndef HUNCH_RUNTIME_PROGRAM_H
#define HUNCH_RUNTIME_PROGRAM_H

#include <pthreadpool.h>

#include "core/graph.h"

typedef struct hn_program hn_program;

typedef struct hn_program_options {
    pthreadpool_t pool; // NULL runs on the calling thread.
    bool fp16;          // Whether to compute fp16 tensors in fp16, rather than widen them to fp32.
    bool portable;      // Leaves out the kernels in vnni/, so that tests can compare the two.
} hn_program_options;

// Where a node's result lies.
typedef struct hn_place {
    void *data;
    hn_type type;
    size_t stride; // Elements from one row to the next.
} hn_place;

// Is shown each node that is not a constant, as soon as it has been computed, and may change it.
typedef struct hn_observer {
    void (*see)(void *context, const hn_node *node, hn_place place);
    void *context;
} hn_observer;

// The graph and the pool must outlive the program.
hunch_status hn_program_create(const hn_graph *graph, hn_program_options options,
                               hn_program **program, hunch_error *error);

// Accepts NULL.
void hn_program_free(hn_program *program);

// These stay where they are for the life of the program, and a run does not change the input.
float *hn_program_input(const hn_program *program);
const float *hn_program_output(const hn_program *program);

// Takes a zeroed observer for none. The pool's threads go to sleep at the end.
hunch_status hn_program_run(hn_program *program, hn_observer observer, hunch_error *error);

#endif
