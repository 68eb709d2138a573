// Finding one of many names in logarithmic time, so that reading a table is linear in its size.
#ifndef HUNCH_POLICY_STUDY_LOOKUP_H
#define HUNCH_POLICY_STUDY_LOOKUP_H

#include "core/arena.h"

typedef struct hn_lookup {
    const char *const *names;
    size_t count;
    size_t *order; // Of the names, sorted without regard to case.
} hn_lookup;

// Borrows the names.
hunch_status hn_lookup_create(hn_arena *arena, const char *const *names, size_t count,
                              hn_lookup *lookup, hunch_error *error);

// What hn_names_find gives, without a message.
size_t hn_lookup_find(const hn_lookup *lookup, const char *name);

#endif
