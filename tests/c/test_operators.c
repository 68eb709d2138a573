// Every operator's general method against plain C, in each type that it takes, on seeded random
// shapes. `./check qemu` runs this on each emulated CPU.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "runtime/check/probe.h"
#include "runtime/cpu.h"
#include "runtime/ops/ops.h"
#include "tests/c/support/layers.h"

enum {
    TRIALS = 6,
};

// The last is large enough for threads to divide.
static hn_shape some_shape(trial *t) {
    const size_t rows = t->seed + 1 == TRIALS ? 90 : trial_between(t, 3, 7);
    return HN_SHAPE(trial_between(t, 3, 5), rows,
                    trial_between(t, t->seed + 1 == TRIALS ? 70 : 3, 77));
}

// Dense, depthwise with each size of window that has a kernel of its own, and grouped. Those that
// are in fp32 have int8 weights half of the time.
static hn_node *conv(trial *t, hn_type type) {
    static const size_t sides[TRIALS] = {1, 3, 3, 5, 2, 3};
    static const size_t groups[TRIALS] = {1, 1, 37, 21, 19, 3};
    const size_t window[] = {sides[t->seed], sides[t->seed]};
    const bool depthwise = groups[t->seed] > 3;
    const size_t depth = depthwise ? 1 : trial_between(t, 5, 23);
    hn_node draft = {.format = trial_format(t, type)};
    hn_node *x = trial_image(t, window, depth * groups[t->seed], type, &draft.attributes);
    const size_t outputs = groups[t->seed] * (depthwise ? 1 : trial_between(t, 5, 37));
    const hn_shape kernel = HN_SHAPE(outputs, window[0], window[1], depth);
    hn_node *layer = trial_conv(t, x, kernel, type, draft);
    if (type != HN_FP32 || depthwise) {
        return layer;
    }
    return trial_add(
        t, (hn_node){.op = HN_OP_ADD, HN_INPUTS(layer, trial_conv(t, x, kernel, HN_INT8, draft))});
}

static hn_node *max_pool(trial *t, hn_type type) {
    hn_attributes a = {.window = {trial_between(t, 2, 4), trial_between(t, 2, 4)}};
    hn_node *x = trial_image(t, a.window, trial_between(t, 9, 50), type, &a);
    return trial_add(
        t, (hn_node){.op = HN_OP_MAX_POOL, HN_INPUTS(x), .attributes = a, .format = x->format});
}

// A shape that broadcasts to this one.
static hn_shape narrowed(trial *t, hn_shape shape) {
    for (size_t axis = 0; axis < shape.rank; axis++) {
        shape.dims[axis] = trial_between(t, 0, 2) ? shape.dims[axis] : 1;
    }
    return shape;
}

static hn_node *build(trial *t, hn_op op, hn_type type) {
    if (op == HN_OP_CONV || op == HN_OP_MAX_POOL) {
        return op == HN_OP_CONV ? conv(t, type) : max_pool(t, type);
    }
    hn_shape shape = some_shape(t);
    shape = op == HN_OP_ATTENTION ? HN_SHAPE(shape.dims[2], 3, 2, trial_between(t, 1, 21)) : shape;
    const size_t channels = hn_shape_channels(shape);
    hn_node *inputs[4] = {trial_input(t, shape, type)};
    hn_node draft = {
        .op = op,
        .inputs = inputs,
        .input_count = 1,
        .format = hn_op_keeps_format(op) ? inputs[0]->format
                                         : trial_format(t, op == HN_OP_MEAN ? HN_FP32 : type),
        .clamp = hn_op_clamps(op) && t->seed % 2 ? (hn_interval){-0.5F, 0.25F} : HN_UNBOUNDED,
        .shape = HN_SHAPE(channels, hn_shape_rows(shape)),
        .attributes = {.before = {1, 0, 1},
                       .after = {0, 2, 1},
                       .axis = t->seed % 3,
                       .parameter = 0.3F},
    };
    for (size_t axis = 0; axis < 3; axis++) {
        draft.attributes.order[axis] = (t->seed + (t->seed < 3 ? axis : 3 - axis)) % 3;
    }
    const size_t vectors = op == HN_OP_LAYER_NORM ? 2 : hn_op_is_scaled_activation(op) ? 3 : 0;
    while (draft.input_count <= vectors) {
        inputs[draft.input_count++] = trial_vector(t, channels, -2, 2);
    }
    if (op == HN_OP_MATMUL) {
        inputs[draft.input_count++] =
            trial_constant(t, HN_SHAPE(1, channels, trial_between(t, 1, 37)), type, -1, 1);
    } else if (hn_op_is_binary(op)) {
        inputs[draft.input_count++] = trial_constant(t, narrowed(t, shape), type, 0.5F, 2);
    } else if (op == HN_OP_CONCAT) {
        inputs[draft.input_count++] =
            trial_add(t, (hn_node){.op = HN_OP_ABS, HN_INPUTS(inputs[0]), .format = draft.format});
    }
    return trial_add(t, draft);
}

