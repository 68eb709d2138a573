// The visits that `hunch watch` has recorded, each as its last record has it. Their pictures are in
// a folder beside the records.
#ifndef HUNCH_TOOLS_COMMON_VISITS_H
#define HUNCH_TOOLS_COMMON_VISITS_H

#include <limits.h>

#include "core/text/json.h"
#include "tools/common/store.h"

typedef struct hn_picture_path {
    char text[PATH_MAX + 64];
} hn_picture_path;

// With "" for its name, the folder.
hn_picture_path hn_store_picture_path(const hn_store *store, const char *name);

// The box of a record's first view. All zero if it has none.
hunch_region hn_record_box(const hunch_record *record);

// What a list says of a visit. NULL if memory runs out.
json_t *hn_describe_visit(const hunch_record *record);

// {"day", "earlier", "later", "visits", "doubtful", "waiting"}: a day's visits, latest first, and
// the days around it that have any; then the first of those that wait for a person, the most useful
// first, and how many wait. A NULL day means the last. The caller releases it.
hunch_status hn_store_list_visits(hn_store *store, const char *day, json_t **list,
                                  hunch_error *error);

// Makes a session that has started afresh the same visit as `before`, if that was one.
void hn_case_stay_visit(hunch_session *session, const hunch_session *before);

#endif
