// Responses that come from the file of records.
#ifndef HUNCH_TOOLS_HUNCH_UI_RECORDS_H
#define HUNCH_TOOLS_HUNCH_UI_RECORDS_H

#include "tools/hunch-ui/app.h"

// {"records": the newest few hundred in brief, "count": of them all, "unreadable": lines}.
hunch_status ui_reply_records(const ui_app *app, ui_response *response, hunch_error *error);

// The record on this line, with its findings if this model and policy give the same result.
hunch_status ui_reply_record(const ui_app *app, size_t line, ui_response *response,
                             hunch_error *error);

// Makes the change {"actually": label} to the case on this line, as a new record.
hunch_status ui_correct_record(const ui_app *app, size_t line, ui_bytes change,
                               ui_response *response, hunch_error *error);

// The records as a table, in the format that `hunch export` calls by this name.
hunch_status ui_reply_export(const ui_app *app, const char *format, ui_response *response,
                             hunch_error *error);

// Fails with a 404 if the line has no record. Free `found` either way.
hunch_status ui_find_record(const ui_app *app, size_t line, hn_found *found, ui_response *response,
                            hunch_error *error);

#endif
