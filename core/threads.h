// How many threads the system will let this process have.
#ifndef HUNCH_CORE_THREADS_H
#define HUNCH_CORE_THREADS_H

#include <stddef.h>

enum {
    HN_MOST_THREADS = 256,
};

// From 1 to `wanted`, counting the caller. Ask just before pthreadpool_create, which waits for ever
// for a thread that it could not start.
size_t hn_threads_available(size_t wanted);

#endif
