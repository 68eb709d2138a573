#include "tests/c/support/trial.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "policy/split_mix.h"

size_t trial_between(trial *t, size_t low, size_t high) {
    return low + (size_t)(hn_split_mix(t->seed, t->draws++) % (high - low + 1));
}

float trial_real(trial *t, float low, float high) {
    return low + (high - low) * (float)trial_between(t, 0, 1 << 20) / (1 << 20);
}

hn_node *trial_add(trial *t, hn_node draft) {
    hn_node *node = NULL;
    hunch_error error;
    if (hn_node_add(&t->arena, draft, &node, &error) != HUNCH_OK) {
        fail_msg("%s", error.message);
    }
    return node;
}

hn_node *trial_vector(trial *t, size_t count, float low, float high) {
    float *values = hn_arena_alloc(&t->arena, count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[i] = trial_real(t, low, high);
    }
    return trial_add(t, (hn_node){.op = HN_OP_CONSTANT, .shape = HN_SHAPE(count), .data = values});
}

hn_format trial_int8_format(trial *t) {
    return (hn_format){HN_INT8, trial_real(t, 0.005F, 0.02F),
                       (int)trial_between(t, 0, 255) + INT8_MIN};
}

hn_node *trial_convert(trial *t, hn_node *x, hn_format format) {
    return trial_add(t, (hn_node){.op = HN_OP_CONVERT, HN_INPUTS(x), .format = format});
}

hn_program *trial_run(trial *t, hn_program_options options) {
    hn_program *program = NULL;
    hunch_error error;
    assert_int_equal(hn_graph_order(&t->arena, &t->graph, &error), HUNCH_OK);
    assert_int_equal(hn_program_create(&t->graph, options, &program, &error), HUNCH_OK);
    for (size_t i = 0; i < hn_shape_count(t->graph.input->shape); i++) {
        hn_program_input(program)[i] = (float)hn_uniform(t->seed, t->draws + i) * 2 - 1;
    }
    assert_int_equal(hn_program_run(program, (hn_observer){0}, &error), HUNCH_OK);
    return program;
}
