#include "tools/hunch-ui/records.h"

#include <math.h>

#include "tools/hunch-ui/describe.h"

enum {
    LISTED = 200,
};

static void add_summary(void *list, const hunch_record *record) {
    json_t *json = json_loads(record->json, 0, NULL);
    json_object_set_new(json, "line", json_integer((json_int_t)record->line));
    json_object_set_new(json, "steps", json_integer((json_int_t)record->step_count));
    json_object_del(json, "outputs");
    json_array_append_new(list, json);
}

hunch_status ui_reply_records(const ui_app *app, ui_response *response, hunch_error *error) {
    json_t *list = json_array();
    hn_listing listing = {LISTED, add_summary, .context = list};
    const hunch_status status = hn_store_list(app->store, &listing, error);
    if (status != HUNCH_OK) {
        json_decref(list);
        return status;
    }
    return ui_reply_json(response,
                         json_pack("{so sI sI}", "records", list, "count",
                                   (json_int_t)listing.count, "unreadable",
                                   (json_int_t)listing.unreadable),
                         error);
}

// Under another policy the same answers can give another result, and so other reasons.
static bool agrees(const hunch_session *session, const hunch_record *record) {
    const hunch_prediction now = hunch_session_prediction(session);
    const double drift =
        record->label ? now.probability - record->probability : now.value - record->value;
    return fabs(drift) < 1e-5;
}

static hunch_status reply_with(const ui_app *app, const hunch_record *record, ui_response *response,
                               hunch_error *error) {
    hunch_session *session = NULL;
    UI_TRY(hunch_session_create(app->model, app->policy, &session, error));
    json_t *json = json_loads(record->json, 0, NULL);
    if (hunch_session_resume(session, record->json, NULL) == HUNCH_OK && agrees(session, record)) {
        json_object_update_new(json, ui_describe_session(app->model, session, 0));
    }
    hunch_session_free(session);
    return ui_reply_json(response, json, error);
}

hunch_status ui_reply_record(const ui_app *app, size_t line, ui_response *response,
                             hunch_error *error) {
    hn_found found = {0};
    hunch_status status = hn_store_find_line(app->store, line, &found, error);
    if (status == HUNCH_OK) {
        status = found.record ? reply_with(app, found.record, response, error)
                              : ui_refuse(response, 404, error, "there is no such record");
    }
    hn_found_free(&found);
    return status;
}
