// What Linux and a Raspberry Pi's firmware say of heat, clocks and memory. HUNCH_SYSFS says where
// sysfs is, if not at /sys.
#ifndef HUNCH_TOOLS_HUNCH_BENCH_SENSORS_H
#define HUNCH_TOOLS_HUNCH_BENCH_SENSORS_H

typedef struct cli_line {
    char text[128];
} cli_line;

// Such as "Raspberry Pi 5 Model B Rev 1.0", which says more than the name of its processor. Or "".
cli_line cli_read_board(void);

// A Pi's kernel wipes the firmware's memory of throttling every two seconds.
#define CLI_SENSOR_SECONDS 1.0

// Each number is NaN where there is no telling.
typedef struct cli_sensors {
    double celsius;   // The hottest of the processor's sensors.
    double megahertz; // The fastest core's clock.
    double throttled; // Above 0 if the clock has been held down since the first reading.
    // For the next reading to compare with:
    double events;       // Intel's count of them since boot,
    unsigned remembered; // and the kinds that a Pi's firmware says have happened.
} cli_sensors;

// `last` is NULL for the first reading.
cli_sensors cli_read_sensors(const cli_sensors *last);

// The most that this process has had resident, or NaN.
double cli_peak_memory_mib(void);

#endif
