#include "core/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

#include "core/text/text.h"

typedef struct listener {
    hunch_logger *logger;
    void *context;
} listener;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static listener current;

void hunch_set_logger(hunch_logger *logger, void *context) {
    pthread_mutex_lock(&lock);
    current = (listener){logger, context};
    pthread_mutex_unlock(&lock);
}

void hn_log(hunch_log_level level, const char *format, ...) {
    pthread_mutex_lock(&lock);
    const listener to = current;
    pthread_mutex_unlock(&lock);
    if (!to.logger) {
        return;
    }
    char message[1024];
    va_list values;
    va_start(values, format);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it has just been started.
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    hn_text_make_plain(message);
    to.logger(to.context, level, message);
}
