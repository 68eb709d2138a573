// How long work tells its caller where it is, since the library never prints.
#ifndef HUNCH_CORE_PROGRESS_H
#define HUNCH_CORE_PROGRESS_H

#include <stddef.h>

// A zeroed one reports nothing. Only the thread that started the work calls these.
typedef struct hn_progress {
    void (*step)(void *context, const char *stage, size_t done, size_t total);
    void (*warn)(void *context, const char *message);
    void *context;
} hn_progress;

static inline void hn_progress_step(hn_progress progress, const char *stage, size_t done,
                                    size_t total) {
    if (progress.step) {
        progress.step(progress.context, stage, done, total);
    }
}

static inline void hn_progress_warn(hn_progress progress, const char *message) {
    if (progress.warn) {
        progress.warn(progress.context, message);
    }
}

#endif
