// A case on someone's screen: an image, the part of it in use, and a session.
#ifndef HUNCH_TOOLS_HUNCH_UI_CASE_H
#define HUNCH_TOOLS_HUNCH_UI_CASE_H

#include <time.h>

#include "tools/hunch-ui/app.h"
#include "tools/hunch-ui/picture.h"

typedef struct ui_case {
    ui_secret id;
    json_int_t revision; // From 1, and one more with each change.
    char name[256];      // Of the image, for people.
    ui_bytes file;
    hunch_image image; // The file, with the region and flip in use.
    char checksum[17];
    ui_picture picture;
    hunch_session *session;
    hunch_error mismatch; // While this holds a failure, the session has not been started.
    char case_id[HUNCH_MAX_CASE_ID + 1];
    time_t saved; // 0 until it is in the records.
    bool closed;  // Set it, and the case is freed when it is put back.
} ui_case;

// Takes the file over, even if it fails. An image that the model is not for opens as a mismatch.
hunch_status ui_case_open(ui_app *app, const char *name, ui_bytes file, ui_case **opened,
                          hunch_error *error);

// Accepts NULL.
void ui_case_free(ui_case *c);

// Makes one of these changes, or fails and leaves the case as it was:
//
//     {"action": "answer", "question": "wing_color", "answer": ["black"], "certainty": "probably"}
//     {"action": "correct", "question": "wing_color", "answer": null}
//     {"action": "undo"}
//     {"action": "view", "region": [x, y, width, height], "flip": false, "force": false}
//     {"action": "save", "case": "A-1041"}
hunch_status ui_case_change(ui_app *app, ui_case *c, json_t *change, hunch_error *error);

// Whether it holds answers that are not in the records.
bool ui_case_is_unsaved(const ui_case *c);

// As in records. NULL for unstated.
extern const char *const ui_certainty_names[HUNCH_CERTAINTY_DEFINITELY + 1];

#endif
