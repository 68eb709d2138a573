// Work that threads can share.
#ifndef HUNCH_RUNTIME_THREADS_JOB_H
#define HUNCH_RUNTIME_THREADS_JOB_H

#include <pthreadpool.h>
#include <time.h>

#include "core/sizes.h"
#include "core/threads.h"

// A thread, as a task sees it.
typedef struct hn_worker {
    size_t index;
    size_t memo;        // For the task to note what it has prepared. It is 0 as each job begins.
    pthreadpool_t pool; // For a job of one piece to hand to XNNPACK, or NULL.
} hn_worker;

typedef void hn_task(void *context, hn_span items, hn_worker *worker);

// `count` items, in pieces of `grain`. A thread mostly gets consecutive pieces. Tasks run with
// denormal numbers flushed to zero.
typedef struct hn_job {
    hn_task *task;
    void *context;
    size_t count, grain;
    const struct hn_job *next;
} hn_job;

static inline size_t hn_job_pieces(const hn_job *job) {
    return hn_pieces(job->count, job->grain);
}

static inline void hn_job_do(const hn_job *job, size_t piece, hn_worker *worker) {
    const size_t first = piece * job->grain;
    job->task(job->context, (hn_span){first, hn_least(job->grain, job->count - first)}, worker);
}

static inline double hn_seconds(void) {
    struct timespec time = {0};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

#endif
