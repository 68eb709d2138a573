#include "tools/hunch-ui/app.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/hunch-ui/cases.h"
#include "tools/hunch-ui/folder.h"

static hunch_status open_policy(ui_app *app, hunch_error *error) {
    const char *model = app->options.model;
    const char *slash = strrchr(model, '/');
    char beside[PATH_MAX + sizeof "policy.yaml"];
    snprintf(beside, sizeof beside, "%.*spolicy.yaml", slash ? (int)(slash + 1 - model) : 0, model);

    // A file that is there but cannot be read is an error, not a reason to use other costs.
    const char *path = app->options.policy;
    if (!path && (lstat(beside, &(struct stat){0}) == 0 || errno != ENOENT)) {
        path = beside;
    }
    return hunch_policy_load(app->model, path, &app->policy, error);
}

hunch_status ui_app_open(ui_app *app, const ui_options *options, hunch_error *error) {
    *app = (ui_app){.options = *options,
                    .engine_lock = PTHREAD_MUTEX_INITIALIZER,
                    .capture_lock = PTHREAD_MUTEX_INITIALIZER};
    const hunch_engine_options engine = {.threads = options->threads};
    UI_TRY(ui_secret_create(&app->token, error));
    UI_TRY(hunch_model_open(options->model, &app->model, error));
    UI_TRY(open_policy(app, error));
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
