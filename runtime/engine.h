// An engine's stages one by one, for those who time them or bring their own tensor.
#ifndef HUNCH_RUNTIME_ENGINE_H
#define HUNCH_RUNTIME_ENGINE_H

#include "hunch/engine.h"
#include "runtime/program.h"

// One for each node of the graph.
const hn_method *hn_engine_methods(const hunch_engine *engine);

// The backbone's input, [height][width][channels]. A run leaves it as it was.
float *hn_engine_input(hunch_engine *engine);

// Runs the backbone on that input.
hunch_status hn_engine_invoke(hunch_engine *engine, hunch_outputs *outputs, hunch_error *error);

// The same, showing each node to the observer.
hunch_status hn_engine_observe(hunch_engine *engine, hn_observer observer, hunch_outputs *outputs,
                               hunch_error *error);

#endif
