// From a request's method and path to what it does.
#include "tools/hunch-ui/routes.h"

#include <string.h>

#include "tools/common/folder.h"
#include "tools/hunch-ui/capture.h"
#include "tools/hunch-ui/cases.h"
#include "tools/hunch-ui/describe.h"
#include "tools/hunch-ui/names.h"
#include "tools/hunch-ui/page.h"
#include "tools/hunch-ui/records.h"
#include "tools/hunch-ui/visits.h"
#include "tools/hunch-ui/worklist.h"

typedef struct call {
    ui_app *app;
    ui_request *request;
    ui_response *response;
    char key[32];   // What the * of the route's path matched.
    ui_case *found; // The case that `key` names, for a route under CASE.

    // Where a new image comes from, and what it is called.
    hunch_status (*fetch)(struct call *c, ui_bytes *file, hunch_error *error);
    const char *name;
} call;

typedef hunch_status action(call *c, hunch_error *error);

hunch_status ui_reply_page_file(ui_response *response, const char *path, hunch_error *error) {
    for (const ui_page_file *file = ui_page_files; file->path; file++) {
        if (strcmp(file->path, path) == 0) {
            return ui_reply_copy(response, file->type, file->text, strlen(file->text), error);
        }
    }
    return ui_refuse(response, 404, error, "there is no such page");
}

static hunch_status get_model(call *c, hunch_error *error) {
    return ui_reply_json(c->response, ui_describe_model(c->app), error);
}

// Films of its study that wait join it first. `trouble` says why one could not.
static hunch_status reply_gathered(call *c, ui_case *found, hunch_error *error) {
    hunch_error why;
    const bool whole = ui_worklist_gather(c->app, found, &why) == HUNCH_OK &&
                       ui_cases_absorb(c->app->cases, found, &why) == HUNCH_OK;
    json_t *json = ui_describe_case(c->app, found);
    hn_json_merge(&json, json_pack("{so*}", "trouble", whole ? NULL : hn_json_text(why.message)));
    return ui_reply_json(c->response, json, error);
}

// Makes a case, or fails and leaves NULL.
typedef hunch_status source(call *c, ui_case **opened, hunch_error *error);

// Room comes first, so that no picture is taken from its source only to be lost.
static hunch_status open_case(call *c, source *from, hunch_error *error) {
    size_t place = 0;
    if (ui_cases_reserve(c->app->cases, &place, error) != HUNCH_OK) {
        c->response->code = 429;
        return error->status;
    }
    ui_case *opened = NULL;
    hunch_status status = from(c, &opened, error);
    if (status == HUNCH_OK) {
        status = reply_gathered(c, opened, error);
    }
    ui_cases_fill(c->app->cases, place, opened);
    return status;
}

static hunch_status fetch_body(call *c, ui_bytes *file, hunch_error *error) {
    (void)error;
    *file = c->request->body;
    c->request->body = (ui_bytes){0};
    return HUNCH_OK;
}

static hunch_status fetch_from_camera(call *c, ui_bytes *file, hunch_error *error) {
    if (pthread_mutex_trylock(&c->app->capture_lock) != 0) {
        return ui_refuse(c->response, 409, error, "the camera is busy");
    }
    const hunch_status status = ui_capture(c->app->options.capture, file, error);
    pthread_mutex_unlock(&c->app->capture_lock);
    return status;
}

static hunch_status from_folder(call *c, ui_case **opened, hunch_error *error) {
    return ui_worklist_open(c->app, c->request->name, opened, error);
}

static hunch_status from_handover(call *c, ui_case **opened, hunch_error *error) {
    return ui_worklist_take_up(c->app, strtoll(c->key, NULL, 10), opened, error);
}

static hunch_status from_nothing(call *c, ui_case **opened, hunch_error *error) {
    return ui_case_open_description(c->app, opened, error);
}

static hunch_status from_request(call *c, ui_case **opened, hunch_error *error) {
    ui_bytes file = {0};
    UI_TRY(c->fetch(c, &file, error));
    return ui_case_open(c->app, c->name, file, NULL, opened, error);
}

static hunch_status get_case(call *c, hunch_error *error) {
    return ui_reply_json(c->response, ui_describe_case(c->app, c->found), error);
}

static hunch_status add_image(call *c, hunch_error *error) {
    ui_bytes file = {0};
    UI_TRY(c->fetch(c, &file, error));
    const hunch_status status = ui_case_add_image(c->app, c->found, c->name, file, NULL, error);
    free(file.data);
    UI_TRY(status);
    return get_case(c, error);
}

static hunch_status on_case(call *c, const char *id, action *run, hunch_error *error) {
    c->found = ui_cases_take(c->app->cases, id);
    if (!c->found) {
        return ui_refuse(c->response, 404, error, "this case has been closed");
    }
    const hunch_status status = run(c, error);
    ui_cases_put_back(c->app->cases, c->found);
    return status;
}

// The image opens a case, or joins the one that the query names.
static hunch_status take_image(call *c, hunch_error *error) {
    return c->request->into ? on_case(c, c->request->into, add_image, error)
                            : open_case(c, from_request, error);
}

