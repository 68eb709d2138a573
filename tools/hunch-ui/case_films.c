// What needs a case's images to be looked at again: its maps, and its DICOM results.
#include <math.h>

#include "tools/common/dicom/results.h"
#include "tools/common/marked.h"
#include "tools/hunch-ui/case.h"

// It has no data if the view's image is not here.
static hunch_image image_of(const ui_case *c, size_t view) {
    const ui_further *further = ui_case_further(c, view);
    hunch_image image = view == 0 ? c->now.image : (hunch_image){0};
    if (further) {
        image = (hunch_image){
            .path = further->name, .data = further->file.data, .size = further->file.size};
    }
    image.force = true;
    return image;
}

static hunch_status find_image(const ui_app *app, const ui_case *c, size_t view, hunch_image *image,
                               hunch_error *error) {
    *image = image_of(c, view);
    return image->size && hunch_model_has_maps(app->model) && c->now.mismatch.status == HUNCH_OK
               ? HUNCH_OK
               : ui_bad_request(error, "there are no maps of this image");
}

// In whole percentages.
static json_t *describe_maps(const hunch_maps *maps, size_t questions) {
    json_t *values = json_array();
    for (size_t q = 0; q < questions; q++) {
        json_t *cells = json_array();
        for (size_t i = 0; i < maps->rows * maps->columns; i++) {
            hn_json_append(&cells, json_integer(lroundf(
                                       100 * maps->values[q * maps->rows * maps->columns + i])));
        }
        hn_json_append(&values, cells);
    }
    return json_pack("{si si s[ffff] so}", "rows", (int)maps->rows, "columns", (int)maps->columns,
                     "area", maps->x, maps->y, maps->width, maps->height, "values", values);
}

hunch_status ui_case_maps(ui_app *app, const ui_case *c, size_t view, json_t **maps,
                          hunch_error *error) {
    hunch_image image;
    hunch_subjects found;
    UI_TRY(find_image(app, c, view, &image, error));
    pthread_mutex_lock(&app->image_lock);
    const hunch_status status = hunch_engine_find(app->engine, &image, 1, &found, error);
    if (status == HUNCH_OK) {
        *maps = describe_maps(found.items[0].maps, hunch_model_question_count(app->model));
    }
    pthread_mutex_unlock(&app->image_lock);
    return status;
}

hunch_status ui_case_marked(ui_app *app, const ui_case *c, size_t view, ui_picture *picture,
                            hunch_error *error) {
    hunch_image image;
    UI_TRY(find_image(app, c, view, &image, error));
    hn_arena arena = {0};
    hunch_pixels pixels;
    pthread_mutex_lock(&app->image_lock);
    hunch_status status =
        hn_mark_findings(app->engine, c->now.session, image, &arena, &pixels, error);
    if (status == HUNCH_OK) {
        status = ui_picture_create(&(hunch_image){.pixels = &pixels}, NULL, picture, error);
    }
    pthread_mutex_unlock(&app->image_lock);
    hn_arena_free(&arena);
    return status;
}

static hunch_status list_films(const ui_case *c, hn_film *films, size_t *count,
                               hunch_error *error) {
    for (size_t view = 0; view < hunch_session_view_count(c->now.session); view++) {
        json_t *attributes = NULL;
        const hunch_image image = view ? image_of(c, view) : c->now.image;
        if (image.size) {
            UI_TRY(hn_dicom_identify(&image, &attributes, error));
            films[(*count)++] = (hn_film){image, attributes};
        }
    }
    return HUNCH_OK;
}

hunch_status ui_case_archive(ui_app *app, const ui_case *c, ui_state *next, hunch_error *error) {
    if (!app->options.dicom) {
        return HUNCH_OK;
    }
    hn_film films[HUNCH_MAX_VIEWS];
    char seed[64];
    snprintf(seed, sizeof seed, "%s %lld", c->id.text, next->revision);
    hn_results results = {next->session, app->engine, films, 0, next->given, seed};
    pthread_mutex_lock(&app->image_lock);
    hunch_status status = list_films(c, films, &results.film_count, error);
    next->archived =
        status == HUNCH_OK && hn_results_check(&results, &next->unarchived) == HUNCH_OK;
    if (next->archived) {
        status = hn_results_write(&results, app->options.dicom, error);
    }
    pthread_mutex_unlock(&app->image_lock);
    for (size_t i = 0; i < results.film_count; i++) {
        json_decref((json_t *)films[i].attributes);
    }
    return status;
}
