// Opening a case, keeping it, and closing it.
#include "tools/hunch-ui/case.h"

#include <string.h>

hunch_status ui_session_create(const ui_app *app, hunch_session **session, hunch_error *error) {
    UI_TRY(hunch_session_create(app->model, app->policy, session, error));
    return hunch_session_set_author(*session, app->options.author, error);
}

// Leaves the session on the first subject. What the finder saw stays listed once a box is picked.
static hunch_status look(ui_app *app, ui_state *state, hunch_error *error) {
    hunch_subjects found;
    UI_TRY(hunch_engine_find(app->engine, &state->image, HUNCH_MAX_SUBJECTS, &found, error));
    if (found.count == 0) {
        return ui_fail(error, HUNCH_ERROR_NO_SUBJECT, "no %s found", hunch_model_finds(app->model));
    }
    const bool lists = !state->image.region.width && found.items[0].region.width;
    state->subject_count = lists ? found.count : state->subject_count;
    for (size_t i = found.count; i-- > 0;) {
        UI_TRY(hunch_session_start_subject(state->session, &found.items[i], error));
        if (lists) {
            state->subjects[i] =
                (ui_subject){found.items[i].region, hunch_session_prediction(state->session)};
        }
    }
    return HUNCH_OK;
}

hunch_status ui_case_start(ui_app *app, const ui_case *c, ui_state *state, hunch_error *error) {
    pthread_mutex_lock(&app->image_lock);
    const hunch_status status = look(app, state, error);
    pthread_mutex_unlock(&app->image_lock);
    UI_TRY(status);
    state->mismatch.status = HUNCH_OK;
    state->given = 0;
    state->saved = 0;
    return hn_case_name_view(&c->identity, &state->image, state->session, error);
}

hunch_status ui_case_describe(const ui_case *c, ui_state *state, hunch_error *error) {
    UI_TRY(hunch_session_start_description(state->session, error));
    state->mismatch.status = HUNCH_OK;
    state->given = 0;
    return c->file.size ? hn_case_name_view(&c->identity, &state->image, state->session, error)
                        : HUNCH_OK;
}

hunch_status ui_case_keep(ui_app *app, ui_case *c, const ui_state *state,
                          const hn_file_state *origin, hunch_error *error) {
    char *record = NULL;
    if (state->mismatch.status == HUNCH_OK) {
        UI_TRY(hunch_session_describe(state->session, HUNCH_PART_RECORD, &record, error));
    }
    hn_open_case kept = {c->key,
                         c->id.text,
                         c->name,
                         c->file.data,
                         c->file.size,
                         state->revision,
                         (int64_t)state->given,
                         state->recorded,
                         record};
    const hunch_status status = hn_store_keep(app->store, app->model, &kept, origin, error);
    c->key = kept.key;
    hunch_text_free(record);
    return status;
}

// Gives a case without a result, which the caller frees even if this fails.
static hunch_status create(ui_app *app, const char *name, ui_bytes file, ui_case **created,
                           hunch_error *error) {
    ui_case *c = *created = malloc(sizeof *c);
    if (!c || !file.data) {
        free(file.data);
        free(c);
        *created = NULL;
        return ui_out_of_memory(error);
    }
    *c = (ui_case){.file = file, .now.revision = 1};
    snprintf(c->name, sizeof c->name, "%s", name);
    UI_TRY(ui_session_create(app, &c->now.session, error));
    if (file.size == 0) {
        return HUNCH_OK;
    }
    c->now.image = (hunch_image){.path = c->name, .data = file.data, .size = file.size};
    pthread_mutex_lock(&app->image_lock);
    hunch_status status = ui_picture_create(&c->now.image, NULL, &c->picture, error);
    if (status == HUNCH_OK) {
        status = hn_case_name_image(&c->identity, &c->now.image, error);
    }
    pthread_mutex_unlock(&app->image_lock);
    UI_TRY(status);
    UI_TRY(hn_dicom_identify(&c->now.image, &c->attributes, error));
    c->queued = app->folder && *hn_dicom_value(c->attributes, "StudyInstanceUID");
    return HUNCH_OK;
}

static hunch_status carry_on(const ui_case *c, ui_state *state, const hunch_record *handover,
                             hunch_error *error) {
    if (state->mismatch.status == HUNCH_ERROR_NO_SUBJECT) {
        UI_TRY(ui_case_describe(c, state, error)); // So that it can take a forerunner's answers.
    }
    UI_TRY(hunch_session_resume(state->session, handover->json, error));
    state->image.region = handover->region;
    state->image.flip = handover->flip;
    state->image.force |= handover->force;
    state->mismatch.status = HUNCH_OK;
    state->given = hunch_session_step_count(state->session);
    state->recorded = true;
    hn_case_rename(&c->identity, state->session);
    return HUNCH_OK;
}

