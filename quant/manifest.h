// The manifest, model.yaml: everything about a model that its ONNX files do not say.
#ifndef HUNCH_QUANT_MANIFEST_H
#define HUNCH_QUANT_MANIFEST_H

#include "core/model/model.h"

// Paths are ready to open. Every string lives in the model's arena.
typedef struct hn_manifest {
    // Has its name, questions, concepts, labels and head input, and its finder's words and
    // threshold. Each preprocessing is as stated, with 0 for each size left out. Its `channels` is
    // how many values mean and std list, or 0 if they are single numbers or left out; all three of
    // each are filled in either way.
    hunch_model *model;
    const char *backbone;               // NULL for a head-only model.
    const char *head;                   // NULL if the backbone's file holds the whole model,
    const char *concept_tensor;         // which is then cut at this tensor.
    const char *extras[HN_EXTRA_COUNT]; // The backbone's tensors for those, or NULL.
    const char *finder;                 // Its ONNX file, or NULL.
    const char *check;     // A table of images and the outputs they should give, or NULL.
    const char *policy;    // The policy file for the model to carry, or NULL.
    const char *catalogue; // Its table, or NULL.
    const char **succeeds; // The files of the models that it takes the place of.
    size_t succeeds_count;
    bool percentile_answers; // logit_answers: percentiles, rather than medians.
} hn_manifest;

// On success the caller frees `manifest->model`.
hunch_status hn_manifest_read(const char *path, hn_manifest *manifest, hunch_error *error);

#endif
