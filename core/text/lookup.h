// Finding one of many names in logarithmic time, so that reading a table is linear in its size.
#ifndef HUNCH_CORE_TEXT_LOOKUP_H
#define HUNCH_CORE_TEXT_LOOKUP_H

#include "core/arena.h"

typedef struct hn_lookup {
    const char *const *names;
    size_t count;
    size_t *order; // Of the names, sorted.
} hn_lookup;

// Borrows the names.
hunch_status hn_lookup_create(hn_arena *arena, const char *const *names, size_t count,
                              hn_lookup *lookup, hunch_error *error);

// The index of `name`, or else of the only name that matches it by hn_text_compare, with
// underscores for spaces. Otherwise HUNCH_NOT_FOUND.
size_t hn_lookup_find(const hn_lookup *lookup, const char *name);

#endif
