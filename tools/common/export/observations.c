// From records to observations.
#include "core/model/catalogue.h"
#include "core/origin.h"
#include "tools/common/export/formats.h"

typedef struct survey {
    const hn_export *export;
    hn_observer_of *observe;
    void *context;
    size_t unfinished, foreign;
} survey;

// A description is made on the spot. A photo may have lain in a drawer for years.
static hunch_origin origin_of(const hunch_record *r, const char *date) {
    hunch_origin origin = r->origin;
    time_t saved = 0;
    if (!*origin.time && !r->view_count && !r->image_checksum && hn_time_parse(r->time, &saved)) {
        hn_origin_date(&origin, saved);
    } else if (!*origin.time && date) {
        snprintf(origin.time, sizeof origin.time, "%s", date);
    }
    return origin;
}

static hunch_status consider(void *context, const hunch_record *r, hunch_error *error) {
    survey *s = context;
    if (!r->label || r->absent) {
        return HUNCH_OK;
    }
    hn_observation seen = {r, r->label, r->scientific_name, origin_of(r, s->export->date)};
    hn_entry entry;
    if (!seen.scientific_name && s->export->model &&
        hn_catalogue_find(s->export->model, r->label, &entry)) {
        seen.name = entry.names[HN_ENTRY_NAME];
        seen.scientific_name = hn_entry_name(&entry, HN_ENTRY_SCIENTIFIC);
    }
    const bool finished = r->state == HUNCH_CASE_FINISHED;
    s->unfinished += !finished;
    s->foreign += finished && !seen.scientific_name;
    return finished && seen.scientific_name ? s->observe(s->context, &seen, error) : HUNCH_OK;
}

void hn_export_warn(const hn_export *export, size_t count, const char *what) {
    hunch_error warning;
    hn_error_set(&warning, HUNCH_OK, "%s: %zu case%s %s", export->records, count,
                 count == 1 ? "" : "s", what);
    if (count > 0) {
        hn_progress_warn(export->progress, warning.message);
    }
}

hunch_status hn_visit_observations(const hn_export *export, hn_observer_of *observe, void *context,
                                   hunch_error *error) {
    survey s = {export, observe, .context = context};
    HN_TRY(hn_visit_current_records(export->records,
                                    (hn_record_visitor){consider, &s, export->progress}, error));
    hn_export_warn(export, s.unfinished, "left out as unfinished");
    hn_export_warn(export, s.foreign, "left out for a label that is no known species");
    return HUNCH_OK;
}
