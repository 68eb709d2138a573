// Standard output that no name in a model, a record or a table can turn round on the screen.
#ifndef HUNCH_TOOLS_COMMON_SAFE_OUTPUT_H
#define HUNCH_TOOLS_COMMON_SAFE_OUTPUT_H

#include <stdio.h>

// From now on, stdout writes each hn_text_hazard as its escape, such as \u202e. A person can see
// that, and within a string of JSON it is the same text.
void cli_make_output_safe(void);

// Standard output as it was, for what is not text.
FILE *cli_raw_output(void);

#endif
