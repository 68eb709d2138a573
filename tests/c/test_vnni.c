// The kernels in runtime/vnni against XNNPACK's, on seeded random shapes.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "runtime/vnni/vnni.h"
#include "tests/c/support/trial.h"

enum {
    TRIALS = 60,
};

// Its results spread over about -1 to 1.
static hn_node *conv(trial *t, hn_node *x, hn_shape kernel, hn_node draft) {
    const size_t count = hn_shape_count(kernel);
    const float scale = 1 / (64 * sqrtf((float)hn_shape_span(kernel, 1, 4)));
    int8_t *steps = hn_arena_alloc(&t->arena, count, 1);
    for (size_t i = 0; i < count; i++) {
        steps[i] = (int8_t)((int)trial_between(t, 0, 254) - INT8_MAX);
    }
    const hn_node weights = {
        .op = HN_OP_CONSTANT, .shape = kernel, .format = {.type = HN_INT8}, .data = steps};
    hn_node *inputs[] = {x, trial_add(t, weights), NULL, NULL};
    inputs[2] = trial_vector(t, kernel.dims[0], -0.5F, 0.5F);
    inputs[3] = trial_vector(t, kernel.dims[0], scale / 2, scale);
    draft.op = HN_OP_CONV;
    draft.inputs = inputs;
    draft.input_count = 4;
    return trial_add(t, draft);
}

// Random strides and padding for a window, and an int8 image that is large enough for it.
static hn_node *image_for(trial *t, const size_t window[2], size_t channels, hn_attributes *a) {
    const size_t most = channels < 8 ? 60 : channels < 64 ? 24 : 9;
    hn_shape shape = HN_SHAPE(1, 0, 0, channels);
    for (size_t i = 0; i < 2; i++) {
        a->stride[i] = trial_between(t, 1, window[i] > 1 ? 2 : 1);
        a->before[i + 1] = trial_between(t, 0, window[i] - 1);
        a->after[i + 1] = trial_between(t, 0, window[i] - 1);
        shape.dims[i + 1] = trial_between(t, window[i], most);
    }
    t->graph.input = trial_add(t, (hn_node){.op = HN_OP_INPUT, .shape = shape});
    return trial_convert(t, t->graph.input, trial_int8_format(t));
}

// Half of the time the node becomes part of a wider tensor, which it is then written into.
static hn_node *embed(trial *t, hn_node *node) {
    if (trial_between(t, 0, 1)) {
        hn_node *twin = trial_add(t, *node);
        node = trial_add(t, (hn_node){.op = HN_OP_CONCAT,
                                      HN_INPUTS(node, twin),
                                      .attributes = {.axis = node->shape.rank - 1},
                                      .format = node->format});
    }
    return node->format.type == HN_INT8 ? trial_convert(t, node, (hn_format){.type = HN_FP32})
                                        : node;
}

static hn_interval some_clamp(trial *t) {
    return trial_between(t, 0, 1) ? HN_UNBOUNDED : (hn_interval){0, 0.75F};
}

static hn_node *static_conv(trial *t, bool depthwise) {
    static const size_t sides[] = {1, 1, 2, 3, 3, 3, 5, 7};
    const size_t window[] = {sides[trial_between(t, 0, 7)], sides[trial_between(t, 0, 7)]};
    const size_t channels = trial_between(t, 1, trial_between(t, 0, 2) ? 150 : 5);
    hn_node draft = {.format = trial_int8_format(t)};
    hn_node *x = image_for(t, window, channels, &draft.attributes);
    draft.attributes.stride[1] += trial_between(t, 0, 5) == 0;
    draft.clamp = some_clamp(t);
    const size_t outputs = depthwise ? channels : trial_between(t, 1, 150);
    return conv(t, x, HN_SHAPE(outputs, window[0], window[1], depthwise ? 1 : channels), draft);
}

static hn_node *dense_conv(trial *t) {
    return static_conv(t, false);
}

static hn_node *depthwise_conv(trial *t) {
    return static_conv(t, true);
}

