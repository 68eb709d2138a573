// From a request's method and path to what it does.
#include "tools/hunch-ui/routes.h"

#include <string.h>

#include "tools/hunch-ui/capture.h"
#include "tools/hunch-ui/cases.h"
#include "tools/hunch-ui/describe.h"
#include "tools/hunch-ui/folder.h"
#include "tools/hunch-ui/page.h"
#include "tools/hunch-ui/records.h"

typedef struct call {
    ui_app *app;
    ui_request *request;
    ui_response *response;
    char key[32];   // What the * of the route's path matched.
    ui_case *found; // The case that `key` names, for a route under CASE.
} call;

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
        status = ui_reply_json(c->response, ui_describe_case(c->app, opened), error);
    }
    ui_cases_fill(c->app->cases, place, opened);
    return status;
}

static hunch_status from_body(call *c, ui_case **opened, hunch_error *error) {
    const ui_bytes file = c->request->body;
    c->request->body = (ui_bytes){0};
    return ui_case_open(c->app, c->request->name ? c->request->name : "image", file, NULL, opened,
                        error);
}

static hunch_status from_camera(call *c, ui_case **opened, hunch_error *error) {
    if (pthread_mutex_trylock(&c->app->capture_lock) != 0) {
        return ui_refuse(c->response, 409, error, "the camera is busy");
    }
    ui_bytes file = {0};
    const hunch_status status = ui_capture(c->app->options.capture, &file, error);
    pthread_mutex_unlock(&c->app->capture_lock);
    UI_TRY(status);
    return ui_case_open(c->app, "Camera", file, NULL, opened, error);
}

static hunch_status from_folder(call *c, ui_case **opened, hunch_error *error) {
    ui_arrival arrival;
    UI_TRY(ui_folder_take(c->app->folder, &arrival, error));
    const hunch_status status =
        ui_case_open(c->app, arrival.name, arrival.file, &arrival.state, opened, error);
    ui_folder_finish(c->app->folder, &arrival, status);
    return status;
}

static hunch_status upload(call *c, hunch_error *error) {
    return open_case(c, from_body, error);
}

static hunch_status capture(call *c, hunch_error *error) {
    return c->app->options.capture
               ? open_case(c, from_camera, error)
               : ui_refuse(c->response, 404, error, "hunch-ui was started without --capture");
}

static hunch_status count_arrivals(call *c, hunch_error *error) {
    size_t count = 0;
    UI_TRY(c->app->folder ? ui_folder_waiting(c->app->folder, &count, error) : HUNCH_OK);
    return ui_reply_json(c->response, json_pack("{sI}", "waiting", (json_int_t)count), error);
}

static hunch_status take_arrival(call *c, hunch_error *error) {
    return c->app->folder
               ? open_case(c, from_folder, error)
               : ui_refuse(c->response, 404, error, "hunch-ui was started without --watch");
}

static hunch_status list_cases(call *c, hunch_error *error) {
    return ui_reply_json(c->response, ui_cases_list(c->app->cases), error);
}

static hunch_status get_case(call *c, hunch_error *error) {
    return ui_reply_json(c->response, ui_describe_case(c->app, c->found), error);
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

static hunch_status get_picture(call *c, hunch_error *error) {
    const ui_picture *picture = &c->found->picture;
    return ui_reply_copy(c->response, picture->type, picture->file.data, picture->file.size, error);
}

static hunch_status get_model_view(call *c, hunch_error *error) {
    ui_picture picture;
    pthread_mutex_lock(&c->app->image_lock);
    const hunch_status status =
        ui_picture_create(&c->found->now.image, c->app->model, &picture, error);
    pthread_mutex_unlock(&c->app->image_lock);
    UI_TRY(status);
    c->response->type = picture.type;
    c->response->body = picture.file;
    return HUNCH_OK;
}

static hunch_status list_records(call *c, hunch_error *error) {
    return ui_reply_records(c->app, c->response, error);
}

static hunch_status get_record(call *c, hunch_error *error) {
    return ui_reply_record(c->app, strtoul(c->key, NULL, 10), c->response, error);
}

static hunch_status export_records(call *c, hunch_error *error) {
    return ui_reply_csv(c->app, c->response, error);
}

#define CASE "/api/cases/*"

static const struct route {
    const char *method, *path;
    hunch_status (*run)(call *c, hunch_error *error);
} routes[] = {
    {"GET", "/api/model", get_model},
    {"POST", UI_UPLOAD_PATH, upload},
    {"POST", "/api/capture", capture},
    {"GET", "/api/folder", count_arrivals},
    {"POST", "/api/folder", take_arrival},
    {"GET", "/api/cases", list_cases},
    {"GET", CASE, get_case},
    {"POST", CASE, change_case},
    {"DELETE", CASE, close_case},
    {"GET", CASE "/picture", get_picture},
    {"GET", CASE "/model-view", get_model_view},
    {"GET", "/api/records", list_records},
    {"GET", "/api/records/*", get_record},
    {"GET", "/api/records.csv", export_records},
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
    if (strncmp(route->path, CASE, strlen(CASE)) != 0) {
        return route->run(c, error);
    }
    c->found = ui_cases_take(c->app->cases, c->key);
    if (!c->found) {
        return ui_refuse(c->response, 404, error, "this case has been closed");
    }
    const hunch_status status = route->run(c, error);
    ui_cases_put_back(c->app->cases, c->found);
    return status;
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
