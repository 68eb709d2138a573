// Every kernel set against plain C and against XNNPACK, on seeded random shapes. Each runs through
// portable intrinsics, and also natively if this CPU can.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "runtime/cpu.h"
#include "runtime/kernels/cost.h"
#include "runtime/kernels/drivers.h"
#include "runtime/kernels/sets.h"
#include "tests/c/support/layers.h"

extern const hn_kernels simulated_avx2_kernels, simulated_avx_vnni_kernels,
    simulated_avx512_vnni_kernels;

static const hn_kernel_set simulated[] = {
    {"avx512-vnni", .kernels = &simulated_avx512_vnni_kernels},
    {"avx-vnni", .kernels = &simulated_avx_vnni_kernels},
    {"avx2", .kernels = &simulated_avx2_kernels},
};

static const hn_kernels *kernels; // Those under test,
static size_t trials;             // and how many shapes they get.

// Takes the set's own choice if `method` has no `prepare`.
static void compare(trial *t, hn_node *layer, hn_method method, float tolerance) {
    method.kernels = kernels;
    method = method.prepare ? method : hn_kernels_method(kernels, layer);
    assert_non_null(method.prepare);
    trial_end_with(t, layer);
    hn_program *ours = trial_run(t, t->seed % 4 ? 1 : 3, layer->op, method);
    hn_program *theirs = trial_run(t, 1, layer->op, (hn_method){0});
    for (size_t i = 0; i < hn_shape_count(t->graph.output->shape); i++) {
        const float difference = hn_program_output(ours)[i] - hn_program_output(theirs)[i];
        if (!(fabsf(difference) <= tolerance)) {
            fail_msg("%s, seed %zu: element %zu of %s is out by %g", method.name, (size_t)t->seed,
                     i, hn_shape_format(t->graph.output->shape).text, difference);
        }
    }
    hn_program_free(ours);
    hn_program_free(theirs);
    hn_arena_free(&t->arena);
}

static void compare_shapes(trial_builder *build, hn_method method, float tolerance) {
    for (size_t i = 0; i < trials; i++) {
        trial t = {.seed = i + trials * (method.taps[0] * 5 + method.taps[1])};
        compare(&t, build(&t), method, tolerance);
    }
}

static void convolutions_give_the_same_bits_by_every_method(void **state) {
    (void)state;
    for (size_t i = 0; i < HN_COUNT(hn_conv_methods); i++) {
        if (hn_kernels_offer(kernels, hn_conv_methods[i])) {
            compare_shapes(trial_static_conv, hn_conv_methods[i], 0);
        }
    }
}

static void depthwise_convolutions_give_the_same_bits(void **state) {
    (void)state;
    compare_shapes(trial_depthwise_conv, (hn_method){0}, 0);
    compare_shapes(trial_depthwise_3x3, (hn_method){0}, 0);
}

static void max_pooling_gives_the_same_bits(void **state) {
    (void)state;
    compare_shapes(trial_max_pool, (hn_method){0}, 0);
}

// An input that lies midway between two steps may round either way.
static void dynamic_layers_agree_to_a_step_of_one_input(void **state) {
    (void)state;
    for (size_t i = 0; i < (kernels->widen ? 2 : 1); i++) {
        compare_shapes(trial_dynamic_conv, hn_conv_methods[i], 0.004F);
    }
}

static void attention_agrees_to_a_hundredth(void **state) {
    (void)state;
    compare_shapes(trial_attention, (hn_method){0}, 0.01F);
}

static void flat_attention_over_many_tokens_gives_their_mean(void **state) {
    (void)state;
    trial t = {.seed = 1};
    hn_node *x = trial_input(&t, HN_SHAPE(1998, 3, 1, 2), HN_FP32);
    x = trial_add(&t, (hn_node){.op = HN_OP_ABS, HN_INPUTS(x)});
    x = trial_add(&t,
                  (hn_node){.op = HN_OP_ATTENTION, HN_INPUTS(x), .attributes.parameter = 1e-6F});
    compare(&t, x, (hn_method){.name = "attention", .prepare = hn_drive_attention}, 0.001F);
}

