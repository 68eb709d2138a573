// What predict and ask share: the answers of --set, finding subjects, and printing answers.
#ifndef HUNCH_TOOLS_HUNCH_CASE_ANSWERS_H
#define HUNCH_TOOLS_HUNCH_CASE_ANSWERS_H

#include "tools/hunch/inputs.h"

// The interventions that --set gives.
typedef struct cli_settings {
    hunch_step *steps;
    size_t count;
} cli_settings;

// clang-format off
#define CLI_SET_FLAG {.name = "set", .value = "QUESTION=ANSWER", .repeats = true, \
    .help = "Give an answer yourself, at no cost: wing_color=black,white or wing_color=none"}
// clang-format on

hunch_status cli_parse_settings(cli_inputs *inputs, const cli_value *flag, cli_settings *settings,
                                hunch_error *error);

hunch_status cli_apply_settings(cli_inputs *inputs, cli_settings settings, hunch_error *error);

// As hunch_engine_find, with advice for a mismatch.
hunch_status cli_find_subjects(cli_inputs *inputs, const hunch_image *image, size_t most,
                               hunch_subjects *subjects, hunch_error *error);

// A region as --region takes it.
typedef struct cli_region_words {
    char text[96];
} cli_region_words;

cli_region_words cli_region_text(hunch_region region);

// Prints the options' texts, "none of these" or "cannot tell".
void cli_print_answer(const hunch_question *question, hunch_answer answer);

#endif
