// A case on someone's screen: an image, the part of it in use, and a session. Until it is saved or
// closed it is also in the store, as it stands, so that nothing that the screen has shown is lost.
#ifndef HUNCH_TOOLS_HUNCH_UI_CASE_H
#define HUNCH_TOOLS_HUNCH_UI_CASE_H

#include <time.h>

#include "tools/hunch-ui/app.h"
#include "tools/hunch-ui/picture.h"

// What a change to a case can change.
typedef struct ui_state {
    json_int_t revision; // From 1, and one more with each change.
    hunch_image image;   // The file, with the region and flip in use.
    hunch_session *session;
    hunch_error mismatch; // While this holds a failure, the session has not been started.
    size_t given;         // The session's first steps were handed over, and cannot be undone.
    bool recorded;        // It is in the records as it stands, unfinished.
    time_t saved;         // 0 until it is in the records, finished.
} ui_state;

typedef struct ui_case {
    ui_secret id;
    char name[256]; // Of the image, for people.
    ui_bytes file;
    hn_case_name identity;
    ui_picture picture;
    ui_state now;
    int64_t key;   // In the store, or 0.
    bool restored; // It was open when the program last ended.
    bool closed;   // It is freed when it is put back.
} ui_case;

// Takes the file over, even if it fails. An image that the model is not for opens as a mismatch,
// and one with an unfinished record carries on from that. `origin` is its file in the folder, or
// NULL.
hunch_status ui_case_open(ui_app *app, const char *name, ui_bytes file, const hn_file_state *origin,
                          ui_case **opened, hunch_error *error);

// Gives NULL for a case that someone has finished elsewhere since.
hunch_status ui_case_restore(ui_app *app, const hn_open_case *kept, ui_case **restored,
                             hunch_error *error);

// Takes the case out of the store, and marks it closed.
hunch_status ui_case_close(ui_app *app, ui_case *c, hunch_error *error);

// Leaves it in the store. Accepts NULL.
void ui_case_free(ui_case *c);

// Makes one of these changes, or fails and leaves the case as it was:
//
//     {"action": "answer", "question": "wing_color", "answer": ["black"], "certainty": "probably"}
//     {"action": "correct", "question": "wing_color", "answer": null}
//     {"action": "undo"}
//     {"action": "view", "region": [x, y, width, height], "flip": false, "force": false}
//     {"action": "save", "case": "A-1041"}
hunch_status ui_case_change(ui_app *app, ui_case *c, json_t *change, hunch_error *error);

// Whether it holds answers that are not in a finished record.
bool ui_case_is_unsaved(const ui_case *c);

// The rest are for case_change.c.

hunch_status ui_session_create(const ui_app *app, hunch_session **session, hunch_error *error);

// Starts the questions afresh on the state's image.
hunch_status ui_case_start(ui_app *app, const ui_case *c, ui_state *state, hunch_error *error);

// Carries on from the image's unfinished record, and in its view, if there is one.
hunch_status ui_case_take_handover(ui_app *app, const ui_case *c, ui_state *state,
                                   hunch_error *error);

// Writes the case to the store, in that state.
hunch_status ui_case_keep(ui_app *app, ui_case *c, const ui_state *state,
                          const hn_file_state *origin, hunch_error *error);

#endif
