// Responses that come from the file of records.
#ifndef HUNCH_TOOLS_HUNCH_UI_RECORDS_H
#define HUNCH_TOOLS_HUNCH_UI_RECORDS_H

#include "tools/hunch-ui/app.h"

// {"records": the newest few hundred in brief, "count": of them all, "unreadable": lines}.
hunch_status ui_reply_records(const ui_app *app, ui_response *response, hunch_error *error);

// The record on this line, with its findings if this model and policy give the same result.
hunch_status ui_reply_record(const ui_app *app, size_t line, ui_response *response,
                             hunch_error *error);

// A row for every record that can be read.
hunch_status ui_reply_csv(const ui_app *app, ui_response *response, hunch_error *error);

#endif
