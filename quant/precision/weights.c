// Weights in int8, with a scale for each output channel, and in fp16.
#include "core/half.h"
#include "quant/precision/precision.h"

#define LIKENESS 0.8F // How a pixel of a typical layer correlates with the next.

static float peak_of(const float *values, size_t count) {
    float peak = 0;
    for (size_t i = 0; i < count; i++) {
        peak = fabsf(values[i]) > peak ? fabsf(values[i]) : peak;
    }
    return peak;
}

static bool lies_on_grid(const float *weights, size_t count, float step) {
    for (size_t i = 0; i < count; i++) {
        if (fabsf(weights[i] / step - rintf(weights[i] / step)) > 1e-4F) {
            return false;
        }
    }
    return true;
}

// Weights that were quantised before keep their grid, and so their exact values. -128 is left out,
// because XNNPACK's kernels for older ARM cores add two products in 16 bits.
static float step_for(const float *weights, size_t count) {
    const float peak = peak_of(weights, count);
    for (int steps = INT8_MAX; peak > 0 && steps > 0; steps--) {
        if (lies_on_grid(weights, count, peak / (float)steps)) {
            return peak / (float)steps;
        }
    }
    // PyTorch's quantiser does reach -128. That weight gives way, and the others keep their grid.
    return peak > 0 && lies_on_grid(weights, count, peak / 128) ? peak / 128 : peak / INT8_MAX;
}

// The sums are 32-bit and start from the bias, and XNNPACK needs the ratio of scales above 2^-32.
static float least_step(hn_weight_limits limits, float bias) {
    if (limits.input_scale == 0) {
        return 0x1p-60F;
    }
    return fmaxf(fabsf(bias) * 0x1p-29F, limits.output_scale * 0x1p-30F) / limits.input_scale;
}

// The products have half of the 32 bits, however large the inputs. It takes a window of over 32,768
// weights to need a coarser step for that.
static float step_for_sums(const float *weights, size_t count) {
    const double most_steps = 0x1p30 / UINT8_MAX;
    double magnitude = 0;
    for (size_t i = 0; (double)count * INT8_MAX > most_steps && i < count; i++) {
        magnitude += fabsf(weights[i]);
    }
    return (float)(magnitude / most_steps);
}

// Neighbouring pixels are alike, so what rounding takes from one weight of a window is largely made
// good by adding it to the next ones. These shares are the best if likeness falls off by a constant
// factor a pixel. `errors` is working memory, with an entry for each weight.
static void round_window(hn_conv sizes, const float *weights, float scale, float *errors,
                         int8_t *steps) {
    const size_t across = sizes.inputs / sizes.groups;
    const size_t down = across * sizes.kernel_width;
    for (size_t tap = 0; tap < sizes.taps; tap++) {
        const bool left = tap % down >= across;
        const bool above = tap >= down;
        float wanted = weights[tap] / scale;
        wanted += left ? LIKENESS * errors[tap - across] : 0;
        wanted += above ? LIKENESS * errors[tap - down] : 0;
        wanted -= left && above ? LIKENESS * LIKENESS * errors[tap - down - across] : 0;
        steps[tap] = (int8_t)lrintf(fmaxf(fminf(wanted, INT8_MAX), -INT8_MAX));
        errors[tap] = wanted - (float)steps[tap];
    }
}

void hn_weights_to_int8(hn_builder *b, const hn_node *conv, hn_weight_limits limits,
                        hn_node **inputs) {
    const hn_conv sizes = hn_conv_of(conv);
    int8_t *steps = hn_builder_alloc(b, sizes.outputs, sizes.taps);
    float *errors = hn_builder_alloc(b, sizes.taps, sizeof *errors);
    float *bias = NULL;
    float *scales = NULL;
    inputs[1] = hn_emit(b, (hn_node){.op = HN_OP_CONSTANT,
                                     .format = {.type = HN_INT8},
                                     .shape = conv->inputs[1]->shape,
                                     .data = steps});
    inputs[2] = hn_emit_constant(b, HN_SHAPE(sizes.outputs), &bias);
    inputs[3] = hn_emit_constant(b, HN_SHAPE(sizes.outputs), &scales);
    for (size_t o = 0; inputs[3] && o < sizes.outputs; o++) {
        const float *weights = hn_floats_of(conv->inputs[1]) + o * sizes.taps;
        bias[o] = hn_floats_of(conv->inputs[2])[o];
        scales[o] = fmaxf(step_for(weights, sizes.taps), least_step(limits, bias[o]));
        scales[o] = fmaxf(scales[o], step_for_sums(weights, sizes.taps));
        round_window(sizes, weights, scales[o], errors, steps + o * sizes.taps);
        double drift = 0; // What the rounding adds to this output, on average.
        for (size_t tap = 0; limits.input_mean && tap < sizes.taps; tap++) {
            drift += ((double)steps[o * sizes.taps + tap] * scales[o] - weights[tap]) *
                     limits.input_mean[hn_conv_input_of(sizes, o, tap)];
        }
        bias[o] -= (float)drift;
    }
}

// Weights that fp16 cannot hold, being too large or all too small, stay in fp32.
void hn_weights_to_fp16(hn_builder *b, const hn_node *conv, hn_node **inputs) {
    const hn_node *weights = conv->inputs[1];
    const size_t count = hn_shape_count(weights->shape);
    const float peak = peak_of(hn_floats_of(weights), count);
    if (peak > HN_HALF_MAX || peak < 0x1p-12F) {
        return;
    }
    uint16_t *halves = hn_builder_alloc(b, count, sizeof *halves);
    for (size_t i = 0; halves && i < count; i++) {
        halves[i] = hn_half_from_float(hn_floats_of(weights)[i]);
    }
    inputs[1] = hn_emit(b, (hn_node){.op = HN_OP_CONSTANT,
                                     .format = {.type = HN_FP16},
                                     .shape = weights->shape,
                                     .data = halves});
}
