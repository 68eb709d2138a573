#include "runtime/program.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/crew.h"
#include "runtime/memory.h"
#include "runtime/ops/ops.h"
#include "runtime/vnni/vnni.h"

// Either an operator of XNNPACK's or a job of ours.
typedef struct step {
    const hn_node *node;
    xnn_operator_t xnn;
    hn_workspace zeroed;
    hn_job job;
    struct step *next;
} step;

struct hn_program {
    const hn_graph *graph;
    hn_crew crew;
    hn_place *places; // One for each node.
    step *steps, **end;
    void *scratch;
    size_t scratch_size;
    hn_arena arena;
};

// Those left out need no steps.
static hn_prepare *const operators[HN_OP_COUNT] = {
    [HN_OP_CONVERT] = hn_prepare_convert,
    [HN_OP_CONV] = hn_prepare_conv,
    [HN_OP_MAX_POOL] = hn_prepare_max_pool,
    [HN_OP_MEAN] = hn_prepare_mean,
    [HN_OP_LAYER_NORM] = hn_prepare_layer_norm,
    [HN_OP_SOFTMAX] = hn_prepare_softmax,
    [HN_OP_MATMUL] = hn_prepare_matmul,
    [HN_OP_ATTENTION] = hn_prepare_attention,
    [HN_OP_SCALED_SILU... HN_OP_SCALED_HARDSWISH] = hn_prepare_scaled_activation,
    [HN_OP_ADD... HN_OP_DIVIDE] = hn_prepare_binary,
    [HN_OP_CLAMP... HN_OP_SQRT] = hn_prepare_unary,
    [HN_OP_TRANSPOSE] = hn_prepare_transpose,
    [HN_OP_SLICE] = hn_prepare_slice,
    [HN_OP_PAD] = hn_prepare_pad,
    [HN_OP_CONCAT] = hn_prepare_concat,
};

static hunch_status add_step(const hn_site *site, step **added) {
    HN_TRY(HN_ALLOC(site->arena, *added, 1, site->error));
    (*added)->node = site->node;
    *site->program->end = *added;
    site->program->end = &(*added)->next;
    return HUNCH_OK;
}

hunch_status hn_site_add_product(const hn_site *site, xnn_operator_t **slot,
                                 hn_workspace **workspace) {
    step *added = NULL;
    HN_TRY(add_step(site, &added));
    *slot = &added->xnn;
    *workspace = &added->zeroed;
    return HUNCH_OK;
}

hunch_status hn_site_add_operator(const hn_site *site, xnn_operator_t **slot) {
    hn_workspace *none = NULL;
    return hn_site_add_product(site, slot, &none);
}

hunch_status hn_site_add_job(const hn_site *site, hn_job job) {
    step *added = NULL;
    char *context = NULL;
    HN_TRY(add_step(site, &added));
    HN_TRY(HN_ALLOC(site->arena, context, job.size, site->error));
    added->job = job;
    added->job.context = memcpy(context, job.context, job.size);
    // A few pieces for each thread even out their speeds.
    const size_t threads = pthreadpool_get_threads_count(site->pool);
    const size_t pieces = threads > 1 ? threads * 4 : 1;
    added->job.grain *= (job.count + pieces * job.grain - 1) / (pieces * job.grain);
    return HUNCH_OK;
}

hunch_status hn_site_scratch(const hn_site *site, size_t size, void **scratch) {
    hn_program *program = site->program;
    if (size > HN_MAX_SCRATCH_BYTES) {
        return hn_fail(site->error, HUNCH_ERROR_LIMIT,
                       "node \"%s\" needs more than %zu MiB of working memory", site->node->name,
                       HN_MAX_SCRATCH_BYTES >> 20);
    }
    // Earlier steps keep the block that they were given, so doubling bounds the sum of them all.
    if (size > program->scratch_size) {
        program->scratch_size = size > 2 * program->scratch_size ? size : 2 * program->scratch_size;
        program->scratch = hn_aligned_alloc(&program->arena, program->scratch_size);
    }
    *scratch = program->scratch;
    return *scratch || size == 0 ? HUNCH_OK : hn_out_of_memory(site->error);
}

