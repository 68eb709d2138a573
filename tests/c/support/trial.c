#include "tests/c/support/trial.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "core/half.h"
#include "core/split_mix.h"
#include "runtime/check/audit.h"
#include "runtime/cpu.h"
#include "runtime/ops/ops.h"

enum {
    SAMPLES = 500, // Of each node.
};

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

hn_node *trial_constant(trial *t, hn_shape shape, hn_type type, float low, float high) {
    void *data = hn_arena_alloc(&t->arena, hn_shape_count(shape), hn_type_size(type));
    for (size_t i = 0; i < hn_shape_count(shape); i++) {
        if (type == HN_INT8) {
            ((int8_t *)data)[i] = (int8_t)((int)trial_between(t, 0, 254) - INT8_MAX);
        } else if (type == HN_FP16) {
            ((uint16_t *)data)[i] = hn_half_from_float(trial_real(t, low, high));
        } else {
            ((float *)data)[i] = trial_real(t, low, high);
        }
    }
    return trial_add(t, (hn_node){.op = HN_OP_CONSTANT,
                                  .format = trial_format(t, type),
                                  .shape = shape,
                                  .data = data});
}

hn_node *trial_vector(trial *t, size_t count, float low, float high) {
    return trial_constant(t, HN_SHAPE(count), HN_FP32, low, high);
}

hn_format trial_format(trial *t, hn_type type) {
    if (type != HN_INT8) {
        return (hn_format){.type = type};
    }
    return (hn_format){HN_INT8, trial_real(t, 0.005F, 0.02F),
                       (int)trial_between(t, 0, 255) + INT8_MIN};
}

hn_node *trial_convert(trial *t, hn_node *x, hn_format format) {
    return trial_add(t, (hn_node){.op = HN_OP_CONVERT, HN_INPUTS(x), .format = format});
}

hn_node *trial_input(trial *t, hn_shape shape, hn_type type) {
    t->graph.input = trial_add(t, (hn_node){.op = HN_OP_INPUT, .shape = shape});
    return type == HN_FP32 ? t->graph.input
                           : trial_convert(t, t->graph.input, trial_format(t, type));
}

hn_program *trial_run(trial *t, size_t threads, hn_op op, hn_method method) {
    hn_program *program = NULL;
    hunch_error error;
    assert_int_equal(hn_graph_order(&t->arena, &t->graph, &error), HUNCH_OK);
    hn_method *methods = hn_arena_alloc(&t->arena, t->graph.count, sizeof *methods);
    for (size_t i = 0; i < t->graph.count; i++) {
        const hn_node *node = t->graph.nodes[i];
        methods[i] = node->op == op && method.prepare ? method : hn_general_method(node);
    }
    const hn_program_options options = {threads, hn_cpu_describe().fp16_arithmetic, .poison = true};
    assert_int_equal(hn_program_assemble(&t->graph, options, methods, &program, &error), HUNCH_OK);
    for (size_t i = 0; i < hn_shape_count(t->graph.input->shape); i++) {
        hn_program_input(program)[i] = (float)hn_uniform(t->seed, t->draws + i) * 2 - 1;
    }
    if (hn_audit(&t->graph, program, SAMPLES, &error) != HUNCH_OK) {
        fail_msg("seed %zu, %s: %s", (size_t)t->seed, hn_shape_format(t->graph.output->shape).text,
                 error.message);
    }
    return program;
}
