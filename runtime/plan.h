// A graph made ready to run: packed weights, a place for each tensor, and a list of steps.
//
// Steps are mostly XNNPACK's operators, called directly rather than through its subgraph API. That
// lets layers write straight into a concatenation, mix precisions freely, and be watched one by one.
#ifndef HUNCH_RUNTIME_PLAN_H
#define HUNCH_RUNTIME_PLAN_H

#include <pthreadpool.h>

#include "core/graph.h"

typedef struct hn_plan hn_plan;

typedef struct hn_plan_options {
    pthreadpool_t pool; // NULL runs on the calling thread.
    bool fp16;          // Whether to compute fp16 tensors in fp16, rather than widen them to fp32.
} hn_plan_options;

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

// The graph and the pool must outlive the plan.
hunch_status hn_plan_create(const hn_graph *graph, hn_plan_options options, hn_plan **plan,
                            hunch_error *error);

// Accepts NULL.
void hn_plan_free(hn_plan *plan);

// These stay where they are for the life of the plan, and a run does not change the input.
float *hn_plan_input(const hn_plan *plan);
const float *hn_plan_output(const hn_plan *plan);

// Takes a zeroed observer for none. The pool's threads go to sleep at the end.
hunch_status hn_plan_run(hn_plan *plan, hn_observer observer, hunch_error *error);

#endif
