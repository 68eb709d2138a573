// What `predict` makes of one image.
#ifndef HUNCH_TOOLS_HUNCH_CASE_PREDICT_H
#define HUNCH_TOOLS_HUNCH_CASE_PREDICT_H

#include "tools/hunch/case/answers.h"

// Unless there is no subject, the session holds the case of the first.
typedef struct cli_findings {
    const char *image;
    hunch_subjects subjects;
    hunch_prediction predictions[HUNCH_MAX_SUBJECTS];
    cli_settings settings; // They apply to the first alone.
    bool explained;
} cli_findings;

void cli_print_findings(const cli_inputs *inputs, const cli_findings *found);

#endif
