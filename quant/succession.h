// A model that takes the place of earlier ones, so that policies fitted for those still serve.
#ifndef HUNCH_QUANT_SUCCESSION_H
#define HUNCH_QUANT_SUCCESSION_H

#include "quant/manifest.h"

// Makes the models that the manifest names its model's forerunners. Fails unless it has all of
// their concepts and labels.
hunch_status hn_succeed(const hn_manifest *manifest, hunch_error *error);

#endif
