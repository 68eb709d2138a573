// The board and the processor that the command is running on.
#ifndef HUNCH_TOOLS_HUNCH_MACHINE_H
#define HUNCH_TOOLS_HUNCH_MACHINE_H

#include <jansson.h>
#include <stdbool.h>

#include "runtime/cpu.h"

json_t *cli_cpu_json(hn_processor cpu);

// Prints the board if it has a name, then the processor, its cores, features and kernel set, and
// ends the line.
void cli_print_cpu(hn_processor cpu);

#endif
