// Choosing a method for each node, among those that prove right on this CPU.
#ifndef HUNCH_RUNTIME_CHOICE_H
#define HUNCH_RUNTIME_CHOICE_H

#include "runtime/program.h"

// The options for this CPU and environment. 0 threads means one for each fast core.
hunch_status hn_program_defaults(size_t threads, hn_program_options *options, hunch_error *error);

// A node gets the kernel set's method if it has one that passes its probe, and else the general
// one. If that fails its probe too, so does this. The graph must outlive the program.
hunch_status hn_program_create(const hn_graph *graph, hn_program_options options,
                               hn_program **program, hunch_error *error);

#endif
