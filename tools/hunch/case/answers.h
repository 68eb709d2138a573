// Starting a case, with the answers of --set, and printing answers.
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

// Runs the engine on the image that `argument` names, with the region and flip of `view`, starts
// the session, and makes the interventions.
hunch_status cli_start_case(cli_inputs *inputs, const char *argument, hunch_image view,
                            cli_settings settings, hunch_error *error);

// Its two halves: from an image to a started session, and the interventions.
hunch_status cli_run_image(cli_inputs *inputs, const hunch_image *image, hunch_error *error);
hunch_status cli_apply_settings(cli_inputs *inputs, cli_settings settings, hunch_error *error);

// Prints the options' texts, "none of these" or "cannot tell".
void cli_print_answer(const hunch_question *question, hunch_answer answer);

#endif
