// A run in which each node's result is compared with plain C.
//
// Both start from the same inputs, which are the program's own. So rounding does not build up from
// layer to layer, the tolerance can be tight, and a fault is found at the node that has it.
#ifndef HUNCH_RUNTIME_CHECK_AUDIT_H
#define HUNCH_RUNTIME_CHECK_AUDIT_H

#include "runtime/program.h"

// Compares up to `samples` elements of each node. A wrong one is HUNCH_ERROR_UNSUPPORTED.
hunch_status hn_audit(const hn_graph *graph, hn_program *program, size_t samples,
                      hunch_error *error);

#endif
