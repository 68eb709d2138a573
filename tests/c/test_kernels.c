// Every kernel set against plain C and against XNNPACK, on seeded random shapes. Each runs natively
// if this CPU can, and those for x86 also through portable intrinsics.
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

#ifdef __x86_64__
#include "runtime/kernels/set_list.h"

#define DECLARE(name) extern const hn_kernel_set simulated_##name##_set;
#define ADDRESS(name) &simulated_##name##_set,

HN_KERNEL_SETS(DECLARE)
static const hn_kernel_set *const simulated[] = {HN_KERNEL_SETS(ADDRESS)};
#endif

static const hn_kernels *kernels; // Those under test,
static size_t trials;             // and how many shapes they get.

// Takes the set's own choice if `method` has no `prepare`, and says whether the set had one.
static bool compared(trial *t, hn_node *layer, hn_method method, float tolerance) {
    method.kernels = kernels;
    method = method.prepare ? method : hn_kernels_method(kernels, layer);
    if (!method.prepare) {
        hn_arena_free(&t->arena);
        return false;
    }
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
    return true;
}

static void compare(trial *t, hn_node *layer, hn_method method, float tolerance) {
    assert_true(compared(t, layer, method, tolerance));
}

// Gives how many shapes the set took.
static size_t compare_some(trial_builder *build, hn_method method, float tolerance) {
    size_t taken = 0;
    for (size_t i = 0; i < trials; i++) {
        trial t = {.seed = i + trials * (method.taps[0] * 5 + method.taps[1])};
        taken += compared(&t, build(&t), method, tolerance);
    }
    return taken;
}

static void compare_shapes(trial_builder *build, hn_method method, float tolerance) {
    assert_int_equal(compare_some(build, method, tolerance), trials);
}

// For work that a set may leave to the general method, if it lacks the loop or dislikes the shape.
static void compare_if(bool has_loop, trial_builder *build, float tolerance) {
    assert_in_range(compare_some(build, (hn_method){0}, tolerance), has_loop ? trials / 2 : 0,
                    has_loop ? trials : 0);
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
    if (kernels->stack) {
        compare_shapes(trial_depthwise_conv, (hn_method){0}, 0);
    }
    compare_if(true, trial_depthwise_square, 0);
}

static void depthwise_convolutions_in_fp32_agree(void **state) {
    (void)state;
    compare_if(kernels->tap_fp32_patch, trial_fp32_depthwise, 1e-5F);
}

static void max_pooling_gives_the_same_bits(void **state) {
    (void)state;
    compare_if(kernels->pool, trial_max_pool, 0);
}

static void activations_and_means_are_the_general_method_s(void **state) {
    (void)state;
    compare_if(kernels->hardswish, trial_scaled_hardswish, 0);
    compare_if(kernels->total_rows, trial_int8_mean, 0);
    compare_if(kernels->gelu, trial_gelu, 5e-6F);
}

// On ARM, XNNPACK rounds a product otherwise. The audit holds it to the nearest step.
static void a_gate_is_within_a_step_of_xnnpack_s(void **state) {
    (void)state;
    compare_if(kernels->gate, trial_gate, TRIAL_GATE_STEP * 1.01F);
}

// An input that lies midway between two steps may round either way.
static void dynamic_layers_agree_to_a_step_of_one_input(void **state) {
    (void)state;
    for (size_t i = 0; i < (kernels->widen ? 2 : 1); i++) {
        compare_shapes(trial_dynamic_conv, hn_conv_methods[i], 0.004F);
    }
}

static void attention_agrees_with_fp32(void **state) {
    (void)state;
    compare_shapes(trial_attention, (hn_method){0}, kernels->weigh_bytes ? 0.1F : 0.01F);
}

static void flat_attention_over_many_tokens_gives_their_mean(void **state) {
    (void)state;
    trial t = {.seed = 1};
    hn_node *x = trial_input(&t, HN_SHAPE(1998, 3, 1, 2), HN_FP32);
    x = trial_add(&t, (hn_node){.op = HN_OP_ABS, HN_INPUTS(x)});
    x = trial_add(&t,
                  (hn_node){.op = HN_OP_ATTENTION, HN_INPUTS(x), .attributes.parameter = 1e-6F});
    hn_prepare *drive = kernels->weigh_bytes ? hn_drive_byte_attention : hn_drive_attention;
    compare(&t, x, (hn_method){.name = "attention", .prepare = drive}, 0.001F);
}