static hunch_status failure(const hn_node *node, enum xnn_status status, hunch_error *error) {
    if (status == xnn_status_out_of_memory) {
        return hn_out_of_memory(error);
    }
    return hn_unsupported(error, "XNNPACK cannot run node \"%s\" (%s) on this CPU: status %d",
                          node->name, hn_op_name(node->op), (int)status);
}

hunch_status hn_site_failure(const hn_site *site, enum xnn_status status) {
    return failure(site->node, status, site->error);
}

static hunch_status prepare(hn_program *program, hn_program_options options, hunch_error *error) {
    const hn_graph *graph = program->graph;
    if (xnn_initialize(NULL) != xnn_status_success) {
        return hn_unsupported(error, "XNNPACK does not support this CPU");
    }
    HN_TRY(HN_ALLOC(&program->arena, program->places, graph->count, error));
    HN_TRY(hn_memory_plan(graph, options.fp16, &program->arena, program->places, error));
    for (size_t i = 0; i < graph->count; i++) {
        const hn_site site = {
            .node = graph->nodes[i],
            .out = program->places[i],
            .places = program->places,
            .pool = options.pool,
            .arena = &program->arena,
            .program = program,
            .error = error,
        };
        hn_prepare *chosen = options.portable ? NULL : hn_vnni_choose(site.node);
        chosen = chosen ? chosen : operators[site.node->op];
        if (chosen) {
            HN_TRY(chosen(&site));
        }
    }
    return HUNCH_OK;
}

hunch_status hn_program_create(const hn_graph *graph, hn_program_options options,
                               hn_program **program, hunch_error *error) {
    hn_program *created = calloc(1, sizeof *created);
    if (!created) {
        return hn_out_of_memory(error);
    }
    *created = (hn_program){.graph = graph, .crew.all = options.pool, .end = &created->steps};
    const hunch_status status = prepare(created, options, error);
    if (status != HUNCH_OK) {
        hn_program_free(created);
        return status;
    }
    *program = created;
    return HUNCH_OK;
}

void hn_program_free(hn_program *program) {
    if (!program) {
        return;
    }
    for (const step *s = program->steps; s; s = s->next) {
        if (s->xnn) {
            xnn_delete_operator(s->xnn);
        }
    }
    hn_arena_free(&program->arena);
    free(program);
}

float *hn_program_input(const hn_program *program) {
    return program->places[program->graph->input->index].data;
}

const float *hn_program_output(const hn_program *program) {
    return program->places[program->graph->output->index].data;
}

static enum xnn_status run_step(const step *s, pthreadpool_t pool) {
    if (s->zeroed.size) {
        memset(s->zeroed.data, 0, s->zeroed.size);
    }
    if (s->xnn) {
        return xnn_run_operator(s->xnn, pool);
    }
    pthreadpool_parallelize_1d_tile_1d(pool, s->job.task, (void *)s->job.context, s->job.count,
                                       s->job.grain, PTHREADPOOL_FLAG_DISABLE_DENORMALS);
    return xnn_status_success;
}

hunch_status hn_program_run(hn_program *program, hn_observer observer, hunch_error *error) {
    const step *next = program->steps;
    hn_crew_start(&program->crew);
    for (size_t i = 0; i < program->graph->count; i++) {
        const hn_node *node = program->graph->nodes[i];
        for (; next && next->node == node; next = next->next) {
            const enum xnn_status status = run_step(next, program->crew.working);
            hn_crew_check(&program->crew);
            if (status != xnn_status_success) {
                hn_crew_rest(&program->crew);
                return failure(node, status, error);
            }
        }
        if (observer.see && node->op != HN_OP_CONSTANT) {
            observer.see(observer.context, node, program->places[i]);
        }
    }
    hn_crew_rest(&program->crew);
    return HUNCH_OK;
}