// A probe that wrongly failed would refuse a sound model.
static void check(hn_op op, hn_type type, size_t seed) {
    trial t = {.seed = seed};
    trial_end_with(&t, build(&t, op, type));
    hn_program_free(trial_run(&t, seed % 2 ? 3 : 1, op, (hn_method){0}));
    for (size_t i = 0; i < t.graph.count; i++) {
        const hn_node *node = t.graph.nodes[i];
        const hn_method method = hn_general_method(node);
        hunch_error error;
        if (method.prepare &&
            hn_probe(node, method, hn_cpu_describe().fp16_arithmetic, &error) != HUNCH_OK) {
            fail_msg("the probe for seed %zu: %s", seed, error.message);
        }
    }
    hn_arena_free(&t.arena);
}

static void every_operator_agrees_with_plain_c(void **state) {
    (void)state;
    for (hn_op op = HN_OP_CONVERT; op < HN_OP_COUNT; op++) {
        for (hn_type type = 0; type < HN_TYPE_COUNT; type++) {
            for (size_t seed = 0; hn_op_takes(op, type) && seed < TRIALS; seed++) {
                check(op, type, seed);
            }
        }
    }
}

// XNNPACK fails on these, and frees the operator as it does so.
static void a_scalar_cannot_be_transposed_or_sliced(void **state) {
    (void)state;
    trial t = {0};
    hn_node *x = trial_input(&t, (hn_shape){0}, HN_FP32);
    for (hn_op op = HN_OP_TRANSPOSE; op <= HN_OP_SLICE; op++) {
        hn_node *node = NULL;
        assert_int_equal(hn_node_add(&t.arena, (hn_node){.op = op, HN_INPUTS(x)}, &node, NULL),
                         HUNCH_ERROR_INVALID);
    }
    hn_arena_free(&t.arena);
}

static void weights_that_fp16_flushes_to_zero_raise_no_alarm(void **state) {
    (void)state;
    trial t = {0};
    hn_node *x = trial_input(&t, HN_SHAPE(3, 500), HN_FP16);
    x = trial_add(&t, (hn_node){.op = HN_OP_ABS, HN_INPUTS(x), .format = x->format});
    hn_node *weights = trial_constant(&t, HN_SHAPE(5, 1, 1, 500), HN_FP16, 1e-5F, 5e-5F);
    hn_node *bias = trial_vector(&t, 5, 0, 0);
    trial_end_with(
        &t, trial_add(
                &t, (hn_node){.op = HN_OP_CONV, HN_INPUTS(x, weights, bias), .format = x->format}));
    hn_program_free(trial_run(&t, 1, HN_OP_CONV, (hn_method){0}));
    hn_arena_free(&t.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operator_agrees_with_plain_c),
        cmocka_unit_test(a_scalar_cannot_be_transposed_or_sliced),
        cmocka_unit_test(weights_that_fp16_flushes_to_zero_raise_no_alarm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
