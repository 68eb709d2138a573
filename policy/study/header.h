// A table's header: where it is, what separates its cells, and which column holds what.
#ifndef HUNCH_POLICY_STUDY_HEADER_H
#define HUNCH_POLICY_STUDY_HEADER_H

#include "core/text/csv.h"
#include "policy/study/table.h"

// A column is HUNCH_NOT_FOUND, and an array of them NULL, if it is absent or not needed.
typedef struct hn_header {
    size_t id, image, label;
    bool needs_images;         // Otherwise `image` serves only as the default id.
    const size_t *labels;      // [labels] For independent ones, in place of `label`.
    const size_t *answers;     // [concepts]
    const size_t *outputs;     // [concepts]
    const size_t *certainties; // [questions] Any of them may be absent.
    hn_row row;
    hn_cursor rest; // The rows below it.
} hn_header;

// Finds the header of `text`, with the columns that `parts` needs.
hunch_status hn_header_read(hn_arena *arena, const hn_table *table, const char *text,
                            unsigned parts, hn_header *header, hunch_error *error);

#endif
