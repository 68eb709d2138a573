// A manifest's `image`: how a picture becomes a network's input.
#ifndef HUNCH_QUANT_PREPROCESSING_H
#define HUNCH_QUANT_PREPROCESSING_H

#include "core/model/model.h"
#include "core/text/yaml.h"

// Gives it as stated: see hn_manifest. `node` may be NULL.
hunch_status hn_preprocessing_read(const hn_yaml *node, hn_preprocessing *image,
                                   hunch_error *error);

#endif
