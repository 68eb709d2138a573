#include "runtime/engine.h"

#include <stdlib.h>

#include "core/log.h"
#include "core/reserved.h"
#include "runtime/check/known.h"
#include "runtime/choice.h"
#include "runtime/image/scope.h"
#include "runtime/threads/job.h"

static hunch_status start(hunch_engine *engine, size_t threads, hunch_error *error) {
    const hunch_model *model = engine->model;
    const size_t subjects = model->finder.graph ? HUNCH_MAX_SUBJECTS : 1;
    HN_TRY(HN_ALLOC(&engine->arena, engine->outputs, subjects * model->concept_count, error));
    HN_TRY(HN_ALLOC(&engine->arena, engine->sightings, subjects * model->question_count, error));
    HN_TRY(HN_ALLOC(&engine->arena, engine->map_values,
                    subjects * model->question_count * model->map_rows * model->map_columns,
                    error));
    HN_TRY(hn_program_defaults(threads, &engine->options, error));
    engine->options.cancelled = &engine->cancelled;
    if (engine->options.threads < threads) {
        hn_log(HUNCH_LOG_WARNING, "the system would start only %zu of %zu threads",
               engine->options.threads, threads);
    }
    HN_TRY(hn_program_create(model->graph, engine->options, &engine->backbone, error));
    return model->finder.graph
               ? hn_program_create(model->finder.graph, engine->options, &engine->finder, error)
               : HUNCH_OK;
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
    hn_log(HUNCH_LOG_INFO, "an engine for \"%s\" is ready, on %zu threads", model->name,
           created->options.threads);
    *engine = created;
    return HUNCH_OK;
}

void hunch_engine_free(hunch_engine *engine) {
    if (engine) {
        hn_program_free(engine->backbone);
        hn_program_free(engine->finder);
        hn_arena_free(&engine->arena);
        free(engine);
    }
}

void hunch_engine_cancel(hunch_engine *engine) {
    engine->cancelled = true;
}

size_t hunch_engine_threads(const hunch_engine *engine) {
    return engine->options.threads;
}

hunch_status hunch_engine_selftest(hunch_engine *engine, hunch_error *error) {
    const hunch_model *model = engine->model;
    engine->cancelled = false;
    hunch_status status =
        hn_known_answer_check(hn_backbone_of(model), model->known, engine->backbone, error);
    if (status == HUNCH_OK && engine->finder) {
        status =
            hn_known_answer_check(hn_finder_of(model), model->finder.known, engine->finder, error);
        status = hn_within("the finder", status, error);
    }
    return hn_within(model->path ? model->path : model->name, status, error);
}

const hn_method *hn_engine_methods(const hunch_engine *engine) {
    return hn_program_methods(engine->backbone);
}

float *hn_engine_input(hunch_engine *engine) {
    return hn_program_input(engine->backbone);
}

hunch_status hn_engine_observe(hunch_engine *engine, hn_observer observer, hunch_outputs *outputs,
                               hunch_error *error) {
    HN_TRY(hn_program_run(engine->backbone, observer, error));
    *outputs = (hunch_outputs){hn_program_output(engine->backbone), engine->model->concept_count};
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
    engine->loaded = job.plan;
    engine->patient = job.patient;
    engine->origin = engine->model->keeps_origin ? job.facts.origin : (hunch_origin){0};
    hn_arena_free(&job.arena);
    return status;
}
