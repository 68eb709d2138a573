// Kernels that are broken on purpose must be noticed as an engine is made, or by its selftest.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <xnnpack.h>

#include "hunch/engine.h"
#include "runtime/choice.h"
#include "runtime/kernels/kernels.h"
#include "runtime/kernels/sets.h"
#include "tests/c/support/layers.h"

static bool xnnpack_is_broken;

// The linker sends every call here.
// NOLINTBEGIN(bugprone-reserved-identifier)
__typeof__(xnn_run_operator) __real_xnn_run_operator, __wrap_xnn_run_operator;

enum xnn_status __wrap_xnn_run_operator(xnn_operator_t op, pthreadpool_t pool) {
    return xnnpack_is_broken ? xnn_status_success : __real_xnn_run_operator(op, pool);
}
// NOLINTEND(bugprone-reserved-identifier)

static int open_model(void **state) {
    xnnpack_is_broken = false;
    return hunch_model_open(HUNCH_SOURCE_DIR "/tests/fixtures/v1/model.hunch",
                            (hunch_model **)state, NULL) != HUNCH_OK;
}

static int free_model(void **state) {
    xnnpack_is_broken = false;
    hunch_model_free(*state);
    return 0;
}

static void an_engine_is_refused_where_no_kernel_is_right(void **state) {
    hunch_engine *engine = NULL;
    hunch_error error;
    xnnpack_is_broken = true;
    assert_int_equal(hunch_engine_create(*state, NULL, &engine, &error), HUNCH_ERROR_UNSUPPORTED);
    assert_null(engine);
    assert_non_null(
        strstr(error.message, "is computed wrongly on this CPU: the kernel \"xnnpack\""));
}

static void the_selftest_finds_a_fault_that_the_probes_did_not(void **state) {
    hunch_engine *engine = NULL;
    hunch_error error;
    assert_int_equal(hunch_engine_create(*state, NULL, &engine, &error), HUNCH_OK);
    xnnpack_is_broken = true;
    assert_int_equal(hunch_engine_selftest(engine, &error), HUNCH_ERROR_UNSUPPORTED);
    assert_non_null(strstr(error.message, "model.hunch: node \""));
    xnnpack_is_broken = false;
    assert_int_equal(hunch_engine_selftest(engine, &error), HUNCH_OK);
    hunch_engine_free(engine);
}

#ifdef __x86_64__

extern const hn_kernel_set simulated_avx2_set;
#define SOUND (simulated_avx2_set.kernels)

// Each of these is only a little wrong, in a way that real kernels have been.
static void drop_last_channel(const hn_product *product) {
    hn_product wrong = *product;
    wrong.channels -= wrong.channels % SOUND->lanes > 1;
    SOUND->multiply(&wrong);
}

static int32_t drop_extra_steps(const uint8_t *row, hn_runs runs, int8_t centre, uint8_t *to,
                                hn_extra_steps *extras) {
    hn_extra_steps dropped = *extras;
    return SOUND->split_row(row, runs, centre, to, &dropped);
}

static void trust_scratch_to_be_zero(const hn_word_product *product) {
    hn_word_product wrong = *product;
    wrong.add = true;
    SOUND->multiply_words(&wrong);
}

static void drop_last_tap(const hn_depthwise_line *line) {
    hn_depthwise_line wrong = *line;
    wrong.taps--;
    SOUND->convolve_line(&wrong);
}

static void drop_last_column(const hn_window *window, int8_t *maxima) {
    hn_window wrong = *window;
    wrong.width -= wrong.width > 2;
    SOUND->pool(&wrong, maxima);
}

static void weigh_in_base_e(int32_t *scores, size_t count, float factor, int16_t *weights) {
    SOUND->weigh(scores, count, factor * (float)M_LN2, weights);
}

static hn_node *wide_conv(trial *t) {
    hn_node *x = trial_input(t, HN_SHAPE(1, 14, 14, 32), HN_INT8);
    return trial_conv(t, x, HN_SHAPE(32, 3, 3, 32), HN_INT8, (hn_node){.format = x->format});
}

static hn_node *dense_layer(trial *t) {
    hn_node *x = trial_input(t, HN_SHAPE(20, 200), HN_FP32);
    x = trial_add(t, (hn_node){.op = HN_OP_TANH, HN_INPUTS(x)});
    return trial_conv(t, x, HN_SHAPE(200, 1, 1, 200), HN_INT8, (hn_node){0});
}

static const hn_kernels *chosen_for(trial_builder *build, const hn_kernels *kernels) {
    trial t = {.seed = 2};
    hn_node *layer = build(&t);
    trial_end_with(&t, layer);
    assert_int_equal(hn_graph_order(&t.arena, &t.graph, NULL), HUNCH_OK);
    hn_program *program = NULL;
    assert_int_equal(
        hn_program_create(&t.graph, (hn_program_options){.kernels = kernels}, &program, NULL),
        HUNCH_OK);
    const hn_method method = hn_program_methods(program)[layer->index];
    assert_non_null(method.prepare);
    hn_program_free(program);
    hn_arena_free(&t.arena);
    return method.kernels;
}

#define ASSERT_REPLACED(build, loop, wrong)                                                        \
    do {                                                                                           \
        hn_kernels broken = *SOUND;                                                                \
        assert_ptr_equal(chosen_for(build, &broken), &broken);                                     \
        broken.loop = wrong;                                                                       \
        assert_null(chosen_for(build, &broken));                                                   \
    } while (0)

static void a_broken_kernel_gives_way_to_xnnpack(void **state) {
    (void)state;
    ASSERT_REPLACED(dense_layer, multiply, drop_last_channel);
    ASSERT_REPLACED(dense_layer, split_row, drop_extra_steps);
    ASSERT_REPLACED(wide_conv, multiply_words, trust_scratch_to_be_zero);
    ASSERT_REPLACED(trial_depthwise_conv, convolve_line, drop_last_tap);
    ASSERT_REPLACED(trial_max_pool, pool, drop_last_column);
    ASSERT_REPLACED(trial_attention, weigh, weigh_in_base_e);
}

#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(an_engine_is_refused_where_no_kernel_is_right, open_model,
                                        free_model),
        cmocka_unit_test_setup_teardown(the_selftest_finds_a_fault_that_the_probes_did_not,
                                        open_model, free_model),
#ifdef __x86_64__
        cmocka_unit_test(a_broken_kernel_gives_way_to_xnnpack),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
