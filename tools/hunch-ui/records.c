#include "tools/hunch-ui/records.h"

#include <math.h>
#include <string.h>

#include "tools/common/export/export.h"
#include "tools/hunch-ui/describe.h"

enum {
    LISTED = 200,
};

static void add_summary(void *list, const hunch_record *record) {
    json_t *json = json_loads(record->json, 0, NULL);
    json_object_set_new(json, "line", json_integer((json_int_t)record->line));
    json_object_set_new(json, "steps", json_integer((json_int_t)record->step_count));
    json_object_del(json, "outputs");
    json_object_del(json, "visible");
    json_object_del(json, "where");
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
    return record->corrected || fabs(drift) < 1e-5;
}

static hunch_status reply_with(const ui_app *app, const hunch_record *record, ui_response *response,
                               hunch_error *error) {
    hunch_session *session = NULL;
    UI_TRY(hunch_session_create(app->model, app->policy, &session, error));
    json_t *json = json_loads(record->json, 0, NULL);
    json_object_set_new(json, "line", json_integer((json_int_t)record->line));
    if (hunch_session_resume(session, record->json, NULL) == HUNCH_OK && agrees(session, record)) {
        json_object_update_new(json, ui_describe_session(app->model, session, 0));
    }
    hunch_session_free(session);
    return ui_reply_json(response, json, error);
}

hunch_status ui_find_record(const ui_app *app, size_t line, hn_found *found, ui_response *response,
                            hunch_error *error) {
    UI_TRY(hn_store_find_line(app->store, line, found, error));
    return found->record ? HUNCH_OK : ui_refuse(response, 404, error, "there is no such record");
}

hunch_status ui_reply_record(const ui_app *app, size_t line, ui_response *response,
                             hunch_error *error) {
    hn_found found = {0};
    hunch_status status = ui_find_record(app, line, &found, response, error);
    status = status == HUNCH_OK ? reply_with(app, found.record, response, error) : status;
    hn_found_free(&found);
    return status;
}

static hunch_status correct(const ui_app *app, const hunch_record *record, const char *label,
                            hunch_session **session, hunch_error *error) {
    if (!label) {
        return ui_bad_request(error, "actually: expected a label");
    }
    UI_TRY(ui_session_create(app, session, error));
    UI_TRY(hunch_session_resume(*session, record->json, error));
    UI_TRY(hunch_session_correct(*session, label, error));
    return hn_store_save(app->store, 0, *session, HUNCH_CASE_FINISHED, error);
}

hunch_status ui_correct_record(const ui_app *app, size_t line, ui_bytes change,
                               ui_response *response, hunch_error *error) {
    hn_found found = {0};
    hunch_session *session = NULL;
    json_t *json = json_loadb(change.data, change.size, JSON_REJECT_DUPLICATES, NULL);
    hunch_status status = ui_find_record(app, line, &found, response, error);
    if (status == HUNCH_OK) {
        status = correct(app, found.record, json_string_value(json_object_get(json, "actually")),
                         &session, error);
    }
    if (status == HUNCH_OK) {
        status = ui_reply_json(
            response, json_pack("{ss}", "label", hunch_session_correction(session)), error);
    }
    json_decref(json);
    hunch_session_free(session);
    hn_found_free(&found);
    return status;
}

hunch_status ui_reply_export(const ui_app *app, const char *format, ui_response *response,
                             hunch_error *error) {
    hn_export export = {app->options.record, .model = app->model};
    while (strcmp(format, hn_export_format_names[export.format]) != 0) {
        if (++export.format == HN_EXPORT_FORMAT_COUNT) {
            return ui_refuse(response, 404, error, "there is no such format");
        }
    }
    FILE *stream = open_memstream(&response->body.data, &response->body.size);
    const hunch_status status = stream ? hn_export_write(stream, &export, error) : HUNCH_OK;
    response->type = "text/csv; charset=utf-8";
    return stream && fclose(stream) == 0 ? status : ui_out_of_memory(error);
}
