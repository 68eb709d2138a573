// A case on someone's screen: an image or none, the part of it in use, any further images, and a
// session. Until it is saved or closed it is also in the store, as it stands, so that nothing that
// the screen has shown is lost.
#ifndef HUNCH_TOOLS_HUNCH_UI_CASE_H
#define HUNCH_TOOLS_HUNCH_UI_CASE_H

#include <time.h>

#include "tools/common/dicom/attributes.h"
#include "tools/hunch-ui/app.h"
#include "tools/hunch-ui/picture.h"

// One of the subjects that the finder saw, before any answer.
typedef struct ui_subject {
    hunch_region region;
    hunch_prediction prediction;
} ui_subject;

// What a change to a case can change.
typedef struct ui_state {
    json_int_t revision; // From 1, and one more with each change.
    hunch_image image;   // The file, with the region and flip in use.
    hunch_session *session;
    hunch_error mismatch; // While this holds a failure, the session has not been started.
    ui_subject subjects[HUNCH_MAX_SUBJECTS];
    size_t subject_count;
    size_t given;           // The session's first steps were handed over, and cannot be undone.
    bool recorded;          // It is in the records as it stands, unfinished.
    time_t saved;           // 0 until it is in the records, finished.
    bool archived;          // Its DICOM results have been written.
    hunch_error unarchived; // Why it can have none.
} ui_state;

// An image that was added to a case.
typedef struct ui_further {
    char name[256];
    char fingerprint[17];
    ui_picture picture;
    ui_bytes file; // Only in the store, unless maps or DICOM results may need it.
    int64_t place; // In the store.
} ui_further;

typedef struct ui_case {
    ui_secret id;
    char name[256]; // Of the image, for people.
    ui_bytes file;  // Empty for a description.
    hn_case_name identity;
    ui_picture picture;
    ui_further further[HUNCH_MAX_VIEWS - 1]; // Those of the session's last views.
    size_t further_count;
    ui_further unread[HUNCH_MAX_VIEWS]; // Films of its study that the model is not for.
    size_t unread_count;
    json_t *attributes; // The first image's, or NULL unless that is a DICOM file.
    bool queued;        // It is a study of the worklist, and leaves that only when someone says so.
    ui_state now;
    int64_t key;   // In the store, or 0.
    bool restored; // It was open when the program last ended.
    bool closed;   // It is freed when it is put back.
} ui_case;

// Takes the file over, even if it fails. An image that the model is not for, or that has no
// subject, opens as a mismatch, and one with an unfinished record carries on from that. `origin` is
// its file in the folder, or NULL.
hunch_status ui_case_open(ui_app *app, const char *name, ui_bytes file, const hn_file_state *origin,
                          ui_case **opened, hunch_error *error);

// The same, carrying on from this record of the file.
hunch_status ui_case_open_record(ui_app *app, const hunch_record *record, ui_bytes file,
                                 ui_case **opened, hunch_error *error);

hunch_status ui_case_open_description(ui_app *app, ui_case **opened, hunch_error *error);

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
//     {"action": "describe"}
//     {"action": "remove", "view": 1}
//     {"action": "save", "case": "A-1041"}
//     {"action": "save", "actually": "Blue Jay"}
//
// The last also serves for a case that has been saved, and adds a record.
hunch_status ui_case_change(ui_app *app, ui_case *c, json_t *change, hunch_error *error);

// Likewise adds the first subject of an image as a view. A film of the case's study that the model
// is not for is added unread. One from the folder, `origin`, that the case has already is only
// seen.
hunch_status ui_case_add_image(ui_app *app, ui_case *c, const char *name, ui_bytes file,
                               const hn_file_state *origin, hunch_error *error);

// Sets the case down on the worklist, under this id unless that is NULL or "", and marks it closed.
hunch_status ui_case_hand_over(ui_app *app, ui_case *c, const char *id, hunch_error *error);

// NULL for the first view, and for one whose image is not here.
const ui_further *ui_case_further(const ui_case *c, size_t view);

// Whether further films of its study can join it.
bool ui_case_takes_films(const ui_case *c);

// Whether it holds answers that are not in a finished record.
bool ui_case_is_unsaved(const ui_case *c);

// Of one of its views: {"rows", "columns", "area", "values"}, with a list for each question.
hunch_status ui_case_maps(ui_app *app, const ui_case *c, size_t view, json_t **maps,
                          hunch_error *error);

// That view with its findings outlined.
hunch_status ui_case_marked(ui_app *app, const ui_case *c, size_t view, ui_picture *picture,
                            hunch_error *error);

// The rest are for the files that make up a case.

hunch_status ui_session_create(const ui_app *app, hunch_session **session, hunch_error *error);

// Starts the questions afresh on the state's image.
hunch_status ui_case_start(ui_app *app, const ui_case *c, ui_state *state, hunch_error *error);

// Starts them as a description, whether or not the case has an image.
hunch_status ui_case_describe(const ui_case *c, ui_state *state, hunch_error *error);

// Gives the next state a session of its own that is just like the case's.
hunch_status ui_case_copy_session(const ui_app *app, const ui_case *c, ui_state *next,
                                  hunch_error *error);

// The state that follows the case's, and the end of a change to it that went as `status` says.
ui_state ui_case_next(const ui_case *c);
hunch_status ui_case_settle(ui_case *c, ui_state next, hunch_status status);

hunch_status ui_case_remove_image(ui_app *app, ui_case *c, ui_state *next, size_t view,
                                  hunch_error *error);

// Writes the DICOM results of the case in that state, if there is a folder and a study for them.
hunch_status ui_case_archive(ui_app *app, const ui_case *c, ui_state *next, hunch_error *error);

void ui_further_free(ui_further *further);

// Makes the pictures of a restored case's further images.
hunch_status ui_case_restore_images(ui_app *app, ui_case *c, hunch_error *error);

// Carries on from the image's unfinished record, and in its view, if there is one.
hunch_status ui_case_take_handover(ui_app *app, const ui_case *c, ui_state *state,
                                   hunch_error *error);

// Writes the case to the store, in that state.
hunch_status ui_case_keep(ui_app *app, ui_case *c, const ui_state *state,
                          const hn_file_state *origin, hunch_error *error);

#endif
