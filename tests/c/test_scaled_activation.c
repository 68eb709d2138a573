// The scaled activations against their formulas, on seeded random shapes.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tests/c/support/trial.h"

enum {
    TRIALS = 40,
};

// A few gains are large enough to reach where e^x overflows.
static hn_node *build(trial *t, hn_op op, bool int8) {
    const size_t channels = trial_between(t, 1, trial_between(t, 0, 2) ? 150 : 5);
    const hn_shape shape = HN_SHAPE(trial_between(t, 1, 200), channels);
    const float most_gain = t->seed % 8 ? 8 : 200;
    const hn_format fp32 = {.type = HN_FP32};
    hn_node *x = trial_input(t, shape, int8 ? HN_INT8 : HN_FP32);
    hn_node *gain = trial_vector(t, channels, 0.1F, most_gain);
    hn_node *bias = trial_vector(t, channels, -3, 3);
    hn_node *factor = trial_vector(t, channels, 0.1F, 2);
    const hn_format format = trial_format(t, x->format.type);
    hn_node *node =
        trial_add(t, (hn_node){.op = op, HN_INPUTS(x, gain, bias, factor), .format = format});
    t->graph.output = int8 ? trial_convert(t, node, fp32) : node;
    return node;
}

static float rounded(float x, hn_format format) {
    return (float)(hn_quantise(x, format) - format.zero_point) * format.scale;
}

static float formula(const hn_node *node, float x, size_t channel) {
    const hn_node plain = {.op = node->op == HN_OP_SCALED_SILU ? HN_OP_SILU : HN_OP_HARDSWISH};
    const float *gain = node->inputs[1]->data;
    const float *bias = node->inputs[2]->data;
    const float *factor = node->inputs[3]->data;
    return factor[channel] * hn_unary(&plain, gain[channel] * x + bias[channel]);
}

// In int8, a value close to midway between two steps may round either way.
static size_t count_wrong(const hn_node *node, const float *in, const float *out) {
    const bool int8 = node->format.type == HN_INT8;
    size_t wrong = 0;
    for (size_t i = 0; i < hn_shape_count(node->shape); i++) {
        const float x = int8 ? rounded(in[i], node->inputs[0]->format) : in[i];
        const float y = formula(node, x, i % hn_shape_channels(node->shape));
        const float slack = 1.2e-4F * fabsf(y) + 1e-4F * (float)int8 + 1e-6F;
        const float low = int8 ? rounded(y - slack, node->format) : y - slack;
        const float high = int8 ? rounded(y + slack, node->format) : y + slack;
        wrong += !(out[i] >= low && out[i] <= high);
    }
    return wrong;
}

static void compare(hn_op op, bool int8) {
    for (size_t seed = 0; seed < TRIALS; seed++) {
        trial t = {.seed = seed};
        const hn_node *node = build(&t, op, int8);
        hn_program *program = trial_run(&t, seed % 3 ? 1 : 3, op, (hn_method){0});
        const size_t wrong =
            count_wrong(node, hn_program_input(program), hn_program_output(program));
        if (wrong > int8) { // The conversion of the input may break a tie the other way.
            fail_msg("seed %zu: %zu of %s are wrong", seed, wrong,
                     hn_shape_format(node->shape).text);
        }
        hn_program_free(program);
        hn_arena_free(&t.arena);
    }
}

static void in_fp32_they_agree_to_a_part_in_ten_thousand(void **state) {
    (void)state;
    compare(HN_OP_SCALED_SILU, false);
    compare(HN_OP_SCALED_HARDSWISH, false);
}

static void in_int8_they_give_the_nearest_step(void **state) {
    (void)state;
    compare(HN_OP_SCALED_SILU, true);
    compare(HN_OP_SCALED_HARDSWISH, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_fp32_they_agree_to_a_part_in_ten_thousand),
        cmocka_unit_test(in_int8_they_give_the_nearest_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
