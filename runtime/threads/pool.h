// The threads of a program whose work is largely XNNPACK's, which only a pthreadpool can share out.
//
// Between jobs they spin, and each job waits for all of them. If two share a core, because other
// programs are busy, every job costs a time slice, and one thread alone is many times faster.
#ifndef HUNCH_RUNTIME_THREADS_POOL_H
#define HUNCH_RUNTIME_THREADS_POOL_H

#include "runtime/threads/job.h"

// A zeroed one is the calling thread alone.
typedef struct hn_pool {
    pthreadpool_t all;
    pthreadpool_t working; // `all`, or NULL while the calling thread is on its own.
    double checked;        // When, in seconds, they were last looked at,
    double excused;        // and until when new runs do without them.
} hn_pool;

// For the start of a run.
void hn_pool_wake(hn_pool *pool);

// Does the jobs from `first` up to `end`. Sends the other threads to rest if they lack cores.
void hn_pool_run(hn_pool *pool, const hn_job *first, const hn_job *end);

// Puts the other threads to sleep.
void hn_pool_rest(hn_pool *pool);

#endif
