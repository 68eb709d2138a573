#include "core/threads.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

typedef struct scout {
    pthread_t thread;
    pid_t id;
    pthread_mutex_t *gate;
} scout;

static void *wait_at_gate(void *context) {
    scout *s = context;
    s->id = gettid();
    pthread_mutex_lock(s->gate);
    pthread_mutex_unlock(s->gate);
    return NULL;
}

size_t hn_threads_available(size_t wanted) {
    scout scouts[HN_MOST_THREADS];
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    size_t count = 1;
    pthread_mutex_lock(&gate);
    for (; count < wanted && count < HN_MOST_THREADS; count++) {
        scouts[count].gate = &gate;
        if (pthread_create(&scouts[count].thread, NULL, wait_at_gate, &scouts[count]) != 0) {
            break;
        }
    }
    pthread_mutex_unlock(&gate);
    for (const scout *s = scouts + 1; s < scouts + count; s++) {
        pthread_join(s->thread, NULL);
        while (tgkill(getpid(), s->id, 0) == 0) {
            sched_yield(); // A thread counts against the limit for a moment after it is joined.
        }
    }
    return count;
}