static hunch_status upload(call *c, hunch_error *error) {
    c->name = c->request->name ? c->request->name : "image";
    c->fetch = fetch_body;
    return take_image(c, error);
}

static hunch_status describe(call *c, hunch_error *error) {
    return open_case(c, from_nothing, error);
}

static hunch_status capture(call *c, hunch_error *error) {
    c->name = "Camera";
    c->fetch = fetch_from_camera;
    return c->app->options.capture
               ? take_image(c, error)
               : ui_refuse(c->response, 404, error, "hunch-ui was started without --capture");
}

static hunch_status count_arrivals(call *c, hunch_error *error) {
    size_t count = 0;
    UI_TRY(c->app->folder ? hn_folder_waiting(c->app->folder, &count, error) : HUNCH_OK);
    return ui_reply_json(c->response, json_pack("{sI}", "waiting", (json_int_t)count), error);
}

static hunch_status gather(call *c, hunch_error *error) {
    return reply_gathered(c, c->found, error);
}

// The query's name is the file's, or the oldest is taken.
static hunch_status take_arrival(call *c, hunch_error *error) {
    if (!c->app->folder) {
        return ui_refuse(c->response, 404, error, "hunch-ui was started without --watch");
    }
    json_t *study = NULL;
    ui_secret id;
    UI_TRY(ui_worklist_study(c->app, c->request->name, &study, error));
    const bool joins = ui_cases_find_study(c->app->cases, study, &id);
    json_decref(study);
    return joins ? on_case(c, id.text, gather, error) : open_case(c, from_folder, error);
}

static hunch_status get_worklist(call *c, hunch_error *error) {
    json_t *list = NULL;
    if (ui_worklist(c->app, &list, error) != HUNCH_OK) {
        json_decref(list);
        return error->status;
    }
    return ui_reply_json(c->response, list, error);
}

static hunch_status take_up(call *c, hunch_error *error) {
    return open_case(c, from_handover, error);
}

// The query's name is the case's id.
static hunch_status hand_over(call *c, hunch_error *error) {
    UI_TRY(ui_case_hand_over(c->app, c->found, c->request->name, error));
    return ui_reply_json(c->response, json_object(), error);
}

static hunch_status list_cases(call *c, hunch_error *error) {
    return ui_reply_json(c->response, ui_cases_list(c->app->cases), error);
}

static hunch_status close_case(call *c, hunch_error *error) {
    UI_TRY(ui_case_close(c->app, c->found, error));
    return ui_reply_json(c->response, json_object(), error);
}

// A change names the revision that it was made from, so that a second tap, or another tab on the
// same case, cannot act on something that the person has not seen.
static hunch_status change_case(call *c, hunch_error *error) {
    const ui_bytes body = c->request->body;
    json_error_t problem;
    json_t *change = json_loadb(body.data, body.size, JSON_REJECT_DUPLICATES, &problem);
    const json_t *revision = json_object_get(change, "revision");
    hunch_status status = HUNCH_OK;
    if (!change) {
        status = ui_bad_request(error, "not JSON: %s", problem.text);
    } else if (json_integer_value(revision) != c->found->now.revision) {
        status = ui_refuse(c->response, 409, error, "this case was changed in another tab");
    } else {
        status = ui_case_change(c->app, c->found, change, error);
    }
    json_decref(change);
    UI_TRY(status);
    return get_case(c, error);
}

// The query's name is the place of a further image.
static hunch_status get_picture(call *c, hunch_error *error) {
    const char *place = c->request->name;
    const ui_picture *picture = place || !c->found->file.size ? NULL : &c->found->picture;
    const ui_case *found = c->found;
    for (size_t i = 0; place && i < found->further_count + found->unread_count; i++) {
        const ui_further *further = i < found->further_count
                                        ? &found->further[i]
                                        : &found->unread[i - found->further_count];
        picture = further->place == strtoll(place, NULL, 10) ? &further->picture : picture;
    }
    return picture ? ui_reply_copy(c->response, picture->type, picture->file.data,
                                   picture->file.size, error)
                   : ui_refuse(c->response, 404, error, "there is no such picture");
}

static hunch_status get_model_view(call *c, hunch_error *error) {
    ui_picture picture;
    hunch_image image = c->found->now.image;
    const hunch_subject *first = hunch_session_view(c->found->now.session, 0);
    if (!c->found->file.size) {
        return ui_refuse(c->response, 404, error, "there is no such picture");
    }
    if (first && !image.region.width) {
        image.region = first->region;
    }
    pthread_mutex_lock(&c->app->image_lock);
    const hunch_status status = ui_picture_create(&image, c->app->model, &picture, error);
    pthread_mutex_unlock(&c->app->image_lock);
    UI_TRY(status);
    c->response->type = picture.type;
    c->response->body = picture.file;
    return HUNCH_OK;
}

// For these two, the query's name is the view's place.
static size_t view_of(const call *c) {
    return c->request->name ? strtoul(c->request->name, NULL, 10) : 0;
}

