// What a method is given, to turn a node into steps.
#ifndef HUNCH_RUNTIME_SITE_H
#define HUNCH_RUNTIME_SITE_H

#include <xnnpack.h>

#include "runtime/program.h"
#include "runtime/threads/job.h"

struct hn_site {
    const hn_node *node;
    hn_method method;
    hn_place out; // Only conv and max_pool meet a stride that is not the channel count.
    const hn_place *places;
    size_t threads;
    pthreadpool_t pool; // What XNNPACK's operators will run on, or NULL.
    hn_arena *arena;    // Lives as long as the program.
    hn_program *program;
    hunch_error *error;
};

static inline hn_place hn_site_input(const hn_site *site, size_t index) {
    return site->places[site->node->inputs[index]->index];
}

// Adds a step that runs an XNNPACK operator, and gives the empty slot to create it in. The program
// deletes whatever the slot holds.
hunch_status hn_site_add_operator(const hn_site *site, xnn_operator_t **slot);

// The same for a product of two computed matrices. The caller fills in `workspace` too, and it is
// zeroed before each run: XNNPACK packs the right-hand matrix there without writing the padding,
// which its kernels for AMD's Zen 1 and some Exynos cores read.
typedef struct hn_workspace {
    void *data;
    size_t size;
} hn_workspace;

hunch_status hn_site_add_product(const hn_site *site, xnn_operator_t **slot,
                                 hn_workspace **workspace);

// The same for work on `rows` independent rows of the node's result. There is an operator for each
// of `count` even shares of them, so that threads without a pool can divide it.
hunch_status hn_site_add_operators(const hn_site *site, size_t rows, xnn_operator_t **slots,
                                   size_t *count);

// Adds a step whose task gets a copy of the `size` bytes at the job's context. The job's grain is
// the fewest items that are worth handing to a thread.
hunch_status hn_site_add_job(const hn_site *site, hn_job job, size_t size);

// Does a job at once, such as packing weights.
void hn_site_do_job(const hn_site *site, hn_job job);

// Working memory for this node's steps, which starts on a cache line. Other nodes overwrite it.
hunch_status hn_site_scratch(const hn_site *site, size_t size, void **scratch);

hunch_status hn_site_failure(const hn_site *site, enum xnn_status status);

#endif
