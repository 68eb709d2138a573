// An engine: image in, concept outputs out. It owns the packed weights and the threads.
#ifndef HUNCH_ENGINE_H
#define HUNCH_ENGINE_H

#include "hunch/image.h"
#include "hunch/model.h"

typedef struct hunch_engine hunch_engine;

// Zero is the default for every field.
typedef struct hunch_engine_options {
    size_t threads;       // 0 means one for each fast core that this process may use.
    uint64_t reserved[7]; // Must be zero.
} hunch_engine_options;

// `options` may be NULL. Fails for a head-only model. It tries each kind of kernel that the model
// needs against plain C, and replaces one that is wrong on this CPU. Where it has no other, it
// fails with HUNCH_ERROR_UNSUPPORTED.
HUNCH_API hunch_status hunch_engine_create(const hunch_model *model,
                                           const hunch_engine_options *options,
                                           hunch_engine **engine, hunch_error *error);

// Accepts NULL.
HUNCH_API void hunch_engine_free(hunch_engine *engine);

// Decodes and resizes the image and runs the backbone. The outputs belong to the engine and last
// until its next run. Its threads sleep between runs, and a failed run leaves it usable.
HUNCH_API hunch_status hunch_engine_run(hunch_engine *engine, const hunch_image *image,
                                        hunch_outputs *outputs, hunch_error *error);

// Runs the backbone on a built-in picture. Checks each layer against plain C, and the outputs
// against the known answer that `hunch convert` stored, if the model has one. A wrong result is
// HUNCH_ERROR_UNSUPPORTED. It counts as a run, and takes a few times as long as one.
HUNCH_API hunch_status hunch_engine_selftest(hunch_engine *engine, hunch_error *error);

// Fewer than were asked for, if the system would not start that many.
HUNCH_API size_t hunch_engine_threads(const hunch_engine *engine);

#endif
