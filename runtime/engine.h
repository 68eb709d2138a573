// An engine's stages one by one, for those who time them or bring their own tensor.
#ifndef HUNCH_RUNTIME_ENGINE_H
#define HUNCH_RUNTIME_ENGINE_H

#include <stdatomic.h>

#include "hunch/engine.h"
#include "runtime/image/image.h"
#include "runtime/program.h"

struct hunch_engine {
    const hunch_model *model;
    hn_program_options options;
    hn_program *backbone, *finder; // The finder's may be NULL.
    hn_plan loaded;                // Of the backbone's input. Only its sizes and stretches last.
    uint64_t patient;              // Likewise.
    hunch_origin origin;

    // The last run's subjects, and the room that they point into.
    hunch_subject subjects[HUNCH_MAX_SUBJECTS];
    float *outputs;
    hunch_sighting *sightings;
    hunch_maps maps[HUNCH_MAX_SUBJECTS];
    float *map_values;

    atomic_bool cancelled;
    hn_arena arena;
};

// One for each node of the backbone.
const hn_method *hn_engine_methods(const hunch_engine *engine);

// The backbone's input, [height][width][channels]. A run leaves it as it was.
float *hn_engine_input(hunch_engine *engine);

// Fills it from the job's image. Given `doubt`, a picture that looks blank or inverted is noted
// there and is no failure.
hunch_status hn_engine_load(hunch_engine *engine, hn_image_job job, hunch_error *doubt,
                            hunch_error *error);

// Runs the backbone on that input.
hunch_status hn_engine_invoke(hunch_engine *engine, hunch_outputs *outputs, hunch_error *error);

// The same, showing each node to the observer.
hunch_status hn_engine_observe(hunch_engine *engine, hn_observer observer, hunch_outputs *outputs,
                               hunch_error *error);

#endif
