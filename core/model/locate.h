// Finding what is installed with Hunch, wherever the installation has been moved.
#ifndef HUNCH_CORE_MODEL_LOCATE_H
#define HUNCH_CORE_MODEL_LOCATE_H

#include "core/arena.h"

// The absolute path of the program or shared library that holds this code, or NULL.
const char *hn_own_path(hn_arena *arena);

// Sets a model's `path` and `policy_path`, from a path or from the name of an installed model.
struct hunch_model;
hunch_status hn_model_locate(struct hunch_model *model, const char *name, hunch_error *error);

#endif
