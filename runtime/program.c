#include "runtime/program.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/memory.h"
#include "runtime/site.h"
#include "runtime/threads/crew.h"
#include "runtime/threads/pool.h"

enum {
    PIECES_A_THREAD = 16,   // Of a job, to even out the threads' speeds,
    OPERATORS_A_THREAD = 2, // and of XNNPACK's work, where each piece costs memory.
    LEAST_ELEMENTS = 16384, // For one such piece.
    NODES_A_LOOK = 16,      // At the flag that cancels a run.
    MOVE_COST = 8,          // Of an element, in multiply-adds.
    POISON = 0x7fc57e6b,    // Not a number in fp32 or fp16, and large in any integer type.
};

// The share of the work that a crew may leave to one thread. With more, a pool serves better.
#define MOST_UNSHARED 0.03

// A step that runs XNNPACK's operators.
typedef struct operators {
    const hn_node *node;
    xnn_operator_t *slots;
    size_t count;
    hn_workspace zeroed;
    _Atomic enum xnn_status status;
    struct operators *next;
} operators;

struct hn_program {
    const hn_graph *graph;
    const _Atomic bool *cancelled;
    hn_crew *crew; // Where this is NULL, the pool runs the steps.
    hn_pool pool;
    hn_place *places; // For each node, as these are:
    hn_method *methods;
    const hn_job ***ends; // The link that follows its steps.
    const hn_job *steps, **end;
    operators *operators;
    void *scratch;
    size_t scratch_size;
    hn_workspace *poisoned; // What the node in hand has asked for of it, if it is to be poisoned.
    hn_arena arena;
};

static void run_jobs(hn_program *program, const hn_job *first, const hn_job *end) {
    if (program->crew) {
        hn_crew_run(program->crew, first, end);
    } else {
        hn_pool_run(&program->pool, first, end);
    }
}

static void rest(hn_program *program) {
    if (program->crew) {
        hn_crew_rest(program->crew);
    }
    hn_pool_rest(&program->pool);
}

static hn_job with_grain(const hn_site *site, hn_job job) {
    const size_t pieces = site->threads > 1 ? site->threads * PIECES_A_THREAD : 1;
    job.grain *= hn_pieces(job.count, pieces * job.grain);
    return job;
}

static hunch_status add_step(const hn_site *site, hn_job job) {
    hn_job *added = NULL;
    HN_TRY(HN_ALLOC(site->arena, added, 1, site->error));
    *added = with_grain(site, job);
    *site->program->end = added;
    site->program->end = &added->next;
    return HUNCH_OK;
}

hunch_status hn_site_add_job(const hn_site *site, hn_job job, size_t size) {
    char *context = NULL;
    HN_TRY(HN_ALLOC(site->arena, context, size, site->error));
    job.context = memcpy(context, job.context, size);
    return add_step(site, job);
}

void hn_site_do_job(const hn_site *site, hn_job job) {
    job = with_grain(site, job);
    run_jobs(site->program, &job, NULL);
}

static void run_operators(void *context, hn_span slots, hn_worker *worker) {
    operators *step = context;
    if (step->zeroed.size) {
        memset(step->zeroed.data, 0, step->zeroed.size);
    }
    for (size_t i = slots.first; i < slots.first + slots.count; i++) {
        const enum xnn_status status = xnn_run_operator(step->slots[i], worker->pool);
        if (status != xnn_status_success) {
            step->status = status;
        }
    }
}

hunch_status hn_site_add_operators(const hn_site *site, size_t rows, xnn_operator_t **slots,
                                   size_t *count) {
    hn_program *program = site->program;
    const size_t worthwhile = hn_pieces(hn_shape_count(site->node->shape), LEAST_ELEMENTS);
    *count = program->crew ? hn_least(site->threads * OPERATORS_A_THREAD, worthwhile) : 1;
    *count = hn_least(*count, rows);
    operators *step = NULL;
    HN_TRY(HN_ALLOC(site->arena, step, 1, site->error));
    HN_TRY(HN_ALLOC(site->arena, *slots, *count, site->error));
    *step = (operators){site->node, *slots, *count, .next = program->operators};
    program->operators = step;
    return add_step(site, (hn_job){run_operators, step, .count = *count, .grain = 1});
}

hunch_status hn_site_add_operator(const hn_site *site, xnn_operator_t **slot) {
    return hn_site_add_operators(site, 1, slot, &(size_t){0});
}

hunch_status hn_site_add_product(const hn_site *site, xnn_operator_t **slot,
                                 hn_workspace **workspace) {
    HN_TRY(hn_site_add_operator(site, slot));
    *workspace = &site->program->operators->zeroed;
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
        program->scratch_size = hn_most(size, 2 * program->scratch_size);
        program->scratch = hn_aligned_alloc(&program->arena, program->scratch_size);
    }
    *scratch = program->scratch;
    if (program->poisoned) {
        *program->poisoned = (hn_workspace){*scratch, size};
    }
    return *scratch || size == 0 ? HUNCH_OK : hn_out_of_memory(site->error);
}

