// A case's further images. Its session's views after the first are theirs, in order. A case that
// was handed over may have views before them whose images are elsewhere.
#include <string.h>

#include "policy/record/identity.h"
#include "policy/session/session.h"
#include "tools/hunch-ui/case.h"

// A session that is resumed does not know its patient.
static hunch_status check_patient(const ui_case *c, const json_t *attributes, hunch_error *error) {
    const char *ours = hn_dicom_value(c->attributes, "PatientID");
    const char *theirs = hn_dicom_value(attributes, "PatientID");
    return *ours && *theirs && strcmp(ours, theirs) != 0
               ? ui_fail(error, HUNCH_ERROR_INVALID,
                         "its Patient ID is not that of the case's other images")
               : HUNCH_OK;
}

static hunch_status look(ui_app *app, hunch_session *session, const hunch_image *image,
                         const hn_case_name *name, hunch_error *error) {
    hunch_subjects found;
    UI_TRY(hunch_engine_find(app->engine, image, 1, &found, error));
    if (found.count == 0) {
        return ui_fail(error, HUNCH_ERROR_NO_SUBJECT, "%s: no %s found", image->path,
                       hunch_model_finds(app->model));
    }
    UI_TRY(hunch_session_add_view(session, found.items, error));
    return hn_case_name_view(name, image, session, error);
}

// A view has been added. It takes the place of one that was handed over without its image, and it
// may have opened a question that was answered before the handover.
static void make_way(const ui_case *c, ui_state *next, const hn_case_name *name) {
    for (size_t view = 1; view + c->further_count < c->now.session->view_count; view++) {
        if (hn_identity_is_of(&next->session->views[view].identity, name->checksum,
                              name->fingerprint)) {
            hunch_session_remove_view(next->session, view);
            break;
        }
    }
    for (size_t i = 0; i < c->now.given; i++) {
        next->given -= hn_session_is_open(next->session, c->now.session->steps[i].question);
    }
}

static hunch_status keep(ui_app *app, ui_case *c, const ui_state *next, hn_further_image image,
                         const hn_file_state *origin, hunch_error *error) {
    UI_TRY(hn_store_begin(app->store, error));
    hunch_status status = ui_case_keep(app, c, next, NULL, error);
    image.key = c->key;
    if (status == HUNCH_OK) {
        status = hn_store_keep_further(app->store, image, error);
    }
    if (status == HUNCH_OK && origin) {
        status = hn_store_see(app->store, *origin, error);
    }
    return hn_store_end(app->store, status, error);
}

// Fills in all that follows from the file.
static hunch_status take_in(const ui_app *app, ui_further *further, const hunch_image *image,
                            hn_case_name *name, hunch_error *error) {
    UI_TRY(hn_case_name_image(name, image, error));
    memcpy(further->fingerprint, name->fingerprint, sizeof further->fingerprint);
    if (hunch_model_has_maps(app->model) || app->options.dicom) {
        further->file = (ui_bytes){malloc(image->size), image->size};
        if (!further->file.data) {
            return ui_out_of_memory(error);
        }
        memcpy(further->file.data, image->data, image->size);
    }
    return ui_picture_create(image, NULL, &further->picture, error);
}

static bool has_film(const ui_case *c, const char *fingerprint) {
    bool has = strcmp(c->identity.fingerprint, fingerprint) == 0;
    for (size_t i = 0; i < c->further_count + c->unread_count; i++) {
        const ui_further *f =
            i < c->further_count ? &c->further[i] : &c->unread[i - c->further_count];
        has |= strcmp(f->fingerprint, fingerprint) == 0;
    }
    return has;
}

