#include "tools/hunch-ui/app.h"

#include "tools/hunch-ui/cases.h"
#include "tools/hunch-ui/folder.h"

hunch_status ui_app_open(ui_app *app, const ui_options *options, hunch_error *error) {
    *app = (ui_app){.options = *options,
                    .engine_lock = PTHREAD_MUTEX_INITIALIZER,
                    .capture_lock = PTHREAD_MUTEX_INITIALIZER};
    const hunch_engine_options engine = {.threads = options->threads};
    UI_TRY(ui_secret_create(&app->token, error));
    UI_TRY(hunch_model_open(options->model, &app->model, error));
    UI_TRY(hunch_policy_load(app->model, options->policy, &app->policy, error));
    UI_TRY(hunch_engine_create(app->model, &engine, &app->engine, error));
    if (options->watch) {
        UI_TRY(ui_folder_open(options->watch, &app->folder, error));
    }
    UI_TRY(hunch_records_create(options->record, error));
    return ui_cases_create(&app->cases, error);
}

void ui_app_close(ui_app *app) {
    ui_cases_free(app->cases);
    ui_folder_free(app->folder);
    hunch_engine_free(app->engine);
    hunch_policy_free(app->policy);
    hunch_model_free(app->model);
}
