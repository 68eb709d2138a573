#include "tools/hunch-ui/app.h"

#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/dicom/results.h"
#include "tools/common/folder.h"
#include "tools/hunch-ui/cases.h"

static hunch_status prepare_results(const ui_options *options, hunch_error *error) {
    struct stat results;
    struct stat watched;
    UI_TRY(hn_results_prepare(options->dicom, error));
    if (options->watch && stat(options->dicom, &results) == 0 &&
        stat(options->watch, &watched) == 0 && results.st_dev == watched.st_dev &&
        results.st_ino == watched.st_ino) {
        return ui_bad_request(error, "%s: results need a folder that is not watched",
                              options->dicom);
    }
    return HUNCH_OK;
}

hunch_status ui_app_open(ui_app *app, const ui_options *options, hunch_error *error) {
    *app = (ui_app){.options = *options,
                    .image_lock = PTHREAD_MUTEX_INITIALIZER,
                    .capture_lock = PTHREAD_MUTEX_INITIALIZER,
                    .worklist_lock = PTHREAD_MUTEX_INITIALIZER};
    const hunch_engine_options engine = {.threads = options->threads};
    UI_TRY(ui_secret_create(&app->token, error));
    UI_TRY(hunch_model_open(options->model, &app->model, error));
    UI_TRY(hunch_policy_load(app->model, options->policy, &app->policy, error));
    UI_TRY(hunch_engine_create(app->model, &engine, &app->engine, error));
    hunch_session *trial = NULL; // Finds a bad name, or a model that takes no answers, at once.
    const hunch_status status = ui_session_create(app, &trial, error);
    hunch_session_free(trial);
    UI_TRY(status);
    UI_TRY(ui_cases_create(app, &app->cases, error));
    if (options->watch && access(options->watch, R_OK) != 0) { // Before any file is created.
        return ui_fail(error, HUNCH_ERROR_IO, "%s: %m", options->watch);
    }
    UI_TRY(options->dicom ? prepare_results(options, error) : HUNCH_OK);
    const hn_store_options store = {options->record, .progress = options->progress};
    UI_TRY(hn_store_open(store, &app->store, error));
    if (options->watch) {
        UI_TRY(hn_folder_open(options->watch, app->store, HN_BACKLOG_IGNORED, &app->folder, error));
    }
    return ui_cases_restore(app->cases, error);
}

void ui_app_close(ui_app *app) {
    ui_cases_free(app->cases);
    json_decref(app->waiting);
    hn_folder_free(app->folder);
    hn_store_free(app->store);
    hunch_engine_free(app->engine);
    hunch_policy_free(app->policy);
    hunch_model_free(app->model);
}
