// Teaching: a model that knows new labels, or knows old ones better, from a few examples of each.
//
//     hunch_engine_run(engine, &image, &outputs, &error);    // Copy the outputs of each image.
//     examples[i] = (hunch_example){"American Robin", copy};
//     hunch_teach(model, examples, count, "mine.hunch", &report, &error);
#ifndef HUNCH_TEACH_H
#define HUNCH_TEACH_H

#include "hunch/model.h"

typedef struct hunch_example {
    // Any of a label's names, or a new one. A name in the model's catalogue brings the others and
    // the range with it. One that looks like a misspelling of such a name is refused.
    const char *label;
    hunch_outputs outputs; // From this model's engine.
    // Consecutive examples that share a number above 0 are views of one subject. The report leaves
    // them out together.
    uint64_t subject;
    uint64_t reserved[4]; // Must be zero.
} hunch_example;

// Writes the taught model to `path`, which is new or holds a model, and may be this one's own. It
// has the same networks, carries this one's policy, and takes its fitted policies and its records.
// No other label's logit changes. The model needs a head of one layer, and `convert --fit`.
//
// `report` may be NULL. Otherwise it gets JSON, for hunch_text_free, that says for each label how
// many of its examples were named rightly when left out, and what the others were taken for.
HUNCH_API hunch_status hunch_teach(const hunch_model *model, const hunch_example *examples,
                                   size_t count, const char *path, char **report,
                                   hunch_error *error);

#endif
