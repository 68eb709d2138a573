// Recomputing one record, and listing where the two differ.
#ifndef HUNCH_TOOLS_HUNCH_CASE_REPLAY_COMPARE_H
#define HUNCH_TOOLS_HUNCH_CASE_REPLAY_COMPARE_H

#include <jansson.h>

#include "policy/record/identity.h"
#include "tools/hunch/inputs.h"

typedef struct cli_evidence_image {
    const char *path;
    hn_checksum checksum, fingerprint; // The second is "" until it is needed.
} cli_evidence_image;

// What records are recomputed from.
typedef struct cli_evidence {
    cli_inputs inputs; // With an engine if there are images.
    hunch_policy **policies;
    size_t policy_count;
    cli_evidence_image *images;
    size_t image_count;
    double tolerance; // For each output. NaN allows what processors differ by.
} cli_evidence;

// Gives a list of {"field", "recorded", "replayed"}, which the caller releases in any case.
hunch_status cli_find_differences(const cli_evidence *evidence, const hunch_record *record,
                                  json_t **differences, hunch_error *error);

// Whether the model has been taught since it made the record, whose result is then not compared.
bool cli_predates_teaching(const hunch_model *model, const hunch_record *record);

#endif