// Leaves the place of an unread film below 0, and that of one which is not added at 0.
static hunch_status add(ui_app *app, ui_case *c, ui_state *next, ui_further *further,
                        const hunch_image *image, const hn_file_state *origin, hunch_error *error) {
    UI_TRY(ui_case_copy_session(app, c, next, error));
    if (hunch_session_view_count(next->session) == 0) {
        return ui_bad_request(error, "a description takes no images; open this one as a new case");
    }
    json_t *attributes = NULL;
    UI_TRY(hn_dicom_identify(image, &attributes, error));
    const bool belongs = hn_dicom_same_study(c->attributes, attributes);
    hunch_status status = check_patient(c, attributes, error);
    json_decref(attributes);
    UI_TRY(status);
    if (origin && !belongs) { // It is no fault of the file's, which waits on.
        return ui_fail(error, HUNCH_ERROR_IO, "%s: changed while it was read", image->path);
    }
    hn_case_name name = {0};
    pthread_mutex_lock(&app->image_lock);
    status = take_in(app, further, image, &name, error);
    const bool repeats = origin && has_film(c, name.fingerprint);
    status =
        status == HUNCH_OK && !repeats ? look(app, next->session, image, &name, error) : status;
    pthread_mutex_unlock(&app->image_lock);
    const bool unread =
        status == HUNCH_ERROR_MISMATCH && belongs && c->unread_count < UI_COUNT(c->unread);
    UI_TRY(unread ? HUNCH_OK : status);
    if (!repeats && !unread) {
        make_way(c, next, &name);
    }
    further->place = repeats ? 0 : unread ? next->revision - INT32_MAX : next->revision;
    const hn_further_image kept = {0, further->place, further->name, repeats ? NULL : image->data,
                                   image->size};
    return keep(app, c, next, kept, origin, error);
}

static void place_image(ui_case *c, ui_further further) {
    *(further.place < 0 ? &c->unread[c->unread_count++] : &c->further[c->further_count++]) =
        further;
}

hunch_status ui_case_add_image(ui_app *app, ui_case *c, const char *name, ui_bytes file,
                               const hn_file_state *origin, hunch_error *error) {
    ui_state next = ui_case_next(c);
    ui_further further = {0};
    snprintf(further.name, sizeof further.name, "%s", name);
    const hunch_image image = {.path = further.name, .data = file.data, .size = file.size};
    const hunch_status status = add(app, c, &next, &further, &image, origin, error);
    if (status == HUNCH_OK && further.place != 0) {
        place_image(c, further);
    } else {
        ui_further_free(&further);
    }
    return ui_case_settle(c, next, status);
}

const ui_further *ui_case_further(const ui_case *c, size_t view) {
    const size_t count = hunch_session_view_count(c->now.session);
    return view > 0 && view < count && count - view <= c->further_count
               ? &c->further[c->further_count - (count - view)]
               : NULL;
}

hunch_status ui_case_remove_image(ui_app *app, ui_case *c, ui_state *next, size_t view,
                                  hunch_error *error) {
    const ui_further *found = ui_case_further(c, view);
    if (view == 0 || !hunch_session_remove_view(next->session, view)) {
        return ui_bad_request(error, "view: expected the place of a further image, from 1");
    }
    UI_TRY(keep(app, c, next, (hn_further_image){.place = found ? found->place : 0}, NULL, error));
    if (found) {
        const size_t index = (size_t)(found - c->further);
        ui_further_free(&c->further[index]);
        memmove(c->further + index, found + 1, (--c->further_count - index) * sizeof *found);
    }
    return HUNCH_OK;
}

hunch_status ui_case_restore_images(ui_app *app, ui_case *c, hunch_error *error) {
    hn_further_image kept = {.key = c->key, .place = INT64_MIN};
    for (;;) {
        UI_TRY(hn_store_next_further(app->store, &kept, error));
        if (!kept.file ||
            (kept.place < 0 ? c->unread_count == UI_COUNT(c->unread)
                            : c->further_count + 1 >= hunch_session_view_count(c->now.session))) {
            return HUNCH_OK;
        }
        ui_further further = {.place = kept.place};
        snprintf(further.name, sizeof further.name, "%s", kept.name);
        const hunch_image image = {.path = further.name, .data = kept.file, .size = kept.size};
        const hunch_status status = take_in(app, &further, &image, &(hn_case_name){0}, error);
        place_image(c, further);
        UI_TRY(status);
    }
}
