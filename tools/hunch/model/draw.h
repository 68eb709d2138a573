// Boxes and marks on a preview.
#ifndef HUNCH_TOOLS_HUNCH_MODEL_DRAW_H
#define HUNCH_TOOLS_HUNCH_MODEL_DRAW_H

#include "core/arena.h"
#include "hunch/subject.h"

// Gives a colour copy of a whole image's preview, in the arena, with a box about each subject and
// a ring on each of its parts that was seen. `marked` says which questions' parts those are.
hunch_status cli_draw_subjects(const hunch_preview *preview, hunch_subjects subjects,
                               const bool *marked, size_t questions, hn_arena *arena,
                               hunch_pixels *drawn, hunch_error *error);

#endif
