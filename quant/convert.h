// From a manifest and its ONNX files to a model file.
#ifndef HUNCH_QUANT_CONVERT_H
#define HUNCH_QUANT_CONVERT_H

#include "core/model/model.h"
#include "core/progress.h"
#include "policy/study/unaided.h"

typedef struct hn_convert_request {
    const char *manifest;
    const char *output;
    hn_precision precision;
    const char *calibrate;       // A folder or a table of images, or NULL.
    const char *fit, *fit_train; // Tables, or NULL.
    size_t threads;              // 0 means one for each core. The file does not depend on it.
    hn_progress progress;
} hn_convert_request;

// How a converted backbone compares with the fp32 one, on images that it was not calibrated on.
typedef struct hn_agreement {
    size_t images;     // 0 if there were none to compare on.
    size_t same_label; // Of those, how many get fp32's top label.
    double error;      // RMS difference of the outputs, over their RMS spread from image to image.
} hn_agreement;

typedef struct hn_conversion {
    hunch_model *model; // As written. The caller frees it.
    size_t size;        // Of the file, in bytes.
    size_t checked;     // Images on which fp32 gave the outputs in the manifest's `check` table.
    size_t calibrated;  // Images that set the ranges.
    hn_agreement agreement;
    hn_unaided fitted; // On the cases of `fit`, if it was given.
} hn_conversion;

hunch_status hn_convert(const hn_convert_request *request, hn_conversion *conversion,
                        hunch_error *error);

#endif
