#include "quant/precision/lower.h"

hunch_status hn_lower(const hn_convert_request *request, hunch_model *model,
                      hn_conversion *conversion, hunch_error *error) {
    (void)model;
    (void)conversion;
    return hn_unsupported(error, "%s is not supported; use --precision fp32",
                          hn_precision_names[request->precision]);
}