static hn_node *max_pool(trial *t) {
    hn_node draft = {.op = HN_OP_MAX_POOL};
    draft.attributes.window[0] = trial_between(t, 1, 3);
    draft.attributes.window[1] = trial_between(t, 2, 4);
    hn_node *x = image_for(t, draft.attributes.window, trial_between(t, 1, 150), &draft.attributes);
    draft.inputs = &x;
    draft.input_count = 1;
    draft.format = x->format;
    return trial_add(t, draft);
}

static hn_node *dense_layer(trial *t, size_t rows, size_t outputs, hn_interval clamp) {
    const size_t inputs = trial_between(t, 32, 150);
    t->graph.input = trial_add(t, (hn_node){.op = HN_OP_INPUT, .shape = HN_SHAPE(rows, inputs)});
    return conv(t, t->graph.input, HN_SHAPE(outputs, 1, 1, inputs), (hn_node){.clamp = clamp});
}

static hn_node *dynamic_conv(trial *t) {
    const size_t rows = trial_between(t, 1, trial_between(t, 0, 3) ? 20 : 500);
    const size_t outputs = trial_between(t, 1, 150);
    return dense_layer(t, rows, outputs, some_clamp(t));
}

static hn_node *attention(trial *t) {
    hn_shape shape = HN_SHAPE(trial_between(t, 1, 140), 3, 0, 0);
    shape.dims[2] = trial_between(t, 1, 4);
    shape.dims[3] = t->seed < 2 ? t->seed + 1 : trial_between(t, 1, 90);
    hn_node *x = dense_layer(t, shape.dims[0], hn_shape_span(shape, 1, 4), HN_UNBOUNDED);
    x = trial_add(t, (hn_node){.op = HN_OP_RESHAPE, HN_INPUTS(x), .shape = shape});
    const float scale = trial_real(t, 1, 10) / sqrtf((float)shape.dims[3]);
    return trial_add(t,
                     (hn_node){.op = HN_OP_ATTENTION, HN_INPUTS(x), .attributes.parameter = scale});
}

static void compare(hn_node *(*build)(trial *), float tolerance) {
    pthreadpool_t pool = pthreadpool_create(3);
    for (size_t seed = 0; seed < TRIALS; seed++) {
        trial t = {.seed = seed};
        hn_node *node = build(&t);
        assert_non_null(hn_vnni_choose(node));
        t.graph.output = embed(&t, node);
        hn_program *ours = trial_run(&t, (hn_program_options){.pool = seed % 4 ? NULL : pool});
        hn_program *theirs = trial_run(&t, (hn_program_options){.portable = true});
        for (size_t i = 0; i < hn_shape_count(t.graph.output->shape); i++) {
            const float difference = hn_program_output(ours)[i] - hn_program_output(theirs)[i];
            if (!(fabsf(difference) <= tolerance)) {
                fail_msg("seed %zu: element %zu of %s is out by %g", seed, i,
                         hn_shape_format(t.graph.output->shape).text, difference);
            }
        }
        hn_program_free(ours);
        hn_program_free(theirs);
        hn_arena_free(&t.arena);
    }
    pthreadpool_destroy(pool);
}

static void convolutions_give_the_same_bits(void **state) {
    (void)state;
    compare(dense_conv, 0);
}

static void depthwise_convolutions_give_the_same_bits(void **state) {
    (void)state;
    compare(depthwise_conv, 0);
}

static void max_pooling_gives_the_same_bits(void **state) {
    (void)state;
    compare(max_pool, 0);
}

// An input that lies midway between two steps may round either way.
static void dynamic_layers_agree_to_a_step_of_one_input(void **state) {
    (void)state;
    compare(dynamic_conv, 0.004F);
}

static void attention_agrees_to_a_hundredth(void **state) {
    (void)state;
    compare(attention, 0.01F);
}

int main(void) {
    trial probe = {0};
    const bool available = hn_vnni_choose(max_pool(&probe)) != NULL;
    hn_arena_free(&probe.arena);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convolutions_give_the_same_bits),
        cmocka_unit_test(depthwise_convolutions_give_the_same_bits),
        cmocka_unit_test(max_pooling_gives_the_same_bits),
        cmocka_unit_test(dynamic_layers_agree_to_a_step_of_one_input),
        cmocka_unit_test(attention_agrees_to_a_hundredth),
    };
    return available ? cmocka_run_group_tests(tests, NULL, NULL) : 77;
}
