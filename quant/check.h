// Comparing a converted backbone with outputs that the training framework gave.
#ifndef HUNCH_QUANT_CHECK_H
#define HUNCH_QUANT_CHECK_H

#include "core/model/model.h"

// Runs the backbone on each whole image in the table at `path`, and fails unless it gives the
// `raw:` columns. That catches a manifest with the wrong normalisation, size or order of concepts.
// If the backbone was `squashed` by a sigmoid, the columns may be from either side of that.
hunch_status hn_check_outputs(const hunch_model *model, const char *path, bool squashed,
                              size_t *images, hunch_error *error);

#endif
