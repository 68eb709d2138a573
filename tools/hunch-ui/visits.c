#include "tools/hunch-ui/visits.h"

#include <unistd.h>

#include "core/file.h"
#include "tools/common/visits.h"
#include "tools/hunch-ui/records.h"

hunch_status ui_reply_visits(const ui_app *app, const char *day, ui_response *response,
                             hunch_error *error) {
    json_t *list = NULL;
    const hunch_status status = hn_store_list_visits(app->store, day, &list, error);
    if (status != HUNCH_OK) {
        json_decref(list);
        return status;
    }
    return ui_reply_json(response, list, error);
}

static hunch_status read_picture(const ui_app *app, size_t line, hn_found *found, hn_bytes *file,
                                 ui_response *response, hunch_error *error) {
    UI_TRY(ui_find_record(app, line, found, response, error));
    const char *name = found->record->visit_picture;
    const hn_picture_path path = hn_store_picture_path(app->store, name ? name : "");
    return name && access(path.text, F_OK) == 0
               ? hn_file_read(path.text, UI_MAX_IMAGE_BYTES, file, error)
               : ui_refuse(response, 404, error, "its picture is no longer here");
}

hunch_status ui_reply_thumbnail(ui_app *app, size_t line, ui_response *response,
                                hunch_error *error) {
    hn_found found = {0};
    hn_bytes file = {0};
    ui_picture picture = {0};
    hunch_status status = read_picture(app, line, &found, &file, response, error);
    if (status == HUNCH_OK) {
        const hunch_image image = {
            .data = file.data, .size = file.size, .region = hn_record_box(found.record)};
        pthread_mutex_lock(&app->image_lock);
        status = ui_thumbnail_create(&image, &picture, error);
        pthread_mutex_unlock(&app->image_lock);
    }
    response->type = picture.type;
    response->body = picture.file;
    free(file.data);
    hn_found_free(&found);
    return status;
}

hunch_status ui_visit_open(ui_app *app, size_t line, ui_response *response, ui_case **opened,
                           hunch_error *error) {
    hn_found found = {0};
    hn_bytes file = {0};
    hunch_status status = read_picture(app, line, &found, &file, response, error);
    if (status == HUNCH_OK) {
        status = ui_case_open_record(app, found.record, (ui_bytes){(char *)file.data, file.size},
                                     opened, error);
    }
    hn_found_free(&found);
    return status;
}
