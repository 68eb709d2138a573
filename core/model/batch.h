// Images that wait for the backbone. policy/study lists them and runtime/ runs them, so that
// neither needs the other.
#ifndef HUNCH_CORE_MODEL_BATCH_H
#define HUNCH_CORE_MODEL_BATCH_H

#include "core/model/model.h"
#include "core/progress.h"
#include "hunch/image.h"

typedef struct hn_batch_item {
    const char *image;   // Its path.
    size_t line;         // Where `source` names it, or 0 if that is a folder.
    hunch_region region; // The subject's box, if it is known.
    float *outputs;      // [concepts] To be filled in,
    bool empty;          // as is whether it had no subject, and so was taken whole.
} hn_batch_item;

typedef struct hn_batch {
    const hunch_model *model;
    const char *source; // The file that lists the images, for messages.
    hn_batch_item *items;
    size_t count;
    bool force;     // As for a hunch_image.
    bool describes; // The caller deals with empty images, which then need no warning.
} hn_batch;

// Fills in every item's outputs, or fails with "source:line: " and the fault of the first bad
// image. 0 threads means one for each core. Nothing depends on their number.
typedef hunch_status hn_batch_runner(hn_batch batch, size_t threads, hn_progress progress,
                                     hunch_error *error);

#endif
