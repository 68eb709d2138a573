#include "tools/common/visits.h"

#include <string.h>

#include "policy/record/record.h"
#include "policy/session/session.h"
#include "tools/common/database.h"

hn_picture_path hn_store_picture_path(const hn_store *store, const char *name) {
    hn_picture_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", store->pictures, name);
    return path;
}

hunch_region hn_record_box(const hunch_record *record) {
    json_t *json = json_loads(record->json, 0, NULL);
    hn_recorded_view view = {0};
    hn_record_view(json, 0, &view, NULL);
    json_decref(json);
    return view.box;
}

static const char *time_of(const hunch_record *r) {
    return *r->origin.time ? r->origin.time : r->time;
}

json_t *hn_describe_visit(const hunch_record *r) {
    // clang-format off
    return json_pack("{s:s?, s:s, s:s?, s:s?, s:s?, s:o, s:b, s:b, s:s?, s:I, s:f}",
        "case", r->case_id,
        "taken", time_of(r),
        "label", r->label,
        "scientific_name", r->scientific_name,
        "code", r->code,
        "probability", hn_json_number(r->probability),
        "sure", r->state == HUNCH_CASE_FINISHED,
        "unfamiliar", r->familiarity < HUNCH_UNFAMILIAR,
        "rarity", r->rarity,
        "frames", (json_int_t)r->visit_frames,
        "seconds", r->visit_seconds);
    // clang-format on
}

// What a person's word on it would be worth, in thousandths. A rarity needs it most, and then what
// the model knows least. A longer stay has left better views to judge by and to learn from.
static int64_t worth_of(const hunch_record *r) {
    const double doubt = fmin(fmax(1 - r->probability, 0), 1) +
                         (r->familiarity < HUNCH_UNFAMILIAR ? 0.5 : 0) + (r->rarity ? 3 : 0);
    const double views = 1 + fmin((double)r->visit_frames, 10) / 10;
    return r->state == HUNCH_CASE_FINISHED ? 0 : 1 + (int64_t)(1000 * doubt * views);
}

hunch_status hn_index_visit(hn_store *store, const hunch_record *r, hunch_error *error) {
    json_t *json = hn_describe_visit(r);
    hn_json_merge(&json, json_pack("{s:I, s:b}", "line", (json_int_t)r->line, "absent", r->absent));
    char *summary = hn_json_write(json, JSON_COMPACT | JSON_REAL_PRECISION(6));
    const hunch_status status =
        summary ? hn_sql(store, "REPLACE INTO visits VALUES (?, ?, substr(?, 1, 10), ?, ?, ?)",
                         HN_VALUES(HN_TEXT(r->case_id), HN_INTEGER(r->line), HN_TEXT(time_of(r)),
                                   HN_TEXT(r->label), HN_INTEGER(worth_of(r)), HN_TEXT(summary)),
                         NULL, error)
                : hn_out_of_memory(error);
    free(summary);
    json_decref(json);
    return status;
}

void hn_case_stay_visit(hunch_session *session, const hunch_session *before) {
    if (before->visit.frames && before->view_count && session->view_count) {
        session->visit = before->visit;
        session->views[0].subject.origin = before->views[0].subject.origin;
        memcpy(session->case_id, before->case_id, sizeof session->case_id);
    }
}