// An image that the model is not for needs someone's word, now or from when it was handed over.
hunch_status ui_case_take_handover(ui_app *app, const ui_case *c, ui_state *state,
                                   hunch_error *error) {
    hn_found found = {0};
    hunch_status status =
        hn_store_find_handover(app->store, app->model, &c->identity, &found, error);
    if (status == HUNCH_OK && found.record &&
        (state->mismatch.status != HUNCH_ERROR_MISMATCH || found.record->force)) {
        status = carry_on(c, state, found.record, error);
    }
    hn_found_free(&found);
    return status;
}

static hunch_status begin(ui_app *app, ui_case *c, hunch_error *error) {
    const hunch_status status =
        c->file.size ? ui_case_start(app, c, &c->now, error) : ui_case_describe(c, &c->now, error);
    if (status == HUNCH_ERROR_MISMATCH || status == HUNCH_ERROR_NO_SUBJECT) {
        c->now.mismatch = *error;
        return HUNCH_OK;
    }
    return status;
}

static hunch_status open_new(ui_app *app, ui_case *c, const hn_file_state *origin,
                             const hunch_record *record, hunch_error *error) {
    UI_TRY(ui_secret_create(&c->id, error));
    UI_TRY(begin(app, c, error));
    UI_TRY(record ? carry_on(c, &c->now, record, error)
                  : ui_case_take_handover(app, c, &c->now, error));
    c->now.recorded &= !record || record->state == HUNCH_CASE_UNFINISHED;
    return ui_case_keep(app, c, &c->now, origin, error);
}

static hunch_status open_any(ui_app *app, const char *name, ui_bytes file,
                             const hn_file_state *origin, const hunch_record *record,
                             ui_case **opened, hunch_error *error) {
    hunch_status status = create(app, name, file, opened, error);
    if (status == HUNCH_OK) {
        status = open_new(app, *opened, origin, record, error);
    }
    if (status != HUNCH_OK) {
        ui_case_free(*opened);
        *opened = NULL;
    }
    return status;
}

hunch_status ui_case_open(ui_app *app, const char *name, ui_bytes file, const hn_file_state *origin,
                          ui_case **opened, hunch_error *error) {
    if (file.data && file.size == 0) {
        free(file.data);
        return ui_fail(error, HUNCH_ERROR_INVALID, "%.255s: the file is empty", name);
    }
    return open_any(app, name, file, origin, NULL, opened, error);
}

hunch_status ui_case_open_record(ui_app *app, const hunch_record *record, ui_bytes file,
                                 ui_case **opened, hunch_error *error) {
    return open_any(app, record->file ? record->file : "Visit", file, NULL, record, opened, error);
}

hunch_status ui_case_open_description(ui_app *app, ui_case **opened, hunch_error *error) {
    return open_any(app, "Description", (ui_bytes){strdup(""), 0}, NULL, NULL, opened, error);
}

static hunch_status read_view(ui_case *c, const char *record, json_t **json, hunch_error *error) {
    json_int_t r[4] = {0};
    int flip = false;
    int force = false;
    *json = json_loads(record, 0, NULL);
    if (json_unpack(*json, "{s{sb sb}}", "image", "flip", &flip, "force", &force) != 0 &&
        c->file.size) {
        return ui_out_of_memory(error);
    }
    json_unpack(*json, "{s{s[IIII]}}", "image", "region", &r[0], &r[1], &r[2], &r[3]);
    c->now.image.region = (hunch_region){(size_t)r[0], (size_t)r[1], (size_t)r[2], (size_t)r[3]};
    c->now.image.flip = flip;
    c->now.image.force = force;
    return HUNCH_OK;
}

// A patient's film must be the very file, since the same pixels may have come for another patient.
static bool carries_on(const ui_app *app, const ui_case *c, const hunch_record *later) {
    return strcmp(later->model_checksum, hunch_model_checksum(app->model)) == 0 &&
           (!*hn_dicom_value(c->attributes, "PatientID") ||
            strcmp(later->image_checksum, c->identity.checksum) == 0);
}

static bool has_another_author(const ui_app *app, const json_t *record) {
    const char *by = json_string_value(json_object_get(record, "by"));
    return strcmp(by ? by : "", app->options.author ? app->options.author : "") != 0;
}

