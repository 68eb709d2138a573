#include "runtime/check/known.h"

#include <string.h>

#include "core/split_mix.h"
#include "runtime/check/audit.h"

enum {
    SAMPLES = 256, // Of each node.
    DITHERS = 2,
    MARGIN = 3, // Times the most that a dither moves the outputs.
};

// The tolerance is at least this share of the outputs' size.
static const double least_tolerance[HN_PRECISION_COUNT] = {
    [HN_PRECISION_FP32] = 0.001,
    [HN_PRECISION_FP16] = 0.03,
    [HN_PRECISION_INT8] = 0.02,
};

// Noise in squares of 1, 4, 16 and 64 pixels, as docs/model-format.md states. Stored answers depend
// on it. A `dither` other than 0 moves each value by up to half a level.
static void draw(const hn_preprocessing *p, uint64_t dither, float *tensor) {
    for (size_t i = 0; i < p->height * p->width * p->channels; i++) {
        const size_t c = i % p->channels;
        const size_t x = i / p->channels % p->width;
        const size_t y = i / p->channels / p->width;
        float level = dither ? (float)hn_uniform(dither, i) - 0.5F : 0;
        for (unsigned shift = 0; shift <= 6; shift += 2) {
            level += (float)(hn_split_mix(shift, (y >> shift) << 16 | (x >> shift) << 2 | c) >> 58);
        }
        tensor[i] = (level / UINT8_MAX - p->mean[c]) / p->std[c];
    }
}

// The root mean square of a - b, or of `a` if `b` is NULL.
static double distance(const float *a, const float *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += pow((double)a[i] - (b ? b[i] : 0), 2);
    }
    return sqrt(sum / (double)count);
}

static hunch_status run(hn_network network, hn_program *program, uint64_t dither,
                        hunch_error *error) {
    draw(network.preprocessing, dither, hn_program_input(program));
    return hn_program_run(program, (hn_observer){0}, error);
}

// In int8, one value that another CPU rounds the other way changes the rounding of all that follow.
// A dither does the same, and so shows how far that can move this model.
hunch_status hn_known_answer_make(hunch_model *model, hn_network network, hn_program *program,
                                  hn_known_answer *known, hunch_error *error) {
    const size_t count = hn_shape_count(network.graph->output->shape);
    float *outputs = NULL;
    HN_TRY(HN_ALLOC(&model->arena, outputs, count + 1, error));
    HN_TRY(run(network, program, 0, error));
    memcpy(outputs, hn_program_output(program), count * sizeof *outputs);
    const double size = distance(outputs, NULL, count);
    double moved = 0;
    for (uint64_t dither = 1; model->precision == HN_PRECISION_INT8 && dither <= DITHERS;
         dither++) {
        HN_TRY(run(network, program, dither, error));
        moved = fmax(moved, distance(outputs, hn_program_output(program), count));
    }
    const double tolerance = least_tolerance[model->precision] * fmax(size, 1) + MARGIN * moved;
    if (isfinite(size) && tolerance < 0x1p127) {
        outputs[count] = (float)tolerance;
        *known = (hn_known_answer){{outputs, count}, {outputs + count, 1}};
    }
    return HUNCH_OK;
}

hunch_status hn_known_answer_check(hn_network network, hn_known_answer known, hn_program *program,
                                   hunch_error *error) {
    const size_t count = hn_shape_count(network.graph->output->shape);
    draw(network.preprocessing, 0, hn_program_input(program));
    HN_TRY(hn_audit(network.graph, program, SAMPLES, error));
    if (!isfinite(distance(hn_program_output(program), NULL, count))) {
        return hn_unsupported(error, "its outputs for the built-in picture are not finite");
    }
    if (!known.outputs.count) {
        return HUNCH_OK;
    }
    const double off =
        distance(known.outputs.values, hn_program_output(program), known.outputs.count);
    return off <= known.tolerance.values[0]
               ? HUNCH_OK
               : hn_unsupported(
                     error,
                     "its outputs on this CPU are %.3g from its known answer, and %.3g is allowed",
                     off, known.tolerance.values[0]);
}
