// Trying a method on a tiny, awkward likeness of a node, before trusting it with the node itself.
#ifndef HUNCH_RUNTIME_CHECK_PROBE_H
#define HUNCH_RUNTIME_CHECK_PROBE_H

#include "runtime/program.h"

// Nodes of one kind run the same kernels, so one probe serves them all.
typedef struct hn_kind {
    size_t traits[11];
} hn_kind;

hn_kind hn_kind_of(const hn_node *node, hn_method method);

// A wrong result is HUNCH_ERROR_UNSUPPORTED.
hunch_status hn_probe(const hn_node *node, hn_method method, bool fp16, hunch_error *error);

#endif
