// A model's parts. Each has a checksum that stays the same when another part is replaced.
#ifndef HUNCH_CORE_MODEL_PARTS_H
#define HUNCH_CORE_MODEL_PARTS_H

#include "core/model/format.h"

typedef enum hn_part {
    HN_PART_BACKBONE, // From a picture to the concepts' outputs.
    HN_PART_QUESTIONS,
    HN_PART_CLASSIFIER, // The labels, the head and the fit.
    HN_PART_FINDER,
    HN_PART_COUNT,
} hn_part;

extern const char *const hn_part_names[HN_PART_COUNT];

typedef struct hn_part_checksums {
    char of[HN_PART_COUNT][HN_CHECKSUM_DIGITS + 1]; // Empty for a part that the model lacks.
} hn_part_checksums;

// For a model that was opened from a file. It reads the whole file again.
hunch_status hn_model_parts(const hunch_model *model, hn_part_checksums *checksums,
                            hunch_error *error);

#endif
