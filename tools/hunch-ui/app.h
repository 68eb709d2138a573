// What every request shares, and the two calls that answer one. Any number of threads may call
// them.
#ifndef HUNCH_TOOLS_HUNCH_UI_APP_H
#define HUNCH_TOOLS_HUNCH_UI_APP_H

#include <pthread.h>

#include "tools/common/store.h"
#include "tools/hunch-ui/message.h"

typedef struct ui_options {
    const char *model, *record;
    const char *policy;  // NULL means the model's own.
    const char *capture; // A shell command, or NULL.
    const char *watch;   // A folder, or NULL.
    const char *dicom;   // A folder for results, or NULL.
    const char *author;  // Or NULL.
    size_t threads;
    hn_progress progress;
} ui_options;

typedef struct ui_app {
    ui_options options;
    ui_secret token;
    hunch_model *model;
    hunch_policy *policy;
    hunch_engine *engine;
    pthread_mutex_t image_lock; // Held to decode or to run the engine, which bounds their memory.
    pthread_mutex_t capture_lock;
    hn_store *store;
    struct ui_cases *cases;
    struct hn_folder *folder; // NULL without `watch`.
    pthread_mutex_t worklist_lock;
    json_t *waiting; // What is known of each file there, by its name. The lock guards it.
} ui_app;

// Close the app whether or not this succeeds.
hunch_status ui_app_open(ui_app *app, const ui_options *options, hunch_error *error);
void ui_app_close(ui_app *app);

// The cookie of a browser whose user needs no token. It is no secret, and of no use to anyone else.
#define UI_TRUSTED_COOKIE "local"

// Judges a request by its headers, before any of its body is read. Returns true and the size of the
// body to read, or false and the response.
bool ui_admit(const ui_app *app, const ui_request *request, size_t *size, ui_response *response);

// Answers a request that was admitted. Start from a zeroed response, and free both bodies after.
void ui_handle(ui_app *app, ui_request *request, ui_response *response);

#endif
