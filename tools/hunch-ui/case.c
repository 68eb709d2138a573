// Opening a case, keeping it, and closing it.
#include "tools/hunch-ui/case.h"

#include <string.h>

hunch_status ui_session_create(const ui_app *app, hunch_session **session, hunch_error *error) {
    UI_TRY(hunch_session_create(app->model, app->policy, session, error));
    return hunch_session_set_author(*session, app->options.author, error);
}

hunch_status ui_case_start(ui_app *app, const ui_case *c, ui_state *state, hunch_error *error) {
    hunch_outputs outputs;
    pthread_mutex_lock(&app->image_lock);
    hunch_status status = hunch_engine_run(app->engine, &state->image, &outputs, error);
    if (status == HUNCH_OK) {
        status = hunch_session_start(state->session, outputs, error);
    }
    pthread_mutex_unlock(&app->image_lock);
    UI_TRY(status);
    state->mismatch.status = HUNCH_OK;
    state->given = 0;
    state->saved = 0;
    return hn_case_name_session(&c->identity, &state->image, state->session, error);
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
    if (file.size == 0) {
        return ui_fail(error, HUNCH_ERROR_INVALID, "%s: the file is empty", c->name);
    }
    c->now.image = (hunch_image){.path = c->name, .data = file.data, .size = file.size};
    pthread_mutex_lock(&app->image_lock);
    hunch_status status = ui_picture_create(&c->now.image, NULL, &c->picture, error);
    if (status == HUNCH_OK) {
        status = hn_case_name_image(&c->identity, &c->now.image, error);
    }
    pthread_mutex_unlock(&app->image_lock);
    UI_TRY(status);
    return ui_session_create(app, &c->now.session, error);
}

static hunch_status carry_on(const ui_case *c, ui_state *state, const hunch_record *handover,
                             hunch_error *error) {
    UI_TRY(hunch_session_resume(state->session, handover->json, error));
    state->image.region = handover->region;
    state->image.flip = handover->flip;
    state->image.force |= handover->force;
    state->mismatch.status = HUNCH_OK;
    state->given = hunch_session_step_count(state->session);
    state->recorded = true;
    return hunch_session_set_fingerprint(state->session, c->identity.fingerprint, error);
}

// An image that the model is not for needs someone's word, now or from when it was handed over.
hunch_status ui_case_take_handover(ui_app *app, const ui_case *c, ui_state *state,
                                   hunch_error *error) {
    hn_found found = {0};
    hunch_status status =
        hn_store_find_handover(app->store, app->model, &c->identity, &found, error);
    if (status == HUNCH_OK && found.record &&
        (state->mismatch.status == HUNCH_OK || found.record->force)) {
        status = carry_on(c, state, found.record, error);
    }
    hn_found_free(&found);
    return status;
}

static hunch_status begin(ui_app *app, ui_case *c, hunch_error *error) {
    const hunch_status status = ui_case_start(app, c, &c->now, error);
    if (status == HUNCH_ERROR_MISMATCH) {
        c->now.mismatch = *error;
        return HUNCH_OK;
    }
    return status;
}

static hunch_status open_new(ui_app *app, ui_case *c, const hn_file_state *origin,
                             hunch_error *error) {
    UI_TRY(ui_secret_create(&c->id, error));
    UI_TRY(begin(app, c, error));
    UI_TRY(ui_case_take_handover(app, c, &c->now, error));
    return ui_case_keep(app, c, &c->now, origin, error);
}

hunch_status ui_case_open(ui_app *app, const char *name, ui_bytes file, const hn_file_state *origin,
                          ui_case **opened, hunch_error *error) {
    hunch_status status = create(app, name, file, opened, error);
    if (status == HUNCH_OK) {
        status = open_new(app, *opened, origin, error);
    }
    if (status != HUNCH_OK) {
        ui_case_free(*opened);
        *opened = NULL;
    }
    return status;
}

static hunch_status read_view(ui_case *c, const char *record, json_t **json, hunch_error *error) {
    json_int_t r[4] = {0};
    int flip = false;
    int force = false;
    *json = json_loads(record, 0, NULL);
    if (json_unpack(*json, "{s{sb sb}}", "image", "flip", &flip, "force", &force) != 0) {
        return ui_out_of_memory(error);
    }
    json_unpack(*json, "{s{s[IIII]}}", "image", "region", &r[0], &r[1], &r[2], &r[3]);
    c->now.image.region = (hunch_region){(size_t)r[0], (size_t)r[1], (size_t)r[2], (size_t)r[3]};
    c->now.image.flip = flip;
    c->now.image.force = force;
    return HUNCH_OK;
}

// Where the records have the case as it stood, someone may have carried on from them since.
static hunch_status reopen(ui_app *app, ui_case *c, const hn_open_case *kept, json_t **json,
                           hn_found *found, hunch_error *error) {
    snprintf(c->id.text, sizeof c->id.text, "%s", kept->id);
    c->key = kept->key;
    c->restored = true;
    c->now.revision = kept->revision;
    if (!kept->record) {
        return begin(app, c, error);
    }
    UI_TRY(read_view(c, kept->record, json, error));
    const char *record = kept->record;
    if (kept->recorded) {
        hn_case_name name = c->identity;
        name.id = json_string_value(json_object_get(*json, "case"));
        name.region = c->now.image.region;
        name.flip = c->now.image.flip;
        if (hn_store_find_last(app->store, &name, found, NULL) == HUNCH_OK &&
            strcmp(found->record->model_checksum, hunch_model_checksum(app->model)) == 0) {
            c->closed = found->record->state == HUNCH_CASE_FINISHED;
            c->now.recorded = true;
            record = found->record->json;
        }
    }
    UI_TRY(hunch_session_resume(c->now.session, record, error));
    const size_t steps = hunch_session_step_count(c->now.session);
    c->now.given = (size_t)kept->given < steps ? (size_t)kept->given : steps;
    return c->closed ? ui_case_close(app, c, error) : HUNCH_OK;
}

hunch_status ui_case_restore(ui_app *app, const hn_open_case *kept, ui_case **restored,
                             hunch_error *error) {
    char *copy = malloc(kept->image_size);
    const ui_bytes file = {copy ? memcpy(copy, kept->image, kept->image_size) : NULL,
                           kept->image_size};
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

hunch_status ui_case_close(ui_app *app, ui_case *c, hunch_error *error) {
    UI_TRY(c->key ? hn_store_drop(app->store, c->key, error) : HUNCH_OK);
    c->key = 0;
    c->closed = true;
    return HUNCH_OK;
}

void ui_case_free(ui_case *c) {
    if (c) {
        hunch_session_free(c->now.session);
        free(c->picture.file.data);
        free(c->file.data);
        free(c);
    }
}

bool ui_case_is_unsaved(const ui_case *c) {
    return !c->now.saved && hunch_session_step_count(c->now.session) > 0;
}
