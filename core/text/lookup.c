#include "core/text/lookup.h"

#include <stdlib.h>
#include <string.h>

#include "core/text/unicode.h"
#include "hunch/model.h"

static int compare_folded(const char *a, const char *b) {
    return hn_text_compare(a, b, '_');
}

static int compare(const char *a, const char *b) {
    const int order = compare_folded(a, b);
    return order ? order : strcmp(a, b);
}

static int compare_indices(const void *a, const void *b, void *context) {
    const hn_lookup *lookup = context;
    return compare(lookup->names[*(const size_t *)a], lookup->names[*(const size_t *)b]);
}

hunch_status hn_lookup_create(hn_arena *arena, const char *const *names, size_t count,
                              hn_lookup *lookup, hunch_error *error) {
    *lookup = (hn_lookup){.names = names, .count = count};
    HN_TRY(HN_ALLOC(arena, lookup->order, count, error));
    for (size_t i = 0; i < count; i++) {
        lookup->order[i] = i;
    }
    qsort_r(lookup->order, count, sizeof *lookup->order, compare_indices, lookup);
    return HUNCH_OK;
}

size_t hn_lookup_find(const hn_lookup *lookup, const char *name) {
    size_t low = 0;
    for (size_t high = lookup->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const int order = compare(lookup->names[lookup->order[middle]], name);
        if (order == 0) {
            return lookup->order[middle];
        }
        low = order < 0 ? middle + 1 : low;
        high = order < 0 ? high : middle;
    }
    // Names that fold alike lie around the place where this one would be.
    size_t match = HUNCH_NOT_FOUND;
    size_t matches = 0;
    for (size_t i = low < 2 ? 0 : low - 2; i < low + 2 && i < lookup->count; i++) {
        if (compare_folded(lookup->names[lookup->order[i]], name) == 0) {
            match = lookup->order[i];
            matches++;
        }
    }
    return matches == 1 ? match : HUNCH_NOT_FOUND;
}
