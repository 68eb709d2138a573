// Lets a command finish its work when someone presses Ctrl-C, or the terminal goes away.
#ifndef HUNCH_TOOLS_HUNCH_CASE_INTERRUPT_H
#define HUNCH_TOOLS_HUNCH_CASE_INTERRUPT_H

#include <stdio.h>

#include "core/error.h"

// From now on SIGINT, SIGHUP and SIGTERM only end this input, even during a read.
hunch_status cli_defer_interrupts(FILE *input, hunch_error *error);

// Ends the process by such a signal, if one has come.
void cli_obey_interrupts(void);

#endif
