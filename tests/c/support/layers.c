#include "tests/c/support/layers.h"

#include "core/sizes.h"

enum {
    MOST_TAPS = 1500, // With these, a layer takes no more than some millions of multiplications.
    MOST_WEIGHTS = 50000,
};

hn_node *trial_conv(trial *t, hn_node *x, hn_shape kernel, hn_type weights, hn_node draft) {
    const float reach = 1 / sqrtf((float)hn_shape_span(kernel, 1, 4));
    hn_node *inputs[] = {x, trial_constant(t, kernel, weights, -reach, reach), NULL, NULL};
    inputs[2] = trial_vector(t, kernel.dims[0], -0.5F, 0.5F);
    inputs[3] = trial_vector(t, kernel.dims[0], reach / 128, reach / 64);
    draft.op = HN_OP_CONV;
    draft.inputs = inputs;
    draft.input_count = weights == HN_INT8 ? 4 : 3;
    return trial_add(t, draft);
}

hn_node *trial_image(trial *t, const size_t window[2], size_t channels, hn_type type,
                     hn_attributes *attributes) {
    const size_t most = channels < 8 ? 50 : channels < 40 ? 20 : 9;
    hn_shape shape = HN_SHAPE(1, 0, 0, channels);
    for (size_t i = 0; i < 2; i++) {
        attributes->stride[i] = trial_between(t, 1, window[i] > 1 ? 2 : 1);
        attributes->before[i + 1] = trial_between(t, 0, window[i] - 1);
        attributes->after[i + 1] = trial_between(t, 0, window[i] - 1);
        shape.dims[i + 1] = trial_between(t, window[i], most);
    }
    return trial_input(t, shape, type);
}

static hn_interval some_clamp(trial *t) {
    return trial_between(t, 0, 1) ? HN_UNBOUNDED : (hn_interval){0, 0.75F};
}

static size_t some_side(trial *t) {
    static const size_t sides[] = {1, 1, 2, 3, 3, 3, 5, 7};
    return sides[trial_between(t, 0, HN_COUNT(sides) - 1)];
}

// A `side` of 0 draws the window's.
static hn_node *static_conv(trial *t, bool depthwise, size_t side) {
    size_t window[2];
    for (size_t i = 0; i < 2; i++) {
        window[i] = side ? side : some_side(t);
    }
    const size_t area = depthwise ? 1 : window[0] * window[1];
    const size_t channels =
        trial_between(t, 1, trial_between(t, 0, 2) ? hn_least(150, MOST_TAPS / area) : 5);
    hn_node draft = {.format = trial_format(t, HN_INT8)};
    hn_node *x = trial_image(t, window, channels, HN_INT8, &draft.attributes);
    draft.attributes.stride[1] += trial_between(t, 0, 5) == 0;
    draft.clamp = some_clamp(t);
    if (t->seed % 5 == 0) { // As the converter leaves a ReLU.
        draft.format.zero_point = INT8_MIN;
        draft.clamp = (hn_interval){0, INFINITY};
    }
    const size_t outputs =
        depthwise ? channels : trial_between(t, 1, hn_least(150, MOST_WEIGHTS / (area * channels)));
    return trial_conv(t, x, HN_SHAPE(outputs, window[0], window[1], depthwise ? 1 : channels),
                      HN_INT8, draft);
}

hn_node *trial_static_conv(trial *t) {
    return static_conv(t, false, 0);
}

hn_node *trial_depthwise_conv(trial *t) {
    return static_conv(t, true, 0);
}

hn_node *trial_depthwise_square(trial *t) {
    return static_conv(t, true, t->seed % 3 ? 3 : 5);
}

hn_node *trial_fp32_depthwise(trial *t) {
    const size_t channels = trial_between(t, 1, 150);
    hn_node draft = {.clamp = some_clamp(t)};
    hn_node *x = trial_image(t, (size_t[]){3, 3}, channels, HN_FP32, &draft.attributes);
    return trial_conv(t, x, HN_SHAPE(channels, 3, 3, 1), HN_FP32, draft);
}

static hn_node *some_pixels(trial *t, hn_type type) {
    const size_t count = trial_between(t, 2, 200);
    return trial_input(t, HN_SHAPE(1, count, trial_between(t, 8, 150)), type);
}

