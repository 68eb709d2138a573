// The work that waits: the watched folder's files, with a study's films as one entry, and the cases
// that have been handed over.
#ifndef HUNCH_TOOLS_HUNCH_UI_WORKLIST_H
#define HUNCH_TOOLS_HUNCH_UI_WORKLIST_H

#include "tools/hunch-ui/case.h"

// {"handovers": [{"key", "name", "study", "images", "steps", "by", "critical"}], "arrivals":
// [{"name", "study", "images"}]}, oldest first. The caller releases it.
hunch_status ui_worklist(ui_app *app, json_t **list, hunch_error *error);

// The attributes of the waiting file with this name, or with NULL of the oldest. NULL unless that
// is a film. The caller releases them.
hunch_status ui_worklist_study(ui_app *app, const char *name, json_t **study, hunch_error *error);

// Opens that file. If it is a film, it opens the case that was handed over for its study, or else
// the first of the study's films that the model is for.
hunch_status ui_worklist_open(ui_app *app, const char *name, ui_case **opened, hunch_error *error);

hunch_status ui_worklist_take_up(ui_app *app, int64_t key, ui_case **opened, hunch_error *error);

// Adds the films of the case's study that are waiting. One that fails holds up no other.
hunch_status ui_worklist_gather(ui_app *app, ui_case *c, hunch_error *error);

#endif
