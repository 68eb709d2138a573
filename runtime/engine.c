#include "runtime/engine.h"

#include <stdlib.h>

#include "core/reserved.h"
#include "runtime/check/known.h"
#include "runtime/choice.h"
#include "runtime/image/subject.h"
#include "runtime/threads/job.h"

struct hunch_engine {
    const hunch_model *model;
    hn_program_options options;
    hn_program *program;
};

static hunch_status start(hunch_engine *engine, size_t threads, hunch_error *error) {
    HN_TRY(hn_program_defaults(threads, &engine->options, error));
    return hn_program_create(engine->model->graph, engine->options, &engine->program, error);
}

hunch_status hunch_engine_create(const hunch_model *model, const hunch_engine_options *options,
                                 hunch_engine **engine, hunch_error *error) {
    *engine = NULL;
    HN_TRY(options ? HN_CHECK_RESERVED(hunch_engine_options, options, error) : HUNCH_OK);
    const size_t threads = options ? options->threads : 0;
    if (!model->graph) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT,
                       "model \"%s\" has only a head, so it cannot look at images", model->name);
    }
    if (threads > HN_MOST_THREADS) {
        return hn_fail(error, HUNCH_ERROR_LIMIT, "%zu threads, past the limit of %d", threads,
                       HN_MOST_THREADS);
    }
    hunch_engine *created = calloc(1, sizeof *created);
    if (!created) {
        return hn_out_of_memory(error);
    }
    created->model = model;
    const hunch_status status = start(created, threads, error);
    if (status != HUNCH_OK) {
        hunch_engine_free(created);
        return status;
    }
    *engine = created;
    return HUNCH_OK;
}

void hunch_engine_free(hunch_engine *engine) {
    if (engine) {
        hn_program_free(engine->program);
        free(engine);
    }
}

size_t hunch_engine_threads(const hunch_engine *engine) {
    return engine->options.threads;
}

hunch_status hunch_engine_selftest(hunch_engine *engine, hunch_error *error) {
    const hunch_model *model = engine->model;
    return hn_within(model->path ? model->path : model->name,
                     hn_known_answer_check(model, engine->program, error), error);
}

const hn_method *hn_engine_methods(const hunch_engine *engine) {
    return hn_program_methods(engine->program);
}

float *hn_engine_input(hunch_engine *engine) {
    return hn_program_input(engine->program);
}

hunch_status hn_engine_observe(hunch_engine *engine, hn_observer observer, hunch_outputs *outputs,
                               hunch_error *error) {
    HN_TRY(hn_program_run(engine->program, observer, error));
    *outputs = (hunch_outputs){hn_program_output(engine->program), engine->model->concept_count};
    return HUNCH_OK;
}

hunch_status hn_engine_invoke(hunch_engine *engine, hunch_outputs *outputs, hunch_error *error) {
    return hn_engine_observe(engine, (hn_observer){0}, outputs, error);
}

hunch_status hn_engine_load(hunch_engine *engine, hn_image_job job, hunch_error *doubt,
                            hunch_error *error) {
    job.preprocessing = &engine->model->preprocessing;
    hunch_status status = hn_image_run(&job, hn_engine_input(engine), error);
    if (status == HUNCH_OK && !job.image->force) {
        const hunch_status verdict = hn_check_picture(&job, engine->model, doubt ? doubt : error);
        status = doubt ? HUNCH_OK : verdict;
    }
    hn_arena_free(&job.arena);
    return status;
}

hunch_status hunch_engine_run(hunch_engine *engine, const hunch_image *image,
                              hunch_outputs *outputs, hunch_error *error) {
    HN_TRY(hn_engine_load(engine, (hn_image_job){.image = image}, NULL, error));
    return hn_engine_invoke(engine, outputs, error);
}
