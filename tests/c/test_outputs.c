// A graph's named outputs.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/model/format.h"
#include "core/model/write.h"
#include "tests/c/support/trial.h"

enum {
    COUNT = 64
};

// |x|, its square root, and the exponential of that, each of which could take the last one's place.
static void build_chain(trial *t, hn_node **middle) {
    hn_node *x = trial_input(t, HN_SHAPE(1, COUNT), HN_FP32);
    x = trial_add(t, (hn_node){.op = HN_OP_ABS, HN_INPUTS(x)});
    *middle = trial_add(t, (hn_node){.op = HN_OP_SQRT, HN_INPUTS(x)});
    t->graph.output = trial_add(t, (hn_node){.op = HN_OP_EXP, HN_INPUTS(*middle)});
}

static void named_outputs_are_stored_computed_and_kept(void **state) {
    (void)state;
    trial t = {.seed = 1};
    hn_node *root = NULL;
    build_chain(&t, &root);
    hn_node *aside = trial_add(&t, (hn_node){.op = HN_OP_TANH, HN_INPUTS(t.graph.input)});
    assert_int_equal(hn_graph_name_output(&t.graph, "aside", aside, NULL), HUNCH_OK);
    assert_int_equal(hn_graph_name_output(&t.graph, "root", root, NULL), HUNCH_OK);
    assert_int_equal(hn_graph_order(&t.arena, &t.graph, NULL), HUNCH_OK);

    json_t *stored = hn_describe_graph(&t.graph);
    t.graph = (hn_graph){0};
    assert_int_equal(
        hn_graph_read(&(hn_container){0}, "backbone", stored, &t.arena, &t.graph, NULL), HUNCH_OK);
    json_decref(stored);

    hn_program *program = trial_run(&t, 1, HN_OP_COUNT, (hn_method){0});
    assert_int_equal(hn_program_run(program, (hn_observer){0}, NULL), HUNCH_OK);
    for (size_t i = 0; i < COUNT; i++) {
        const float x = hn_program_input(program)[i];
        assert_float_equal(hn_program_named_output(program, "aside")[i], tanhf(x), 1e-5);
        assert_float_equal(hn_program_named_output(program, "root")[i], sqrtf(fabsf(x)), 1e-5);
        assert_float_equal(hn_program_output(program)[i], expf(sqrtf(fabsf(x))), 1e-5);
    }
    assert_null(hn_program_named_output(program, "other"));
    hn_program_free(program);
    hn_arena_free(&t.arena);
}

static void bad_names_are_refused(void **state) {
    (void)state;
    trial t = {0};
    hn_node *root = NULL;
    build_chain(&t, &root);
    assert_int_not_equal(hn_graph_name_output(&t.graph, "input", t.graph.input, NULL), HUNCH_OK);
    assert_int_equal(hn_graph_name_output(&t.graph, "twice", root, NULL), HUNCH_OK);
    assert_int_not_equal(hn_graph_name_output(&t.graph, "twice", root, NULL), HUNCH_OK);
    assert_int_equal(hn_graph_name_output(&t.graph, "last", t.graph.output, NULL), HUNCH_OK);
    assert_int_not_equal(hn_graph_order(&t.arena, &t.graph, NULL), HUNCH_OK);
    hn_arena_free(&t.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(named_outputs_are_stored_computed_and_kept),
        cmocka_unit_test(bad_names_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
