// A film with an outline about each finding, and below it their key and the model's notice.
#ifndef HUNCH_TOOLS_COMMON_MARKED_H
#define HUNCH_TOOLS_COMMON_MARKED_H

#include "core/arena.h"
#include "hunch.h"

// Gives RGB pixels in the arena. The image is one of the session's views. It runs the engine, since
// a session keeps no maps.
hunch_status hn_mark_findings(hunch_engine *engine, const hunch_session *session, hunch_image image,
                              hn_arena *arena, hunch_pixels *marked, hunch_error *error);

#endif
