// What a manifest says about the images that its model is for.
#ifndef HUNCH_QUANT_SCOPE_H
#define HUNCH_QUANT_SCOPE_H

#include "core/model/model.h"
#include "core/text/yaml.h"

// Reads modality, body_part, view, min_age, max_age and typical. The model borrows from the tree.
hunch_status hn_scope_read(const hn_yaml *root, hunch_model *model, hunch_error *error);

// Replaces all of those. `to` borrows from `from`.
void hn_scope_copy(const hunch_model *from, hunch_model *to);

#endif
