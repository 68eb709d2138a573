#include "runtime/batch.h"

#include <math.h>
#include <pthreadpool.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "core/threads.h"
#include "runtime/cpu.h"
#include "runtime/find/subjects.h"

typedef struct worker {
    hunch_engine *engine;
    const hn_batch_item *failed;
    hunch_error error;
    size_t doubted;    // How many pictures had no subject, or looked blank or inverted,
    hunch_error doubt; // and why the last did.
} worker;

typedef struct job {
    hn_batch batch;
    hn_progress progress;
    worker *workers;
    size_t worker_count;
    atomic_size_t next; // Items are taken in order, so every one before a bad one is tried.
    atomic_bool stopped;
} job;

static const char stage[] = "Running the backbone";

static hunch_status run_item(worker *w, hn_batch_item *item, hn_batch batch, hunch_error *error) {
    hunch_subjects subjects;
    const hunch_image image = {.path = item->image, .region = item->region, .force = batch.force};
    hunch_error doubt = {0};
    HN_TRY(hn_engine_find(w->engine, &image, 1, &subjects, &doubt, error));
    item->empty = w->engine->finder && !batch.force && !subjects.items[0].region.width;
    if (doubt.status != HUNCH_OK && !(item->empty && batch.describes)) {
        w->doubted++;
        w->doubt = doubt;
    }
    const hunch_outputs outputs = subjects.items[0].outputs;
    for (size_t i = 0; i < outputs.count; i++) {
        if (!isfinite(outputs.values[i])) {
            return hn_invalid(error, "%s: the backbone's outputs are not finite", item->image);
        }
        item->outputs[i] = outputs.values[i];
    }
    return HUNCH_OK;
}

static void run_next(void *context, size_t thread, size_t turn) {
    (void)turn;
    job *j = context;
    if (j->stopped) {
        return;
    }
    worker *w = &j->workers[thread];
    const size_t index = j->next++;
    if (thread == 0) { // The caller's own.
        hn_progress_step(j->progress, stage, index, j->batch.count);
    }
    if (run_item(w, &j->batch.items[index], j->batch, &w->error) != HUNCH_OK) {
        w->failed = &j->batch.items[index];
        j->stopped = true;
    }
}

static hunch_status report_first_failure(const job *j, hunch_error *error) {
    const worker *first = NULL;
    for (const worker *w = j->workers; w < j->workers + j->worker_count; w++) {
        if (w->failed && (!first || w->failed < first->failed)) {
            first = w;
        }
    }
    if (first) {
        hn_error_set(error, first->error.status, "%s", first->error.message);
    }
    if (first && first->failed->line) {
        hn_error_prefix(error, "%s:%zu", j->batch.source, first->failed->line);
    }
    return first ? first->error.status : HUNCH_OK;
}

// A data set of thousands holds a few such pictures, and they are part of what is being measured.
static void report_doubts(const job *j) {
    hunch_error doubt = {0};
    size_t count = 0;
    for (const worker *w = j->workers; w < j->workers + j->worker_count; w++) {
        count += w->doubted;
        doubt = w->doubted ? w->doubt : doubt;
    }
    if (count > 0) {
        hn_error_prefix(&doubt, "%s: counting %zu that `predict` would refuse, such as this",
                        j->batch.source, count);
        hn_progress_warn(j->progress, doubt.message);
    }
}

static hunch_status run_job(job *j, hunch_error *error) {
    const hunch_engine_options options = {.threads = 1};
    for (size_t i = 0; i < j->worker_count; i++) {
        HN_TRY(hunch_engine_create(j->batch.model, &options, &j->workers[i].engine, error));
    }
    pthreadpool_t pool = pthreadpool_create(hn_threads_available(j->worker_count));
    if (!pool) {
        return hn_out_of_memory(error);
    }
    pthreadpool_parallelize_1d_with_thread(pool, run_next, j, j->batch.count, 0);
    pthreadpool_destroy(pool);
    hn_progress_step(j->progress, stage, j->batch.count, j->batch.count);
    report_doubts(j);
    return report_first_failure(j, error);
}

hunch_status hn_run_batch(hn_batch batch, size_t threads, hn_progress progress,
                          hunch_error *error) {
    if (batch.count == 0) {
        return HUNCH_OK;
    }
    threads = threads ? threads : hn_cpu_describe().cores;
    job j = {.batch = batch, .progress = progress};
    j.worker_count = threads < batch.count ? threads : batch.count;
    j.workers = calloc(j.worker_count, sizeof *j.workers);
    if (!j.workers) {
        return hn_out_of_memory(error);
    }
    const hunch_status status = run_job(&j, error);
    for (size_t i = 0; i < j.worker_count; i++) {
        hunch_engine_free(j.workers[i].engine);
    }
    free(j.workers);
    return status;
}