// Every input and weight is as large as it can be. Their signs are all alike, or alternate as they
// do at Winograd's negative points, and the largest sums just fit the int8 result. On ARM
// the weights stop at -127, as the converter's do, since XNNPACK would overflow there.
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
        ((int8_t *)conv->inputs[1]->data)[i] =
            parity % 2 ? INT8_MIN + kernels->signed_rows : INT8_MAX;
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
        compare(&t, extreme_conv(&t, HN_SHAPE(17, 5, 5, 1), 17), (hn_method){0}, 0);
        t = (trial){.seed = seed};
        compare(&t, extreme_conv(&t, HN_SHAPE(18, 3, 3, 1), 18), (hn_method){0}, 0);
    }
}

static void a_weight_that_would_overflow_a_pair_is_left_alone(void **state) {
    (void)state;
    trial t = {0};
    hn_node *conv = extreme_conv(&t, HN_SHAPE(6, 4, 4, 16), 16);
    ((int8_t *)conv->inputs[1]->data)[6 * 4 * 4 * 16 - 1] = INT8_MIN;
    assert_int_equal(compared(&t, conv, (hn_method){0}, 0), !kernels->pairs_products);
}

// 227 channels of such weights are the most that it can hold along two axes.
static void winograd_s_method_is_chosen_only_where_its_sums_fit(void **state) {
    (void)state;
    for (size_t channels = 227; channels <= 230; channels++) {
        trial t = {.seed = 5};
        hn_node *conv = extreme_conv(&t, HN_SHAPE(48, 3, 3, channels), channels);
        conv->attributes.after[1] = conv->attributes.after[2] = 1;
        conv = trial_add(&t, *conv);
        const hn_method chosen = hn_kernels_method(kernels, conv);
        const bool two_axes = chosen.taps[0] > 1 && chosen.taps[1] > 1;
        const size_t most = kernels->signed_rows ? 229 : 227; // Its weights stop at -127.
        assert_true(channels <= most ? two_axes || !kernels->split_row : !two_axes);
        compare(&t, conv, (hn_method){0}, 0);
    }
}

static int test_set(const char *name, const char *how, const hn_kernels *set, size_t shapes) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convolutions_give_the_same_bits_by_every_method),
        cmocka_unit_test(depthwise_convolutions_give_the_same_bits),
        cmocka_unit_test(depthwise_convolutions_in_fp32_agree),
        cmocka_unit_test(max_pooling_gives_the_same_bits),
        cmocka_unit_test(activations_and_means_are_the_general_method_s),
        cmocka_unit_test(a_gate_is_within_a_step_of_xnnpack_s),
        cmocka_unit_test(dynamic_layers_agree_to_a_step_of_one_input),
        cmocka_unit_test(attention_agrees_with_fp32),
        cmocka_unit_test(flat_attention_over_many_tokens_gives_their_mean),
        cmocka_unit_test(no_sum_saturates_or_overflows),
        cmocka_unit_test(a_weight_that_would_overflow_a_pair_is_left_alone),
        cmocka_unit_test(winograd_s_method_is_chosen_only_where_its_sums_fit),
    };
    printf("%s, %s\n", name, how);
    kernels = set;
    trials = shapes;
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(void) {
    int failed = hn_cpu_start(NULL) != HUNCH_OK;
    for (size_t i = 0; hn_kernel_sets[i]->kernels; i++) {
        const hn_kernel_set *set = hn_kernel_sets[i];
#ifdef __x86_64__
        failed += test_set(set->name, "simulated", simulated[i]->kernels, 20);
#endif
        failed +=
            hn_kernel_set_runs_here(set) ? test_set(set->name, "native", set->kernels, 60) : 0;
    }
    return failed > 0;
}
