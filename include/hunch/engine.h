// An engine: image in, concept outputs out. It owns the packed weights and the threads.
#ifndef HUNCH_ENGINE_H
#define HUNCH_ENGINE_H

#include "hunch/subject.h"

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

// Finds up to `most` subjects, which may be none, and runs the backbone on each. There is just one
// if the image has a region or the model has no finder, and at least one with the image's `force`.
// They belong to the engine and last until its next run. Its threads sleep between runs, and a
// failed run leaves it usable.
HUNCH_API hunch_status hunch_engine_find(hunch_engine *engine, const hunch_image *image,
                                         size_t most, hunch_subjects *subjects, hunch_error *error);

// The same for the outputs of the first subject alone. With none it is HUNCH_ERROR_NO_SUBJECT.
HUNCH_API hunch_status hunch_engine_run(hunch_engine *engine, const hunch_image *image,
                                        hunch_outputs *outputs, hunch_error *error);

// Runs the networks on a built-in picture. Checks each layer against plain C, and the outputs
// against the known answer that `hunch convert` stored, if the model has one. A wrong result is
// HUNCH_ERROR_UNSUPPORTED. It counts as a run, and takes a few times as long as one.
HUNCH_API hunch_status hunch_engine_selftest(hunch_engine *engine, hunch_error *error);

// Makes the run that is going on fail with HUNCH_ERROR_CANCELLED, once its image is decoded and
// within a few layers. With none going on it does nothing. Safe on any thread, and in a signal
// handler.
HUNCH_API void hunch_engine_cancel(hunch_engine *engine);

// Fewer than were asked for, if the system would not start that many.
HUNCH_API size_t hunch_engine_threads(const hunch_engine *engine);

#endif
