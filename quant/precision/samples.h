// The images that a conversion looks at, and running graphs over them.
#ifndef HUNCH_QUANT_PRECISION_SAMPLES_H
#define HUNCH_QUANT_PRECISION_SAMPLES_H

#include "core/model/model.h"
#include "core/progress.h"
#include "hunch/image.h"
#include "runtime/choice.h"

typedef struct hn_samples {
    const char **paths;          // A NULL path stands for a generated image.
    const hunch_region *regions; // Of each one's subject, or NULL.
    size_t count;
} hn_samples;

// The first `most`. Every beginning of a set is spread over the whole of its source.
static inline hn_samples hn_samples_first(hn_samples samples, size_t most) {
    return (hn_samples){samples.paths, samples.regions,
                        samples.count < most ? samples.count : most};
}

// What every stage of lowering a model's precision works with.
typedef struct hn_workshop {
    const hunch_model *model;
    hn_network network; // The one of its two to lower, in fp32.
    hn_samples calibration;
    hn_program_options options; // See hn_converter_options.
    hn_progress progress;
    hn_arena *arena; // The model's.
    hunch_error *error;
} hn_workshop;

static inline size_t hn_output_count(const hn_workshop *shop) {
    return hn_shape_count(shop->network.graph->output->shape);
}

// Picks the shop's calibration images, and others to hold out, evenly from a table or from a folder
// and those under it.
hunch_status hn_samples_pick(hn_workshop *shop, const char *source, hn_samples *held_out);

// Gives each sample the box of its first subject, which is what the backbone will be shown.
hunch_status hn_samples_frame(const hn_workshop *shop, hn_samples *samples);

typedef struct hn_pass {
    const char *stage; // For the progress bar, or NULL.
    hn_samples samples;
    hn_observer observer;
    float *outputs; // [samples][outputs], or NULL.
} hn_pass;

// fp16 is widened, as on x86, so that a conversion does not depend on the CPU having it.
hunch_status hn_converter_options(size_t threads, hn_program_options *options, hunch_error *error);

hunch_status hn_run_graph(const hn_workshop *shop, const hn_graph *graph, hn_pass pass);
hunch_status hn_run_program(const hn_workshop *shop, hn_program *program, hn_pass pass);

// The mean squared difference between two sets of outputs.
double hn_outputs_difference(const float *a, const float *b, size_t count);

// The variance of a concept's output from image to image, on average.
double hn_outputs_variance(const float *outputs, size_t images, size_t concepts);

#endif
