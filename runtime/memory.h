// Where each tensor lies while a graph runs.
#ifndef HUNCH_RUNTIME_MEMORY_H
#define HUNCH_RUNTIME_MEMORY_H

#include "runtime/program.h"

#define HN_MAX_ACTIVATION_BYTES ((size_t)2000 << 20)
#define HN_MAX_SCRATCH_BYTES ((size_t)500 << 20) // For one node.

// Zeroed bytes that start on a cache line. NULL if memory runs out.
void *hn_aligned_alloc(hn_arena *arena, size_t size);

// Fills in a place for each node. Tensors that are not needed at the same time share memory. A
// reshape lies where its input does, an element-wise result overwrites an input that nothing else
// needs, and a part of a concatenation is written straight into the whole where it can be.
hunch_status hn_memory_plan(const hn_graph *graph, bool fp16, hn_arena *arena, hn_place *places,
                            hunch_error *error);

#endif
