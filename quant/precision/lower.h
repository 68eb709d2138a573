// From an fp32 backbone to an int8 or fp16 one.
#ifndef HUNCH_QUANT_PRECISION_LOWER_H
#define HUNCH_QUANT_PRECISION_LOWER_H

#include "quant/convert.h"

// Replaces the model's graphs, and fills in the conversion's calibration count and agreement.
hunch_status hn_lower(const hn_convert_request *request, hunch_model *model,
                      hn_conversion *conversion, hunch_error *error);

#endif
