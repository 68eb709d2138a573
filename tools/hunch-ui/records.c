#include "tools/hunch-ui/records.h"

#include <math.h>

#include "tools/hunch-ui/describe.h"

enum {
    LISTED = 200,
};

static json_t *summarise(const hunch_record *record) {
    // clang-format off
    return json_pack("{sI ss? ss sb s{ss ss} so so ss? sb sI}",
        "line", (json_int_t)record->line,
        "case", record->case_id,
        "time", record->time,
        "finished", record->state == HUNCH_CASE_FINISHED,
        "model", "name", record->model_name, "checksum", record->model_checksum,
        "label", record->label ? json_string(record->label) : ui_json_number(record->value),
        "probability", ui_json_number(record->probability),
        "decision", hunch_decision_name(record->decision),
        "provisional", record->provisional,
        "steps", (json_int_t)record->step_count);
    // clang-format on
}

hunch_status ui_reply_records(const ui_app *app, ui_response *response, hunch_error *error) {
    hunch_records *records = NULL;
    UI_TRY(hunch_records_open(app->options.record, &records, error));
    json_t *list = json_array();
    json_int_t count = 0;
    json_int_t unreadable = 0;
    for (const hunch_record *record = NULL; hunch_records_next(records, &record, NULL);) {
        if (record && json_array_insert_new(list, 0, summarise(record)) == 0) {
            json_array_remove(list, LISTED);
            count++;
        } else {
            unreadable++;
        }
    }
    hunch_records_free(records);
    json_t *json =
        json_pack("{so sI sI}", "records", list, "count", count, "unreadable", unreadable);
    return ui_reply_json(response, json, error);
}

// Under another policy the same answers can give another result, and so other reasons.
static bool agrees(const hunch_session *session, const hunch_record *record) {
    const hunch_prediction now = hunch_session_prediction(session);
    const double drift =
        record->label ? now.probability - record->probability : now.value - record->value;
    return fabs(drift) < 1e-5 && hunch_session_decision(session) == record->decision;
}

static hunch_status reply_with(const ui_app *app, const hunch_record *record, ui_response *response,
                               hunch_error *error) {
    hunch_session *session = NULL;
    UI_TRY(hunch_session_create(app->model, app->policy, &session, error));
    json_t *json = json_loads(record->json, 0, NULL);
    if (hunch_session_resume(session, record->json, NULL) == HUNCH_OK && agrees(session, record)) {
        json_object_update_new(json, ui_describe_findings(app->model, session));
    }
    hunch_session_free(session);
    return ui_reply_json(response, json, error);
}

hunch_status ui_reply_record(const ui_app *app, size_t line, ui_response *response,
                             hunch_error *error) {
    hunch_records *records = NULL;
    UI_TRY(hunch_records_open(app->options.record, &records, error));
    const hunch_record *record = NULL;
    bool found = false;
    while (!found && hunch_records_next(records, &record, NULL)) {
        found = record && record->line == line;
    }
    const hunch_status status = found ? reply_with(app, record, response, error)
                                      : ui_refuse(response, 404, error, "there is no such record");
    hunch_records_free(records);
    return status;
}
