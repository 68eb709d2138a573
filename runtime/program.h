// A graph made ready to run: packed weights, a place for each tensor, and a list of steps.
//
// A step is one of Hunch's kernels, or one of XNNPACK's operators, called directly rather than
// through its subgraph API. That lets layers write straight into a concatenation, mix precisions
// freely, and be watched one by one.
#ifndef HUNCH_RUNTIME_PROGRAM_H
#define HUNCH_RUNTIME_PROGRAM_H

#include "core/graph/graph.h"

typedef struct hn_program hn_program;
typedef struct hn_kernels hn_kernels;
typedef struct hn_site hn_site;

typedef struct hn_program_options {
    size_t threads; // 0 is taken as 1.
    bool fp16;      // Whether to compute fp16 tensors in fp16, rather than widen them to fp32.
    bool poison;    // Fills each node's working memory with rubbish first, to show who reads it.
    const hn_kernels *kernels;     // NULL leaves every node to its general method.
    const _Atomic bool *cancelled; // NULL, or a flag that ends a run early.
} hn_program_options;

// Adds the steps that compute a node.
typedef hunch_status hn_prepare(const hn_site *site);

// A way to compute a node.
typedef struct hn_method {
    const char *name;
    hn_prepare *prepare;       // NULL if the node needs no steps.
    const hn_kernels *kernels; // NULL for a general method, which runs on any CPU.
    size_t taps[2];            // Of Winograd's form, down and across. 1 stands for a plain sum.
    bool needs_pool;           // Whether only a pthreadpool can share out its work.
} hn_method;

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

// Takes a method for each node, which runtime/choice.h chooses. The graph must outlive the program.
hunch_status hn_program_assemble(const hn_graph *graph, hn_program_options options,
                                 const hn_method *methods, hn_program **program,
                                 hunch_error *error);

// Accepts NULL.
void hn_program_free(hn_program *program);

// These stay where they are for the life of the program, and a run does not change the input.
float *hn_program_input(const hn_program *program);
const float *hn_program_output(const hn_program *program);
const float *hn_program_named_output(const hn_program *program, const char *name); // Or NULL.

// These have an entry for each node.
const hn_place *hn_program_places(const hn_program *program);
const hn_method *hn_program_methods(const hn_program *program);

// Takes a zeroed observer for none. The other threads go to sleep at the end.
hunch_status hn_program_run(hn_program *program, hn_observer observer, hunch_error *error);

#endif
