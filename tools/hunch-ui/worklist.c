#include "tools/hunch-ui/worklist.h"

#include <string.h>

#include "tools/common/folder.h"

enum {
    MOST_LISTED = 500,
};

typedef struct listing {
    const json_t *known;
    json_t *files;
} listing;

// A file is read again only if it has been written again.
static void note_file(void *context, hn_file_state file, int directory) {
    listing *l = context;
    json_t *stamp = json_pack("[II]", (json_int_t)file.size, (json_int_t)file.modified);
    json_t *entry = json_incref(json_object_get(l->known, file.name));
    if (!json_equal(stamp, json_object_get(entry, "stamp"))) {
        json_decref(entry);
        entry = json_pack("{sO so*}", "stamp", stamp, "study",
                          hn_dicom_identify_in(directory, file.name));
    }
    json_object_set_new_nocheck(l->files, file.name, entry);
    json_decref(stamp);
}

// Each waiting file by its name, oldest first, with its "study" if it is a film. The caller
// releases them even on failure.
static hunch_status list_files(ui_app *app, json_t **files, hunch_error *error) {
    pthread_mutex_lock(&app->worklist_lock);
    listing l = {app->waiting, json_object()};
    const hunch_status status =
        app->folder ? hn_folder_list(app->folder, note_file, &l, error) : HUNCH_OK;
    json_decref(app->waiting);
    app->waiting = l.files;
    *files = json_incref(l.files);
    pthread_mutex_unlock(&app->worklist_lock);
    return status;
}

static json_t *study_of(const json_t *entry) {
    return hn_json_member(entry, "study");
}

static json_t *find_study(const json_t *entries, const json_t *study) {
    for (size_t i = 0; study && i < json_array_size(entries); i++) {
        if (hn_dicom_same_study(study, study_of(json_array_get(entries, i)))) {
            return json_array_get(entries, i);
        }
    }
    return NULL;
}

hunch_status ui_worklist(ui_app *app, json_t **list, hunch_error *error) {
    json_t *files = NULL;
    json_t *handovers = NULL;
    json_t *arrivals = json_array();
    hunch_status status = hn_store_list_handovers(app->store, app->model, &handovers, error);
    status = status == HUNCH_OK ? list_files(app, &files, error) : status;
    const char *name = NULL;
    json_t *file = NULL;
    json_object_foreach(files, name, file) {
        json_t *entry = find_study(handovers, study_of(file));
        json_t *images =
            json_object_get(entry ? entry : find_study(arrivals, study_of(file)), "images");
        if (images) {
            json_integer_set(images, json_integer_value(images) + 1);
        } else if (json_array_size(arrivals) < MOST_LISTED) {
            hn_json_append(&arrivals, json_pack("{so sO? si}", "name", hn_json_text(name), "study",
                                                study_of(file), "images", 1));
        }
    }
    json_decref(files);
    *list = json_pack("{so so}", "handovers", handovers, "arrivals", arrivals);
    return status;
}

static json_t *study_named(json_t *files, const char *name) {
    return study_of(name ? json_object_get(files, name)
                         : json_object_iter_value(json_object_iter(files)));
}

hunch_status ui_worklist_study(ui_app *app, const char *name, json_t **study, hunch_error *error) {
    json_t *files = NULL;
    const hunch_status status = list_files(app, &files, error);
    *study = json_incref(study_named(files, name));
    json_decref(files);
    return status;
}

static bool is_readable(ui_app *app, const char *name) {
    char path[PATH_MAX + NAME_MAX + 2];
    snprintf(path, sizeof path, "%s/%s", hn_folder_path(app->folder), name);
    pthread_mutex_lock(&app->image_lock);
    const hunch_status status =
        hunch_engine_find(app->engine, &(hunch_image){.path = path}, 1, &(hunch_subjects){0}, NULL);
    pthread_mutex_unlock(&app->image_lock);
    return status == HUNCH_OK;
}

// The last film needs no trial, since there is no other to prefer. NULL if there is none.
static const char *choose_film(ui_app *app, json_t *files, const json_t *study) {
    const char *chosen = NULL;
    const char *name = NULL;
    json_t *file = NULL;
    json_object_foreach(files, name, file) {
        if (hn_dicom_same_study(study, study_of(file))) {
            if (chosen && is_readable(app, chosen)) {
                break;
            }
            chosen = name;
        }
    }
    return chosen;
}

static hunch_status open_file(ui_app *app, const char *name, ui_case **opened, hunch_error *error) {
    hn_arrival arrival;
    UI_TRY(hn_folder_take(app->folder, name, &arrival, error));
    const ui_bytes file = {(char *)arrival.file.data, arrival.file.size};
    const hunch_status status =
        ui_case_open(app, arrival.name, file, &arrival.state, opened, error);
    hn_folder_finish(app->folder, &arrival, status);
    return status;
}

hunch_status ui_worklist_open(ui_app *app, const char *name, ui_case **opened, hunch_error *error) {
    json_t *files = NULL;
    json_t *handovers = NULL;
    hunch_status status = hn_store_list_handovers(app->store, app->model, &handovers, error);
    status = status == HUNCH_OK ? list_files(app, &files, error) : status;
    const json_t *study = study_named(files, name);
    const json_t *key = json_object_get(find_study(handovers, study), "key");
    if (status == HUNCH_OK && key) {
        status = ui_worklist_take_up(app, json_integer_value(key), opened, error);
    } else if (status == HUNCH_OK) {
        const char *film = choose_film(app, files, study);
        status = open_file(app, film ? film : name, opened, error);
    }
    json_decref(files);
    json_decref(handovers);
    return status;
}

typedef struct taking {
    ui_app *app;
    ui_case **opened;
} taking;

static hunch_status restore(void *context, const hn_open_case *kept, hunch_error *error) {
    const taking *t = context;
    return ui_case_restore(t->app, kept, t->opened, error);
}

hunch_status ui_worklist_take_up(ui_app *app, int64_t key, ui_case **opened, hunch_error *error) {
    UI_TRY(hn_store_take_up(app->store, app->model, key, restore, &(taking){app, opened}, error));
    if (!*opened) {
        return ui_bad_request(error, "someone has finished this case since it was handed over");
    }
    (*opened)->restored = false;
    return HUNCH_OK;
}

static hunch_status add_film(ui_app *app, ui_case *c, const char *name, hunch_error *error) {
    hn_arrival arrival;
    UI_TRY(hn_folder_take(app->folder, name, &arrival, error));
    const ui_bytes file = {(char *)arrival.file.data, arrival.file.size};
    const hunch_status status =
        ui_case_add_image(app, c, arrival.name, file, &arrival.state, error);
    hn_folder_finish(app->folder, &arrival, status);
    free(file.data);
    return status;
}

hunch_status ui_worklist_gather(ui_app *app, ui_case *c, hunch_error *error) {
    if (!ui_case_takes_films(c)) {
        return HUNCH_OK;
    }
    json_t *files = NULL;
    hunch_status status = list_files(app, &files, error);
    const char *name = NULL;
    json_t *file = NULL;
    json_object_foreach(files, name, file) {
        hunch_error why;
        if (ui_case_takes_films(c) && hn_dicom_same_study(c->attributes, study_of(file)) &&
            add_film(app, c, name, &why) != HUNCH_OK) {
            *error = why;
            status = why.status;
        }
    }
    json_decref(files);
    return status;
}
