// What `predict` makes of many images: a table with a row for each subject, and a summary by label.
#ifndef HUNCH_TOOLS_HUNCH_CASE_TALLY_H
#define HUNCH_TOOLS_HUNCH_CASE_TALLY_H

#include "core/text/csv.h"
#include "tools/hunch/inputs.h"

typedef struct cli_count {
    const char *name;
    size_t images,
        doubtful; // The second are those in which it was unfamiliar or less than 90% sure.
    size_t last;  // The number of the last image that had it.
    const char *best_image;
    double best;
    bool rare;
} cli_count;

typedef struct cli_tally {
    hn_csv_writer table; // It has no stream if none is wanted.
    bool elsewhere;      // It is in another folder, so it needs the images' whole paths.
    cli_count *counts;   // One for each label, and then for each decision.
    size_t images, empty;
} cli_tally;

// It starts zeroed, but for `elsewhere`.
hunch_status cli_tally_start(cli_tally *tally, cli_inputs *inputs, FILE *table, hunch_error *error);

// Begins the next image. Call the next for each of its subjects, with the session on that subject.
hunch_status cli_tally_image(cli_tally *tally, const cli_inputs *inputs, const char *image,
                             size_t subjects, hunch_error *error);
hunch_status cli_tally_subject(cli_tally *tally, const cli_inputs *inputs, const char *image,
                               hunch_error *error);

// It leaves the counts in another order.
void cli_print_tally(cli_tally *tally, const hunch_model *model);

#endif