// Where the records have the case as it stood, someone may have carried on from them since.
static hunch_status reopen(ui_app *app, ui_case *c, const hn_open_case *kept, json_t **json,
                           hn_found *found, hunch_error *error) {
    snprintf(c->id.text, sizeof c->id.text, "%s", kept->id);
    c->key = kept->key;
    c->restored = true;
    c->now.revision = kept->revision;
    UI_TRY(begin(app, c, error)); // A record lists no other subjects, and may be a forerunner's.
    if (!kept->record) {
        return HUNCH_OK;
    }
    c->now.mismatch.status = HUNCH_OK;
    UI_TRY(read_view(c, kept->record, json, error));
    const char *record = kept->record;
    if (kept->recorded) {
        hn_case_name name = c->identity;
        name.id = json_string_value(json_object_get(*json, "case"));
        name.region = c->now.image.region;
        name.flip = c->now.image.flip;
        if (hn_store_find_last(app->store, &name, found, NULL) == HUNCH_OK &&
            carries_on(app, c, found->record)) {
            c->closed = found->record->state == HUNCH_CASE_FINISHED;
            c->now.recorded = true;
            record = found->record->json;
        }
    }
    UI_TRY(hunch_session_resume(c->now.session, record, error));
    UI_TRY(ui_case_restore_images(app, c, error));
    const size_t steps = hunch_session_step_count(c->now.session);
    const bool shares = (size_t)kept->given < steps && !has_another_author(app, *json);
    c->now.given = shares ? (size_t)kept->given : steps;
    return c->closed ? ui_case_close(app, c, error) : HUNCH_OK;
}

hunch_status ui_case_restore(ui_app *app, const hn_open_case *kept, ui_case **restored,
                             hunch_error *error) {
    const ui_bytes file = {malloc(kept->image_size + 1), kept->image_size};
    if (file.data && file.size) {
        memcpy(file.data, kept->image, file.size);
    }
    json_t *json = NULL;
    hn_found found = {0};
    hunch_status status = create(app, kept->name, file, restored, error);
    if (status == HUNCH_OK) {
        status = reopen(app, *restored, kept, &json, &found, error);
    }
    hn_found_free(&found);
    json_decref(json);
    if (status != HUNCH_OK || (*restored)->closed) {
        ui_case_free(*restored);
        *restored = NULL;
    }
    return status;
}

static bool is_urgent(const ui_app *app, const hunch_session *session) {
    bool urgent = hunch_session_critical(session) != HUNCH_NOT_FOUND;
    for (size_t q = 0; q < hunch_model_question_count(app->model); q++) {
        urgent |= hunch_session_suspects(session, q);
    }
    return urgent;
}

// The records get its answers too, so that `hunch ask` can carry on from them.
hunch_status ui_case_hand_over(ui_app *app, ui_case *c, const char *id, hunch_error *error) {
    if (c->now.saved) {
        return ui_bad_request(error, "this case has been saved, and cannot be changed");
    }
    const size_t steps = hunch_session_step_count(c->now.session);
    hn_case_name name = c->identity;
    name.id = id;
    if (id && *id) {
        UI_TRY(hn_store_check_id(app->store, &name, error));
        UI_TRY(hunch_session_set_case_id(c->now.session, id, error));
        c->now.recorded = false;
    }
    if (steps > 0 && !c->now.recorded) {
        UI_TRY(hunch_records_append(app->options.record, c->now.session, HUNCH_CASE_UNFINISHED,
                                    error));
        c->now.recorded = true;
    }
    ui_state left = c->now;
    left.given = steps;
    left.revision++;
    UI_TRY(ui_case_keep(app, c, &left, NULL, error));
    // clang-format off
    json_t *summary = json_pack("{so sO? sI sI ss? sb}",
        "name", hn_json_text(c->name),
        "study", c->attributes,
        "images", 1 + (json_int_t)c->further_count + (json_int_t)c->unread_count,
        "steps", (json_int_t)steps,
        "by", steps > c->now.given ? app->options.author : NULL,
        "critical", is_urgent(app, c->now.session));
    // clang-format on
    const hunch_status status = hn_store_hand_over(app->store, c->key, summary, error);
    json_decref(summary);
    c->closed = status == HUNCH_OK;
    return status;
}

hunch_status ui_case_close(ui_app *app, ui_case *c, hunch_error *error) {
    UI_TRY(c->key ? hn_store_drop(app->store, c->key, error) : HUNCH_OK);
    c->key = 0;
    c->closed = true;
    return HUNCH_OK;
}

void ui_further_free(ui_further *further) {
    free(further->picture.file.data);
    free(further->file.data);
}

void ui_case_free(ui_case *c) {
    if (c) {
        hunch_session_free(c->now.session);
        free(c->picture.file.data);
        for (size_t i = 0; i < c->further_count; i++) {
            ui_further_free(&c->further[i]);
        }
        for (size_t i = 0; i < c->unread_count; i++) {
            ui_further_free(&c->unread[i]);
        }
        json_decref(c->attributes);
        free(c->file.data);
        free(c);
    }
}

bool ui_case_is_unsaved(const ui_case *c) {
    return !c->now.saved && hunch_session_step_count(c->now.session) + c->further_count > 0;
}

bool ui_case_takes_films(const ui_case *c) {
    const size_t views = hunch_session_view_count(c->now.session);
    return c->queued && !c->now.saved && c->now.mismatch.status == HUNCH_OK && views > 0 &&
           views < HUNCH_MAX_VIEWS && c->unread_count < UI_COUNT(c->unread);
}