static hunch_status get_maps(call *c, hunch_error *error) {
    json_t *maps = NULL;
    UI_TRY(ui_case_maps(c->app, c->found, view_of(c), &maps, error));
    return ui_reply_json(c->response, maps, error);
}

static hunch_status get_marked(call *c, hunch_error *error) {
    ui_picture picture;
    UI_TRY(ui_case_marked(c->app, c->found, view_of(c), &picture, error));
    c->response->type = picture.type;
    c->response->body = picture.file;
    return HUNCH_OK;
}

static hunch_status list_records(call *c, hunch_error *error) {
    return ui_reply_records(c->app, c->response, error);
}

static size_t line_of(const call *c) {
    return strtoul(c->key, NULL, 10);
}

static hunch_status get_record(call *c, hunch_error *error) {
    return ui_reply_record(c->app, line_of(c), c->response, error);
}

static hunch_status correct_record(call *c, hunch_error *error) {
    return ui_correct_record(c->app, line_of(c), c->request->body, c->response, error);
}

// The query's name is the format.
static hunch_status export_records(call *c, hunch_error *error) {
    return ui_reply_export(c->app, c->request->name ? c->request->name : "csv", c->response, error);
}

static hunch_status find_names(call *c, hunch_error *error) {
    const char *typed = c->request->name ? c->request->name : "";
    return ui_reply_json(c->response, ui_find_names(c->app->model, typed), error);
}

// The query's name is the day.
static hunch_status list_visits(call *c, hunch_error *error) {
    return ui_reply_visits(c->app, c->request->name, c->response, error);
}

static hunch_status get_thumbnail(call *c, hunch_error *error) {
    return ui_reply_thumbnail(c->app, line_of(c), c->response, error);
}

static hunch_status from_visit(call *c, ui_case **opened, hunch_error *error) {
    return ui_visit_open(c->app, line_of(c), c->response, opened, error);
}

static hunch_status open_visit(call *c, hunch_error *error) {
    return open_case(c, from_visit, error);
}

#define CASE "/api/cases/*"

static const struct route {
    const char *method, *path;
    action *run;
} routes[] = {
    {"GET", "/api/model", get_model},
    {"POST", UI_UPLOAD_PATH, upload},
    {"POST", "/api/capture", capture},
    {"POST", "/api/describe", describe},
    {"GET", "/api/folder", count_arrivals},
    {"POST", "/api/folder", take_arrival},
    {"GET", "/api/worklist", get_worklist},
    {"POST", "/api/worklist/*", take_up},
    {"GET", "/api/cases", list_cases},
    {"GET", CASE, get_case},
    {"POST", CASE, change_case},
    {"DELETE", CASE, close_case},
    {"GET", CASE "/picture", get_picture},
    {"GET", CASE "/model-view", get_model_view},
    {"GET", CASE "/maps", get_maps},
    {"GET", CASE "/marked", get_marked},
    {"POST", CASE "/gather", gather},
    {"POST", CASE "/hand-over", hand_over},
    {"GET", "/api/records", list_records},
    {"GET", "/api/records/*", get_record},
    {"POST", "/api/records/*", correct_record},
    {"GET", "/api/records.csv", export_records},
    {"GET", "/api/names", find_names},
    {"GET", "/api/visits", list_visits},
    {"GET", "/api/visits/*/picture", get_thumbnail},
    {"POST", "/api/visits/*", open_visit},
};

static bool matches(const struct route *route, call *c) {
    const char *path = c->request->path;
    const size_t star = strcspn(route->path, "*");
    if (strcmp(route->method, c->request->method) != 0 || strncmp(route->path, path, star) != 0) {
        return false;
    }
    if (route->path[star] == '\0') {
        return path[star] == '\0';
    }
    const size_t length = strcspn(path + star, "/");
    snprintf(c->key, sizeof c->key, "%.*s", (int)length, path + star);
    return strcmp(route->path + star + 1, path + star + length) == 0;
}

static hunch_status follow(const struct route *route, call *c, hunch_error *error) {
    return strncmp(route->path, CASE, strlen(CASE)) == 0 ? on_case(c, c->key, route->run, error)
                                                         : route->run(c, error);
}

static hunch_status dispatch(call *c, hunch_error *error) {
    for (size_t i = 0; i < UI_COUNT(routes); i++) {
        if (matches(&routes[i], c)) {
            return follow(&routes[i], c, error);
        }
    }
    if (strcmp(c->request->method, "GET") != 0) {
        return ui_refuse(c->response, 404, error, "there is no such action");
    }
    const char *path = c->request->path;
    return ui_reply_page_file(c->response, strcmp(path, "/") == 0 ? "/index.html" : path, error);
}

void ui_handle(ui_app *app, ui_request *request, ui_response *response) {
    hunch_error error;
    call c = {.app = app, .request = request, .response = response};
    if (dispatch(&c, &error) == HUNCH_OK) {
        response->code = 200;
    } else {
        ui_reply_error(response, &error);
    }
}
