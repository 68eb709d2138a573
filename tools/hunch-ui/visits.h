// The visits that `hunch watch` has put in the records.
#ifndef HUNCH_TOOLS_HUNCH_UI_VISITS_H
#define HUNCH_TOOLS_HUNCH_UI_VISITS_H

#include "tools/hunch-ui/case.h"

// As hn_store_list_visits.
hunch_status ui_reply_visits(const ui_app *app, const char *day, ui_response *response,
                             hunch_error *error);

// A small picture of the subject of the visit on this line.
hunch_status ui_reply_thumbnail(ui_app *app, size_t line, ui_response *response,
                                hunch_error *error);

// Takes the visit up as a case, with its picture.
hunch_status ui_visit_open(ui_app *app, size_t line, ui_response *response, ui_case **opened,
                           hunch_error *error);

#endif
