// What `hunch bench` measures for one model on one number of threads.
#ifndef HUNCH_TOOLS_HUNCH_BENCH_BENCH_H
#define HUNCH_TOOLS_HUNCH_BENCH_BENCH_H

#include "core/graph/graph.h"
#include "hunch/engine.h"
#include "tools/hunch/bench/sensors.h"
#include "tools/hunch/machine.h"

typedef struct cli_bench_setup {
    const char *model_path;
    const char *policy_path;  // NULL for the usual one.
    const hunch_image *image; // NULL for a generated camera frame.
    size_t threads;           // 0 for one a core.
    size_t runs;              // How many warm runs to time,
    double duration;          // or, if this is above 0, for how many seconds.
    bool profile;             // Whether to time each operator as well.
    const char *kernels;      // A set to hold the engine to, and to check. NULL for the usual one.
} cli_bench_setup;

enum {
    CLI_FRAME_WIDTH = 640,
    CLI_FRAME_HEIGHT = 480
};

typedef enum cli_stage {
    CLI_STAGE_LOAD,
    CLI_STAGE_FIND, // With the finder's own decoding and resizing.
    CLI_STAGE_DECODE,
    CLI_STAGE_RESIZE,
    CLI_STAGE_BACKBONE,
    CLI_STAGE_POLICY_STEP,
    CLI_STAGE_FIRST_QUESTION, // From the image to the first question, with the model loaded.
    CLI_STAGE_COUNT,
} cli_stage;

// In seconds. The first time in a fresh process is cold, and all later ones are warm.
typedef struct cli_timing {
    size_t count; // Of warm times. 0 for a stage that the setup does not have.
    double cold, p50, p90, p99;
} cli_timing;

double cli_now(void); // In seconds.

// Sorts the times, of which there must be some.
cli_timing cli_percentiles(float *seconds, size_t count);

// A tenth of a sustained run.
typedef struct cli_slice {
    double seconds; // When it ended.
    double runs_per_second;
    cli_sensors sensors; // At its end.
} cli_slice;

enum {
    CLI_SLICES = 10
};

typedef struct cli_operator {
    char name[96]; // Its start, if it is longer.
    char kind[64]; // Such as "add" or "depthwise conv 3x3".
    const char *type;
    const char *kernel;     // The name of its method.
    hn_shape input, output; // The first, where there are several inputs.
    double macs;
    double seconds; // The median.
} cli_operator;

typedef struct cli_profile {
    size_t count;
    cli_operator operators[HN_MAX_NODES]; // Only the pages that are used take memory.
} cli_profile;

// Times each operator over `runs` runs on the engine's present input. `result` must start empty.
hunch_status cli_profile_backbone(const hunch_model *model, hunch_engine *engine, size_t runs,
                                  cli_profile *result, hunch_error *error);

json_t *cli_profile_json(const cli_profile *profile);

// A table of the operators in their order, and one of each kind's sum.
void cli_print_profile(const cli_profile *profile);

// It is passed between processes, so it points to nothing that was allocated while measuring.
typedef struct cli_measurement {
    cli_bench_setup setup;
    hn_processor cpu; // Asking in the parent would warm the next cold start.
    char checksum[17];
    const char *precision; // NULL for a head-only model.
    const char *rule;      // The policy's. NULL for a model that takes no answers.
    const char *kernels;
    bool right; // Whether the selftest passed, if the setup names a set.
    size_t threads;
    size_t runs;
    cli_timing stages[CLI_STAGE_COUNT];
    double peak_memory_mib;
    cli_sensors before;
    cli_slice slices[CLI_SLICES]; // One, unless the setup has a duration.
    size_t slice_count;
    cli_profile profile; // Empty unless asked for.
} cli_measurement;

// Measures in a process of its own, so that its cold times and its memory owe nothing to an
// earlier one. The caller must have no other threads.
hunch_status cli_measure(const cli_bench_setup *setup, cli_measurement **result,
                         hunch_error *error);

void cli_measurement_free(cli_measurement *m);

json_t *cli_measurement_json(const cli_measurement *m);

// Prints a number and the bar that ends its cell, with a dash for NaN.
void cli_print_cell(double value, int decimals);

// Prints text from outside, so that Markdown takes none of it for a cell's end or a tag.
void cli_print_markdown(const char *text);

// A line on the machine, then Markdown tables for each measurement, and one that compares them.
void cli_print_bench_heading(const cli_measurement *m);
void cli_print_measurement(const cli_measurement *m);
void cli_print_comparison(cli_measurement *const *measurements, size_t count);

// Each measurement with XNNPACK alone follows those of the sets that it is to be compared with.
void cli_print_kernel_comparison(cli_measurement *const *measurements, size_t count);

#endif
