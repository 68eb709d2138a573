#include "runtime/choice.h"

#include <stdlib.h>
#include <string.h>

#include "core/log.h"
#include "core/threads.h"
#include "runtime/check/probe.h"
#include "runtime/cpu.h"
#include "runtime/kernels/sets.h"
#include "runtime/ops/ops.h"

hunch_status hn_program_defaults(size_t threads, hn_program_options *options, hunch_error *error) {
    const hn_kernel_set *set = NULL;
    HN_TRY(hn_kernel_set_choose(&set, error));
    hn_log(HUNCH_LOG_INFO, "the kernels are %s", set->name);
    const hn_processor cpu = hn_cpu_describe();
    *options = (hn_program_options){
        .threads = hn_threads_available(threads ? threads : cpu.cores),
        .fp16 = cpu.fp16_arithmetic,
        .poison = getenv("HUNCH_POISON"),
        .kernels = set->kernels,
    };
    return HUNCH_OK;
}

typedef struct verdict {
    hn_kind kind;
    hunch_status status;
    struct verdict *next;
} verdict;

typedef struct chooser {
    hn_program_options options;
    verdict *verdicts;
    hn_arena arena;
} chooser;

// Only the first node of a kind that fails writes the error.
static hunch_status vet(chooser *c, const hn_node *node, hn_method method, hunch_error *error) {
    const hn_kind kind = hn_kind_of(node, method);
    verdict *v = c->verdicts;
    while (v && memcmp(&v->kind, &kind, sizeof kind) != 0) {
        v = v->next;
    }
    if (!v) {
        HN_TRY(HN_ALLOC(&c->arena, v, 1, error));
        *v = (verdict){kind, hn_probe(node, method, c->options.fp16, error), c->verdicts};
        c->verdicts = v;
        if (v->status == HUNCH_ERROR_UNSUPPORTED && method.kernels) {
            hn_log(HUNCH_LOG_WARNING,
                   "the kernel \"%s\" is wrong on this processor, and is replaced", method.name);
        }
    }
    return v->status;
}

static hunch_status choose(chooser *c, const hn_node *node, hn_method *method, hunch_error *error) {
    if (c->options.kernels && (*method = hn_kernels_method(c->options.kernels, node)).prepare) {
        hunch_error cause;
        const hunch_status status = vet(c, node, *method, &cause);
        if (status != HUNCH_ERROR_UNSUPPORTED) {
            return status == HUNCH_OK ? HUNCH_OK : hn_fail(error, status, "%s", cause.message);
        }
    }
    *method = hn_general_method(node);
    return method->prepare ? vet(c, node, *method, error) : HUNCH_OK;
}

static hunch_status create(chooser *c, const hn_graph *graph, hn_program **program,
                           hunch_error *error) {
    hn_method *methods = NULL;
    HN_TRY(hn_cpu_start(error));
    HN_TRY(HN_ALLOC(&c->arena, methods, graph->count, error));
    for (size_t i = 0; i < graph->count; i++) {
        HN_TRY(choose(c, graph->nodes[i], &methods[i], error));
    }
    return hn_program_assemble(graph, c->options, methods, program, error);
}

hunch_status hn_program_create(const hn_graph *graph, hn_program_options options,
                               hn_program **program, hunch_error *error) {
    chooser c = {.options = options};
    const hunch_status status = create(&c, graph, program, error);
    hn_arena_free(&c.arena);
    return status;
}
