#include "tools/common/current.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "core/text/json.h"
#include "tools/common/database.h"

hunch_status hn_visit_records(const char *path, hn_record_visitor visitor, hunch_error *error) {
    hunch_records *records = NULL;
    hunch_status status = hunch_records_open(path, &records, error);
    hunch_error why;
    for (const hunch_record *r; status == HUNCH_OK && hunch_records_next(records, &r, &why);) {
        if (r) {
            status = visitor.visit(visitor.context, r, error);
        } else {
            hn_progress_warn(visitor.progress, why.message);
        }
    }
    hunch_records_free(records);
    return status;
}

typedef struct history {
    json_t *latest;   // The line of each case's last record so far, negative if it is corrected.
    json_t *replaced; // Its keys are lines.
    size_t last_line;
    hn_record_visitor visitor;
} history;

typedef struct key {
    char text[HUNCH_MAX_CASE_ID + 2 * sizeof(hn_view_text)];
} key;

static key line_key(size_t line) {
    key k;
    snprintf(k.text, sizeof k.text, "%zu", line);
    return k;
}

static bool mark_replaced(history *h, size_t line) {
    return json_object_set_new(h->replaced, line_key(line).text, json_true()) == 0;
}

// A case goes by its id, or until it has one by its image or its key. The model's word never
// replaces a person's.
static hunch_status note(void *context, const hunch_record *r, hunch_error *error) {
    history *h = context;
    const hn_view_text view = hn_index_view(r->region, r->flip);
    const char *image = r->image_fingerprint ? r->image_fingerprint : r->image_checksum;
    const char *known_by = r->visit_frames ? NULL : image ? image : r->key;
    key keys[2];
    char line[32];
    snprintf(line, sizeof line, "line %zu", r->line);
    snprintf(keys[0].text, sizeof keys[0].text, "%s %s", known_by ? known_by : line, view.text);
    snprintf(keys[1].text, sizeof keys[1].text, "id %s %s", r->visit_frames ? "" : view.text,
             r->case_id ? r->case_id : "");
    json_int_t latest = r->corrected ? -(json_int_t)r->line : (json_int_t)r->line;
    bool done = true;
    for (size_t i = 0; i <= (r->case_id != NULL); i++) {
        const json_int_t earlier = json_integer_value(json_object_get(h->latest, keys[i].text));
        const bool stands = earlier < 0 && latest > 0;
        done &= !earlier || mark_replaced(h, (size_t)llabs(stands ? latest : earlier));
        latest = stands ? earlier : latest;
        json_object_del(h->latest, keys[i].text);
    }
    h->last_line = r->line;
    return done && json_object_set_new_nocheck(h->latest, keys[r->case_id != NULL].text,
                                               json_integer(latest)) == 0
               ? HUNCH_OK
               : hn_out_of_memory(error);
}

static hunch_status pass_on(void *context, const hunch_record *r, hunch_error *error) {
    const history *h = context;
    return r->line > h->last_line || json_object_get(h->replaced, line_key(r->line).text)
               ? HUNCH_OK
               : h->visitor.visit(h->visitor.context, r, error);
}

hunch_status hn_visit_current_records(const char *path, hn_record_visitor visitor,
                                      hunch_error *error) {
    struct stat info;
    if (stat(path, &info) == 0 && S_ISFIFO(info.st_mode)) {
        return hn_invalid(error, "%s: these records are read twice, so they must be a file", path);
    }
    history h = {json_object(), json_object(), .visitor = visitor};
    hunch_status status = hn_visit_records(path, (hn_record_visitor){note, .context = &h}, error);
    if (status == HUNCH_OK) {
        status = hn_visit_records(path, (hn_record_visitor){pass_on, &h, visitor.progress}, error);
    }
    json_decref(h.latest);
    json_decref(h.replaced);
    return status;
}
