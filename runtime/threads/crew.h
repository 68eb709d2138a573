// The threads of a program whose work is nearly all Hunch's own, on a machine that may be busy.
//
// No job waits for a thread, only for the pieces that have been begun. Each thread starts on a
// share of its own and then takes from the others', and whichever finishes a job opens the next. So
// a thread that has part of a core adds that part.
#ifndef HUNCH_RUNTIME_THREADS_CREW_H
#define HUNCH_RUNTIME_THREADS_CREW_H

#include "runtime/threads/job.h"

typedef struct hn_crew hn_crew;

// `threads` counts the caller. Returns NULL if they cannot be started.
hn_crew *hn_crew_create(size_t threads);

// Accepts NULL.
void hn_crew_free(hn_crew *crew);

// Wakes the other threads if they are asleep, and does the jobs from `first` up to `end`.
void hn_crew_run(hn_crew *crew, const hn_job *first, const hn_job *end);

// Puts the other threads to sleep. Until then they spin.
void hn_crew_rest(hn_crew *crew);

#endif
