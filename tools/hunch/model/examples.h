// The examples that `teach` is given: folders of images, tables and records.
#ifndef HUNCH_TOOLS_HUNCH_MODEL_EXAMPLES_H
#define HUNCH_TOOLS_HUNCH_MODEL_EXAMPLES_H

#include "core/model/batch.h"
#include "tools/hunch/inputs.h"

// Set the first three. Its memory is in the inputs' arena.
typedef struct cli_examples {
    cli_inputs *inputs;
    const char *label; // Of every image, or NULL.
    size_t threads;

    hunch_example *items;
    size_t count;
    hn_batch_item *images; // Of the source in hand, whose examples are the last.
    size_t image_count;
} cli_examples;

// Adds those of one argument, running the backbone on any images.
hunch_status cli_examples_add(cli_examples *examples, const char *argument, hunch_error *error);

#endif
