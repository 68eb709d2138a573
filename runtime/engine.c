#include "runtime/engine.h"

#include <stdlib.h>

#include "core/reserved.h"
#include "runtime/cpu.h"
#include "runtime/image/image.h"

enum {
    MOST_THREADS = 256,
};

struct hunch_engine {
    const hunch_model *model;
    pthreadpool_t pool; // NULL for one thread.
    hn_program *program;
};

static hunch_status start(hunch_engine *engine, size_t threads, hunch_error *error) {
    const hn_processor cpu = hn_cpu_describe();
    threads = threads ? threads : cpu.cores;
    if (threads > 1 && !(engine->pool = pthreadpool_create(threads))) {
        return hn_out_of_memory(error);
    }
    const hn_program_options options = {.pool = engine->pool, .fp16 = cpu.fp16_arithmetic};
    return hn_program_create(engine->model->graph, options, &engine->program, error);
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
    if (threads > MOST_THREADS) {
        return hn_fail(error, HUNCH_ERROR_LIMIT, "%zu threads, past the limit of %d", threads,
                       MOST_THREADS);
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
        pthreadpool_destroy(engine->pool);
        free(engine);
    }
}

size_t hunch_engine_threads(const hunch_engine *engine) {
    return pthreadpool_get_threads_count(engine->pool);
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

hunch_status hunch_engine_run(hunch_engine *engine, const hunch_image *image,
                              hunch_outputs *outputs, hunch_error *error) {
    HN_TRY(
        hn_image_to_tensor(image, &engine->model->preprocessing, hn_engine_input(engine), error));
    return hn_engine_invoke(engine, outputs, error);
}
