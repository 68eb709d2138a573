// What `eval` and `tune` share: a model, a table with its outputs, and a study of them.
#ifndef HUNCH_TOOLS_HUNCH_STUDY_TRIAL_H
#define HUNCH_TOOLS_HUNCH_STUDY_TRIAL_H

#include "policy/study/study.h"
#include "tools/hunch/inputs.h"

// The flags that end both commands' tables.
enum {
    CLI_TRIAL_METRIC,
    CLI_TRIAL_COSTS,
    CLI_TRIAL_WRONG,
    CLI_TRIAL_UNSURE,
    CLI_TRIAL_DRAWS,
    CLI_TRIAL_SEED,
    CLI_TRIAL_FORCE,
    CLI_TRIAL_THREADS,
    CLI_TRIAL_JSON
};

// clang-format off
#define CLI_TRIAL_FLAGS \
    {.name = "metric", .value = "NAME", CLI_CHOICES(hn_metric_names), \
     .help = "What to measure, if not what suits the model's head"}, \
    {.name = "costs", .value = "NAME", CLI_CHOICES(hn_cost_model_names), .fallback = "file", \
     .help = "The cost model"}, \
    {.name = "wrong", .value = "RATE", .type = CLI_NUMBER, .most = 1, \
     .help = "Simulate people who get this share of the table's concepts wrong"}, \
    {.name = "unsure", .value = "RATE", .type = CLI_NUMBER, .most = 1, \
     .help = "Simulate people who cannot tell for this share of the questions"}, \
    {.name = "draws", .value = "N", .type = CLI_INTEGER, .positive = true, .most = 1000, \
     .help = "Average over N draws of what is random (default: 10 with random costs, else 1)"}, \
    {.name = "seed", .value = "N", .type = CLI_INTEGER, .fallback = "0", \
     .help = "The seed of all that is random"}, \
    CLI_FORCE_FLAG, \
    CLI_THREADS_FLAG, \
    CLI_JSON_FLAG
// clang-format on

// Start from a zeroed one, and close it whether or not it opened.
typedef struct cli_trial {
    cli_inputs inputs;
    bool no_image; // Every case is a description.
    hn_table table;
    hn_table answered; // Further answers, which the caller may read first.
    hn_study study;
} cli_trial;

// As cli_open_policy, but accepts Skyline too. The caller frees the policy.
hunch_status cli_read_policy(cli_trial *trial, const char *path, hunch_policy **policy,
                             hunch_error *error);

// With the model open, reads the table and runs the backbone if it must. `flags` points at the
// values of CLI_TRIAL_FLAGS.
hunch_status cli_open_trial(cli_trial *trial, const char *table, const cli_value *flags,
                            hunch_error *error);

void cli_close_trial(cli_trial *trial);

#endif
