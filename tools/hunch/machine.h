// The machine that the command is running on: its processor, its heat and its memory.
#ifndef HUNCH_TOOLS_HUNCH_MACHINE_H
#define HUNCH_TOOLS_HUNCH_MACHINE_H

#include <jansson.h>
#include <stdbool.h>

#include "runtime/cpu.h"

json_t *cli_cpu_json(hn_processor cpu);

// Prints the board if it has a name, then the processor, its cores, features and kernel set, and
// ends the line.
void cli_print_cpu(hn_processor cpu);

// Each is NaN where Linux does not expose it. HUNCH_SYSFS says where sysfs is, if not at /sys.
typedef struct cli_sensors {
    double celsius;         // The hottest of the processor's sensors.
    double megahertz;       // The fastest core's clock.
    double throttling;      // Above 0 while the firmware or the kernel is holding the clock down.
    double throttle_events; // A count since boot, which is all that Intel's processors give.
} cli_sensors;

cli_sensors cli_read_sensors(void);

// The most that this process has had resident, or NaN.
double cli_peak_memory_mib(void);

#endif