// Every input and weight is as large as it can be. Their signs are all alike, or alternate as they
// do at Winograd's negative points, and the largest sums just fit the int8 result.
static hn_node *extreme_conv(trial *t, hn_shape kernel, size_t channels) {
    const int8_t zero_points[] = {INT8_MIN, 0, INT8_MAX};
    const size_t taps = hn_shape_span(kernel, 1, 4);
    const hn_shape image = HN_SHAPE(1, 8, 8, channels);
    hn_node *base = trial_constant(t, image, HN_FP32, 0, 0);
    for (size_t i = 0; i < hn_shape_count(image); i++) {
        const size_t parity = t->seed / 3 % 3 == 2 ? i / channels + i / channels / 8 : t->seed / 3;
        ((float *)base->data)[i] = parity % 2 ? -1000 : 1000;
    }
    hn_node *x =
        trial_add(t, (hn_node){.op = HN_OP_ADD, HN_INPUTS(trial_input(t, image, HN_FP32), base)});
    x = trial_convert(t, x, (hn_format){HN_INT8, 1, zero_points[t->seed % 3]});
    const hn_node draft = {
        .format = {HN_INT8, 2 * sqrtf((float)taps), 0},
        .attributes = {.before = {0, kernel.dims[1] / 2, kernel.dims[2] / 2}},
    };
    hn_node *conv = trial_conv(t, x, kernel, HN_INT8, draft);
    for (size_t i = 0; i < hn_shape_count(kernel); i++) {
        const size_t tap = i % taps / kernel.dims[3];
        const size_t parity =
            i / taps % 3 == 2 ? tap / kernel.dims[2] + tap % kernel.dims[2] : i / taps;
        ((int8_t *)conv->inputs[1]->data)[i] = parity % 2 ? INT8_MIN : INT8_MAX;
    }
    return conv;
}

static void no_sum_saturates_or_overflows(void **state) {
    (void)state;
    for (size_t seed = 0; seed < 9; seed++) {
        for (size_t i = 0; i < HN_COUNT(hn_conv_methods); i++) {
            trial t = {.seed = seed};
            if (hn_kernels_offer(kernels, hn_conv_methods[i])) {
                compare(&t, extreme_conv(&t, HN_SHAPE(6, 4, 4, 16), 16), hn_conv_methods[i], 0);
            }
        }
        trial t = {.seed = seed};
        compare(&t, extreme_conv(&t, HN_SHAPE(6, 5, 5, 1), 6), (hn_method){0}, 0);
        t = (trial){.seed = seed};
        compare(&t, extreme_conv(&t, HN_SHAPE(18, 3, 3, 1), 18), (hn_method){0}, 0);
    }
}

// 227 channels of such weights are the most that it can hold along two axes.
static void winograd_s_method_is_chosen_only_where_its_sums_fit(void **state) {
    (void)state;
    for (size_t channels = 227; channels <= 228; channels++) {
        trial t = {.seed = 5};
        hn_node *conv = extreme_conv(&t, HN_SHAPE(48, 3, 3, channels), channels);
        conv->attributes.after[1] = conv->attributes.after[2] = 1;
        conv = trial_add(&t, *conv);
        const hn_method chosen = hn_kernels_method(kernels, conv);
        const bool two_axes = chosen.taps[0] > 1 && chosen.taps[1] > 1;
        assert_true(channels == 227 ? two_axes || !kernels->split_row : !two_axes);
        compare(&t, conv, (hn_method){0}, 0);
    }
}

static int test_set(const char *name, const char *how, const hn_kernels *set, size_t shapes) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convolutions_give_the_same_bits_by_every_method),
        cmocka_unit_test(depthwise_convolutions_give_the_same_bits),
        cmocka_unit_test(max_pooling_gives_the_same_bits),
        cmocka_unit_test(dynamic_layers_agree_to_a_step_of_one_input),
        cmocka_unit_test(attention_agrees_to_a_hundredth),
        cmocka_unit_test(flat_attention_over_many_tokens_gives_their_mean),
        cmocka_unit_test(no_sum_saturates_or_overflows),
        cmocka_unit_test(winograd_s_method_is_chosen_only_where_its_sums_fit),
    };
    printf("%s, %s\n", name, how);
    kernels = set;
    trials = shapes;
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(void) {
    int failed = hn_cpu_start(NULL) != HUNCH_OK;
    for (size_t i = 0; hn_kernel_sets[i].kernels; i++) {
        const hn_kernel_set *set = &hn_kernel_sets[i];
        if (i == HN_COUNT(simulated) || strcmp(set->name, simulated[i].name) != 0) {
            printf("%s has no simulated twin\n", set->name);
            return 1;
        }
        failed += test_set(set->name, "simulated", simulated[i].kernels, 20);
        failed += set->runs_here() ? test_set(set->name, "native", set->kernels, 60) : 0;
    }
    return failed > 0;
}
