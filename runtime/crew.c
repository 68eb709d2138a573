#include "runtime/crew.h"

#include <time.h>

// Seconds. Threads that all have cores answer in microseconds, and a time slice is longer than
// this.
#define PATIENCE 1e-3

// Finding out that they have none costs several waits, so it is not tried again for this many.
#define BACK_OFF 30

static double now(void) {
    struct timespec time = {0};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void do_nothing(void *context, size_t item) {
    (void)context;
    (void)item;
}

// A job of one item would never reach the other threads.
static void call_roll(pthreadpool_t pool, uint32_t flags) {
    pthreadpool_parallelize_1d(pool, do_nothing, NULL, 2, flags);
}

void hn_crew_start(hn_crew *crew) {
    crew->checked = now();
    crew->working = crew->checked < crew->excused ? NULL : crew->all;
}

void hn_crew_check(hn_crew *crew) {
    if (!crew->working) {
        return;
    }
    const double before = crew->checked;
    crew->checked = now();
    if (crew->checked - before > PATIENCE) {
        call_roll(crew->working, 0); // They may have fallen asleep during a long step.
        const double called = now();
        call_roll(crew->working, 0);
        crew->checked = now();
        if (crew->checked - called > PATIENCE) {
            hn_crew_rest(crew);
            crew->excused = now() + BACK_OFF * (crew->checked - called);
        }
    }
}

// Idle threads spin for tens of milliseconds unless their last job told them not to.
void hn_crew_rest(hn_crew *crew) {
    call_roll(crew->working, PTHREADPOOL_FLAG_YIELD_WORKERS);
    crew->working = NULL;
}
