// The threads that run a program.
//
// Between steps they spin, and each step waits for all of them. If two share a core, because other
// programs are busy, every step costs a time slice, and one thread alone is many times faster.
#ifndef HUNCH_RUNTIME_CREW_H
#define HUNCH_RUNTIME_CREW_H

#include <pthreadpool.h>

typedef struct hn_crew {
    pthreadpool_t all;
    pthreadpool_t working; // `all`, or NULL while the calling thread is on its own.
    double checked;        // When, in seconds, they were last looked at,
    double excused;        // and until when new runs do without them.
} hn_crew;

// For the start of a run.
void hn_crew_start(hn_crew *crew);

// For after each step. Sends the other threads to rest if they are waiting for cores.
void hn_crew_check(hn_crew *crew);

// Puts the other threads to sleep.
void hn_crew_rest(hn_crew *crew);

#endif
