// The table that a manifest names as its `catalogue`.
#ifndef HUNCH_QUANT_CATALOGUE_H
#define HUNCH_QUANT_CATALOGUE_H

#include "core/model/model.h"

// The model has its labels, which take the names that the table has for them.
hunch_status hn_catalogue_read(const char *path, hunch_model *model, hunch_error *error);

#endif