static void poison(void *context, hn_span one, hn_worker *worker) {
    (void)one, (void)worker;
    const hn_workspace *scratch = context;
    for (size_t i = 0; i < hn_pieces(scratch->size, sizeof(uint32_t)); i++) {
        ((uint32_t *)scratch->data)[i] = POISON;
    }
}

static hunch_status add_poisoning(const hn_site *site) {
    HN_TRY(HN_ALLOC(site->arena, site->program->poisoned, 1, site->error));
    return add_step(site, (hn_job){poison, site->program->poisoned, .count = 1, .grain = 1});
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

static bool suits_crew(const hn_program *program) {
    double work[2] = {0}; // Shared, and not.
    for (size_t i = 0; i < program->graph->count; i++) {
        const hn_node *node = program->graph->nodes[i];
        const size_t moved = program->methods[i].prepare ? hn_shape_count(node->shape) : 0;
        work[program->methods[i].needs_pool] += hn_node_macs(node) + (double)moved * MOVE_COST;
    }
    return work[true] <= MOST_UNSHARED * (work[false] + work[true]);
}

static hunch_status start_threads(hn_program *program, size_t threads, hunch_error *error) {
    if (threads == 1) {
        return HUNCH_OK;
    }
    if (suits_crew(program)) {
        program->crew = hn_crew_create(threads);
    } else {
        program->pool.all = pthreadpool_create(threads);
        hn_pool_wake(&program->pool);
    }
    return program->crew || program->pool.all ? HUNCH_OK : hn_out_of_memory(error);
}

static hunch_status prepare(hn_program *program, hn_program_options options,
                            const hn_method *methods, hunch_error *error) {
    const hn_graph *graph = program->graph;
    const size_t threads = hn_most(options.threads, 1);
    if (xnn_initialize(NULL) != xnn_status_success) {
        return hn_unsupported(error, "XNNPACK does not support this CPU");
    }
    HN_TRY(HN_ALLOC(&program->arena, program->places, graph->count, error));
    HN_TRY(HN_ALLOC(&program->arena, program->methods, graph->count, error));
    HN_TRY(HN_ALLOC(&program->arena, program->ends, graph->count, error));
    memcpy(program->methods, methods, graph->count * sizeof *methods);
    HN_TRY(hn_memory_plan(graph, options.fp16, &program->arena, program->places, error));
    HN_TRY(start_threads(program, threads, error));
    for (size_t i = 0; i < graph->count; i++) {
        const hn_site site = {
            .node = graph->nodes[i],
            .method = methods[i],
            .out = program->places[i],
            .places = program->places,
            .threads = threads,
            .pool = program->pool.all,
            .arena = &program->arena,
            .program = program,
            .error = error,
        };
        if (site.method.prepare) {
            HN_TRY(options.poison ? add_poisoning(&site) : HUNCH_OK);
            HN_TRY(site.method.prepare(&site));
        }
        program->ends[i] = program->end;
    }
    rest(program);
    return HUNCH_OK;
}

hunch_status hn_program_assemble(const hn_graph *graph, hn_program_options options,
                                 const hn_method *methods, hn_program **program,
                                 hunch_error *error) {
    hn_program *created = calloc(1, sizeof *created);
    if (!created) {
        return hn_out_of_memory(error);
    }
    *created = (hn_program){.graph = graph, .cancelled = options.cancelled, .end = &created->steps};
    const hunch_status status = prepare(created, options, methods, error);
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
    hn_crew_free(program->crew);
    pthreadpool_destroy(program->pool.all);
    for (const operators *step = program->operators; step; step = step->next) {
        for (size_t i = 0; i < step->count && step->slots[i]; i++) {
            xnn_delete_operator(step->slots[i]);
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

const float *hn_program_named_output(const hn_program *program, const char *name) {
    const hn_node *node = hn_graph_named_output(program->graph, name);
    return node ? program->places[node->index].data : NULL;
}

const hn_place *hn_program_places(const hn_program *program) {
    return program->places;
}

const hn_method *hn_program_methods(const hn_program *program) {
    return program->methods;
}

hunch_status hn_program_run(hn_program *program, hn_observer observer, hunch_error *error) {
    const hn_job *next = program->steps;
    hn_pool_wake(&program->pool);
    const size_t count = program->graph->count;
    size_t done = 0;
    while (done < count && !(program->cancelled && *program->cancelled)) {
        done = hn_least(done + (observer.see ? 1 : NODES_A_LOOK), count);
        const hn_node *node = program->graph->nodes[done - 1];
        run_jobs(program, next, *program->ends[done - 1]);
        next = *program->ends[done - 1];
        if (observer.see && node->op != HN_OP_CONSTANT) {
            observer.see(observer.context, node, program->places[done - 1]);
        }
    }
    rest(program);
    if (done < count) {
        return hn_fail(error, HUNCH_ERROR_CANCELLED, "the run was cancelled");
    }
    for (const operators *step = program->operators; step; step = step->next) {
        if (step->status != xnn_status_success) {
            return failure(step->node, step->status, error);
        }
    }
    return HUNCH_OK;
}
