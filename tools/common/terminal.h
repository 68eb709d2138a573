// Colour and bars for a person at a terminal. In a pipe or a file, output stays plain text.
#ifndef HUNCH_TOOLS_COMMON_TERMINAL_H
#define HUNCH_TOOLS_COMMON_TERMINAL_H

#include <stdbool.h>

#include "core/progress.h"

typedef enum cli_look {
    CLI_PLAIN, // Ends any of the others.
    CLI_BOLD,
    CLI_DIM,
    CLI_RED,
    CLI_GREEN,
    CLI_YELLOW,
    CLI_CYAN,
} cli_look;

// The escape code for a look. It is "" unless standard output is a terminal and NO_COLOR is unset.
const char *cli_style(cli_look look);

// Prints a bar `width` columns wide, filled to `fraction`.
void cli_print_bar(double fraction, int width);

// Draws a bar on standard error if that is a terminal, and erases it when a stage completes.
hn_progress cli_progress_bar(void);

// Erases an unfinished bar. Messages do this themselves.
void cli_progress_clear(void);

#endif
