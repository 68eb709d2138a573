// The results of `eval`, and the forms that they are written in.
#ifndef HUNCH_TOOLS_HUNCH_STUDY_REPORT_H
#define HUNCH_TOOLS_HUNCH_STUDY_REPORT_H

#include <jansson.h>

#include "policy/study/evaluate.h"
#include "policy/study/unaided.h"

enum {
    CLI_MAX_ENTRIES = 20,
};

typedef struct cli_entry {
    const char *name; // Plain UTF-8.
    const char *path; // NULL for a baseline or the default policy.
    hunch_policy *policy;
    hn_curve curve;
} cli_entry;

// Every curve has the same budgets.
typedef struct cli_results {
    const hn_study *study;
    cli_entry entries[CLI_MAX_ENTRIES];
    size_t count;
    hn_unaided unaided;
} cli_results;

void cli_print_results(const cli_results *results);

// Each takes the results as its context.
hn_writer cli_write_json, cli_write_csv, cli_write_traces, cli_write_plot;

// For use within a sentence: "accuracy", "AUC" or "RMSE".
const char *cli_metric_word(hn_metric metric);

// " with unit costs" and the like, or "" for the policy file's.
const char *cli_costs_phrase(hn_cost_model costs);

// Accuracy is a percentage, with its sign if `unit` is set.
hn_number_text cli_format_metric(hn_metric metric, double value, bool unit);

// For a model that decides: a phrase that ends a line, and a table of its figures.
void cli_print_screening(const hn_study *study, const hunch_policy *policy, const hn_point *points,
                         size_t count);

// These add nothing for any other. Independent labels have their thresholds with their figures.
void cli_json_add_threshold(json_t **object, const hunch_policy *policy);
void cli_json_add_screening(json_t **object, const hunch_policy *policy, const hn_point *point);

#endif