hn_node *trial_scaled_hardswish(trial *t) {
    hn_node *inputs[4] = {some_pixels(t, HN_INT8)};
    for (size_t i = 1; i < HN_COUNT(inputs); i++) {
        inputs[i] = trial_vector(t, hn_shape_channels(inputs[0]->shape), i == 1 ? -6 : -1, 2);
    }
    return trial_add(t, (hn_node){.op = HN_OP_SCALED_HARDSWISH,
                                  .inputs = inputs,
                                  .input_count = HN_COUNT(inputs),
                                  .format = trial_format(t, HN_INT8)});
}

hn_node *trial_int8_mean(trial *t) {
    return trial_add(
        t, (hn_node){.op = HN_OP_MEAN, HN_INPUTS(some_pixels(t, HN_INT8)), .attributes.axis = 1});
}

hn_node *trial_gelu(trial *t) {
    hn_node *x = some_pixels(t, HN_FP32);
    x = trial_add(t, (hn_node){.op = HN_OP_MULTIPLY, HN_INPUTS(x, trial_vector(t, 1, 1, 8))});
    return trial_add(t, (hn_node){.op = HN_OP_GELU, HN_INPUTS(x)});
}

hn_node *trial_gate(trial *t) {
    hn_node *x = some_pixels(t, HN_INT8);
    hn_node *gates = trial_constant(t, HN_SHAPE(hn_shape_channels(x->shape)), HN_INT8, 0, 0);
    return trial_add(t, (hn_node){.op = HN_OP_MULTIPLY,
                                  HN_INPUTS(t->seed % 2 ? x : gates, t->seed % 2 ? gates : x),
                                  .format = {HN_INT8, TRIAL_GATE_STEP, (int)t->seed % 9 - 4}});
}

hn_node *trial_max_pool(trial *t) {
    hn_node draft = {.op = HN_OP_MAX_POOL};
    draft.attributes.window[0] = trial_between(t, 1, 3);
    draft.attributes.window[1] = trial_between(t, 2, 4);
    hn_node *x = trial_image(t, draft.attributes.window, trial_between(t, 1, 150), HN_INT8,
                             &draft.attributes);
    draft.inputs = &x;
    draft.input_count = 1;
    draft.format = x->format;
    return trial_add(t, draft);
}

static hn_node *dense_layer(trial *t, size_t rows, size_t outputs, hn_interval clamp) {
    const size_t inputs = trial_between(t, 32, 150);
    hn_node *x = trial_input(t, HN_SHAPE(rows, inputs), HN_FP32);
    return trial_conv(t, x, HN_SHAPE(outputs, 1, 1, inputs), HN_INT8, (hn_node){.clamp = clamp});
}

hn_node *trial_dynamic_conv(trial *t) {
    const size_t rows = trial_between(t, 1, trial_between(t, 0, 3) ? 20 : 500);
    const size_t outputs = trial_between(t, 1, 150);
    return dense_layer(t, rows, outputs, some_clamp(t));
}

hn_node *trial_attention(trial *t) {
    hn_shape shape = HN_SHAPE(trial_between(t, 1, 140), 3, 0, 0);
    shape.dims[2] = trial_between(t, 1, 4);
    shape.dims[3] = t->seed < 2 ? t->seed + 1 : trial_between(t, 1, 90);
    hn_node *x = dense_layer(t, shape.dims[0], hn_shape_span(shape, 1, 4), HN_UNBOUNDED);
    x = trial_add(t, (hn_node){.op = HN_OP_RESHAPE, HN_INPUTS(x), .shape = shape});
    const float scale = trial_real(t, 1, 10) / sqrtf((float)shape.dims[3]);
    return trial_add(t,
                     (hn_node){.op = HN_OP_ATTENTION, HN_INPUTS(x), .attributes.parameter = scale});
}

void trial_end_with(trial *t, hn_node *layer) {
    if (trial_between(t, 0, 1)) {
        hn_node *twin = trial_add(t, *layer);
        layer = trial_add(t, (hn_node){.op = HN_OP_CONCAT,
                                       HN_INPUTS(layer, twin),
                                       .attributes = {.axis = layer->shape.rank - 1},
                                       .format = layer->format});
    }
    t->graph.output =
        layer->format.type == HN_FP32 ? layer : trial_convert(t, layer, trial_format(t, HN_FP32));
}
