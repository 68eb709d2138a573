// Where the backbone's last run saw each question's part, in the image's own pixels.
#ifndef HUNCH_RUNTIME_FIND_SIGHT_H
#define HUNCH_RUNTIME_FIND_SIGHT_H

#include "runtime/engine.h"

// NULL if the backbone has no such output.
static inline const float *hn_engine_extra(const hunch_engine *engine, hn_extra which) {
    return hn_program_named_output(engine->backbone, hn_extra_names[which]);
}

// Gives the engine's subject number `index` its sightings and maps, if the model has any.
void hn_engine_sight(hunch_engine *engine, size_t index);

#endif
