#include "runtime/threads/crew.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// Seconds. A thread that loses its core in the middle of a piece holds up all the others. So it
// offers the core between pieces, before Linux's time slice can run out.
#define TURN 7e-4

// The pieces of a share that nobody has begun. Its owner takes the first, and others the last.
typedef struct share {
    _Alignas(uint64_t) uint32_t first;
    uint32_t end;
} share;

typedef struct member {
    _Alignas(HN_CACHE_LINE) _Atomic share left;
    hn_crew *crew;
    hn_worker worker;
    size_t serial; // Of the job that the worker's memo is about.
    double turn_end;
    pthread_t thread;
} member;

struct hn_crew {
    // Written by the thread that opens a job, and read only by one that holds a piece of it.
    const hn_job *job, *end;
    size_t serial;

    size_t threads, started;
    atomic_bool running; // Until the last job is done.
    atomic_bool awake;   // It is raised under the lock,
    bool dismissed;      // as this is.
    pthread_mutex_t lock;
    pthread_cond_t called;
    _Alignas(HN_CACHE_LINE) atomic_size_t unfinished; // Pieces of the job.
    member members[];
};

static bool take(member *from, bool own, size_t *piece) {
    share left = atomic_load(&from->left);
    while (left.first < left.end) {
        const share rest = {left.first + own, left.end - !own};
        if (atomic_compare_exchange_weak(&from->left, &left, rest)) {
            *piece = own ? left.first : rest.end;
            return true;
        }
    }
    return false;
}

static bool take_any(member *m, size_t *piece) {
    hn_crew *crew = m->crew;
    bool taken = take(m, true, piece);
    for (size_t i = 1; !taken && i < crew->threads; i++) {
        taken = take(&crew->members[(m->worker.index + i) % crew->threads], false, piece);
    }
    return taken;
}

// Jobs of one piece are done on the way.
static void open_job(member *m, const hn_job *job) {
    hn_crew *crew = m->crew;
    for (; job != crew->end && hn_job_pieces(job) == 1; job = job->next) {
        hn_job_do(job, 0, &(hn_worker){.index = m->worker.index});
    }
    if (job == crew->end) {
        crew->running = false;
        return;
    }
    const size_t pieces = hn_job_pieces(job);
    crew->job = job;
    crew->serial++;
    crew->unfinished = pieces;
    for (size_t i = 0; i < crew->threads; i++) {
        const hn_span dealt = hn_deal(pieces, i, crew->threads);
        // The last share is never empty, so the job cannot end before it is dealt.
        crew->members[i].left = (share){dealt.first, dealt.first + dealt.count};
    }
}

static void relax(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

// Does pieces until there is none to take, or the turn is over.
static void work(member *m) {
    hn_crew *crew = m->crew;
    size_t done = 0;
    bool in_turn = true;
    for (size_t piece = 0; (in_turn = hn_seconds() < m->turn_end) && take_any(m, &piece); done++) {
        m->worker.memo = m->serial == crew->serial ? m->worker.memo : 0;
        m->serial = crew->serial;
        hn_job_do(crew->job, piece, &m->worker);
    }
    if (done > 0 && atomic_fetch_sub(&crew->unfinished, done) == done) {
        open_job(m, crew->job->next);
    } else if (!in_turn) {
        sched_yield();
        m->turn_end = hn_seconds() + TURN;
    } else {
        relax();
    }
}

// The flags of a pthreadpool apply to the calling thread even where there is no pool.
static void without_denormals(pthreadpool_task_1d_t function, member *m) {
    m->turn_end = hn_seconds() + TURN;
    pthreadpool_parallelize_1d(NULL, function, m, 1, PTHREADPOOL_FLAG_DISABLE_DENORMALS);
}

static void help(void *context, size_t zero) {
    (void)zero;
    for (member *m = context; m->crew->awake;) {
        work(m);
    }
}

static void lead(void *context, size_t zero) {
    (void)zero;
    member *m = context;
    for (open_job(m, m->crew->job); m->crew->running;) {
        work(m);
    }
}

static void *serve(void *context) {
    member *m = context;
    hn_crew *crew = m->crew;
    pthread_mutex_lock(&crew->lock);
    while (!crew->dismissed) {
        if (crew->awake) {
            pthread_mutex_unlock(&crew->lock);
            without_denormals(help, m);
            pthread_mutex_lock(&crew->lock);
        } else {
            pthread_cond_wait(&crew->called, &crew->lock);
        }
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static void call(hn_crew *crew, bool dismiss) {
    pthread_mutex_lock(&crew->lock);
    crew->awake = !dismiss;
    crew->dismissed = dismiss;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->called);
}

hn_crew *hn_crew_create(size_t threads) {
    const size_t size = sizeof(hn_crew) + threads * sizeof(member);
    hn_crew *crew = aligned_alloc(HN_CACHE_LINE, size);
    if (!crew) {
        return NULL;
    }
    memset(crew, 0, size);
    crew->threads = threads;
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->called, NULL);
    for (; crew->started < threads; crew->started++) {
        member *m = &crew->members[crew->started];
        m->crew = crew;
        m->worker.index = crew->started;
        if (crew->started > 0 && pthread_create(&m->thread, NULL, serve, m) != 0) {
            hn_crew_free(crew);
            return NULL;
        }
    }
    return crew;
}

void hn_crew_free(hn_crew *crew) {
    if (!crew) {
        return;
    }
    call(crew, true);
    for (size_t i = 1; i < crew->started; i++) {
        pthread_join(crew->members[i].thread, NULL);
    }
    pthread_cond_destroy(&crew->called);
    pthread_mutex_destroy(&crew->lock);
    free(crew);
}

void hn_crew_run(hn_crew *crew, const hn_job *first, const hn_job *end) {
    if (!crew->awake) {
        call(crew, false);
    }
    crew->job = first;
    crew->end = end;
    crew->running = true;
    without_denormals(lead, &crew->members[0]);
}

void hn_crew_rest(hn_crew *crew) {
    crew->awake = false;
}
