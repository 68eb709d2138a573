// The records that stand: of each case its last, or its last that a person corrected.
#ifndef HUNCH_TOOLS_COMMON_CURRENT_H
#define HUNCH_TOOLS_COMMON_CURRENT_H

#include "core/error.h"
#include "core/progress.h"
#include "hunch/record.h"

typedef struct hn_record_visitor {
    hunch_status (*visit)(void *context, const hunch_record *record, hunch_error *error);
    void *context;
    hn_progress progress; // It is warned of each line that cannot be read.
} hn_record_visitor;

// Each record, in the file's order.
hunch_status hn_visit_records(const char *path, hn_record_visitor visitor, hunch_error *error);

// The same, without those that a later record of the same case replaces.
hunch_status hn_visit_current_records(const char *path, hn_record_visitor visitor,
                                      hunch_error *error);

#endif
