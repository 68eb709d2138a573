#include "runtime/threads/pool.h"

// Seconds. Threads that all have cores answer in microseconds, and a time slice is longer than
// this.
#define PATIENCE 1e-3

// Finding out that they have none costs several waits, so it is not tried again for this many.
#define BACK_OFF 30

static void do_nothing(void *context, size_t item) {
    (void)context;
    (void)item;
}

// A job of one item would never reach the other threads.
static void call_roll(pthreadpool_t pool, uint32_t flags) {
    pthreadpool_parallelize_1d(pool, do_nothing, NULL, 2, flags);
}

void hn_pool_wake(hn_pool *pool) {
    pool->checked = hn_seconds();
    pool->working = pool->checked < pool->excused ? NULL : pool->all;
}

static void check(hn_pool *pool) {
    const double before = pool->checked;
    pool->checked = hn_seconds();
    if (pool->checked - before > PATIENCE) {
        call_roll(pool->working, 0); // They may have fallen asleep during a long job.
        const double called = hn_seconds();
        call_roll(pool->working, 0);
        pool->checked = hn_seconds();
        if (pool->checked - called > PATIENCE) {
            hn_pool_rest(pool);
            pool->excused = hn_seconds() + BACK_OFF * (pool->checked - called);
        }
    }
}

typedef struct shift {
    const hn_job *job;
    hn_worker workers[HN_MOST_THREADS];
} shift;

static void do_piece(void *context, size_t thread, size_t piece) {
    shift *s = context;
    hn_job_do(s->job, piece, &s->workers[thread]);
}

void hn_pool_run(hn_pool *pool, const hn_job *first, const hn_job *end) {
    shift s;
    for (s.job = first; s.job != end; s.job = s.job->next) {
        const size_t pieces = hn_job_pieces(s.job);
        for (size_t i = 0; i < pthreadpool_get_threads_count(pool->working); i++) {
            s.workers[i] = (hn_worker){.index = i, .pool = pieces == 1 ? pool->working : NULL};
        }
        pthreadpool_parallelize_1d_with_thread(pieces == 1 ? NULL : pool->working, do_piece, &s,
                                               pieces, PTHREADPOOL_FLAG_DISABLE_DENORMALS);
        if (pool->working) {
            check(pool);
        }
    }
}

// Idle threads spin for tens of milliseconds unless their last job told them not to.
void hn_pool_rest(hn_pool *pool) {
    call_roll(pool->working, PTHREADPOOL_FLAG_YIELD_WORKERS);
    pool->working = NULL;
}
