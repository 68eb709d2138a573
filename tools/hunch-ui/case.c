#include "tools/hunch-ui/case.h"

#include <string.h>

const char *const ui_certainty_names[] = {NULL, "guessing", "probably", "definitely"};

// Starts the questions afresh on `image`, which is the case's own with any region and flip.
static hunch_status start(ui_app *app, ui_case *c, hunch_image image, hunch_error *error) {
    hunch_outputs outputs;
    pthread_mutex_lock(&app->engine_lock);
    hunch_status status = hunch_engine_run(app->engine, &image, &outputs, error);
    if (status == HUNCH_OK) {
        status = hunch_session_start(c->session, outputs, error);
    }
    pthread_mutex_unlock(&app->engine_lock);
    UI_TRY(status);
    c->image = image;
    c->mismatch.status = HUNCH_OK;
    c->case_id[0] = '\0';
    c->saved = 0;
    return hunch_session_set_image(c->session, c->checksum, &image, error);
}

static hunch_status prepare(ui_app *app, ui_case *c, hunch_error *error) {
    if (c->file.size == 0) {
        return ui_fail(error, HUNCH_ERROR_INVALID, "%s: the file is empty", c->name);
    }
    c->image = (hunch_image){.path = c->name, .data = c->file.data, .size = c->file.size};
    UI_TRY(ui_secret_create(&c->id, error));
    UI_TRY(ui_picture_create(&c->image, NULL, &c->picture, error));
    UI_TRY(hunch_image_checksum(&c->image, c->checksum, error));
    UI_TRY(hunch_session_create(app->model, app->policy, &c->session, error));
    const hunch_status status = start(app, c, c->image, error);
    if (status == HUNCH_ERROR_MISMATCH) {
        c->mismatch = *error;
        return HUNCH_OK;
    }
    return status;
}

hunch_status ui_case_open(ui_app *app, const char *name, ui_bytes file, ui_case **opened,
                          hunch_error *error) {
    ui_case *c = malloc(sizeof *c);
    if (!c) {
        free(file.data);
        return ui_out_of_memory(error);
    }
    *c = (ui_case){.revision = 1, .file = file};
    snprintf(c->name, sizeof c->name, "%s", name);
    const hunch_status status = prepare(app, c, error);
    if (status == HUNCH_OK) {
        *opened = c;
    } else {
        ui_case_free(c);
    }
    return status;
}

void ui_case_free(ui_case *c) {
    if (c) {
        hunch_session_free(c->session);
        free(c->picture.file.data);
        free(c->file.data);
        free(c);
    }
}

bool ui_case_is_unsaved(const ui_case *c) {
    return !c->saved && hunch_session_step_count(c->session) > 0;
}

static hunch_status parse_certainty(const char *name, hunch_answer *answer, hunch_error *error) {
    for (size_t i = HUNCH_CERTAINTY_GUESSING; i < UI_COUNT(ui_certainty_names); i++) {
        if (strcmp(name, ui_certainty_names[i]) == 0) {
            answer->certainty = (hunch_certainty)i;
            return HUNCH_OK;
        }
    }
    return ui_bad_request(error, "certainty: expected guessing, probably or definitely");
}

static hunch_status parse_step(const hunch_model *model, json_t *change, hunch_step *step,
                               hunch_error *error) {
    const char *id = NULL;
    const char *certainty = NULL;
    json_t *options = NULL;
    if (json_unpack(change, "{ss so s?s}", "question", &id, "answer", &options, "certainty",
                    &certainty) != 0 ||
        !(json_is_array(options) || json_is_null(options))) {
        return ui_bad_request(error, "expected a question, and a list of options or null");
    }
    *step = (hunch_step){.question = hunch_model_find_question(model, id, error),
                         .answer.cannot_tell = json_is_null(options)};
    if (step->question == HUNCH_NOT_FOUND) {
        return error->status;
    }
    for (size_t i = 0; i < json_array_size(options); i++) {
        const char *name = json_string_value(json_array_get(options, i));
        const size_t option = hunch_question_find_option(
            hunch_model_question(model, step->question), name ? name : "", error);
        if (option == HUNCH_NOT_FOUND) {
            return error->status;
        }
        step->answer.options |= UINT64_C(1) << option;
    }
    return certainty ? parse_certainty(certainty, &step->answer, error) : HUNCH_OK;
}

static hunch_status answer(ui_app *app, ui_case *c, json_t *change, hunch_error *error) {
    hunch_step step;
    UI_TRY(parse_step(app->model, change, &step, error));
    return hunch_session_answer(c->session, step.question, step.answer, error);
}

static hunch_status correct(ui_app *app, ui_case *c, json_t *change, hunch_error *error) {
    hunch_step step;
    UI_TRY(parse_step(app->model, change, &step, error));
    return hunch_session_intervene(c->session, step.question, step.answer, error);
}

static hunch_status view(ui_app *app, ui_case *c, json_t *change, hunch_error *error) {
    json_int_t x = 0, y = 0, width = 0, height = 0;
    int flip = false, force = c->image.force;
    if (json_unpack(change, "{s?[IIII!] s?b s?b}", "region", &x, &y, &width, &height, "flip", &flip,
                    "force", &force) != 0 ||
        (uint64_t)(x | y | width | height) > INT32_MAX) {
        return ui_bad_request(error, "expected a region of four whole numbers of pixels");
    }
    hunch_image image = c->image;
    image.region = (hunch_region){(size_t)x, (size_t)y, (size_t)width, (size_t)height};
    image.flip = flip;
    image.force = force;
    return start(app, c, image, error);
}

static hunch_status save(ui_app *app, ui_case *c, json_t *change, hunch_error *error) {
    const char *id = "";
    if (json_unpack(change, "{s?s}", "case", &id) != 0) {
        return ui_bad_request(error, "case: expected text");
    }
    UI_TRY(hunch_session_set_case_id(c->session, id, error));
    UI_TRY(hunch_records_append(app->options.record, c->session, HUNCH_CASE_FINISHED, error));
    snprintf(c->case_id, sizeof c->case_id, "%s", id);
    c->saved = time(NULL);
    return HUNCH_OK;
}

static hunch_status act(ui_app *app, ui_case *c, json_t *change, hunch_error *error) {
    const char *action = "";
    json_unpack(change, "{ss}", "action", &action);
    if (strcmp(action, "view") == 0) {
        return view(app, c, change, error);
    }
    if (c->mismatch.status != HUNCH_OK) {
        *error = c->mismatch;
        return error->status;
    }
    if (c->saved) {
        return ui_bad_request(error, "this case has been saved, and cannot be changed");
    }
    if (strcmp(action, "answer") == 0) {
        return answer(app, c, change, error);
    }
    if (strcmp(action, "correct") == 0) {
        return correct(app, c, change, error);
    }
    if (strcmp(action, "save") == 0) {
        return save(app, c, change, error);
    }
    if (strcmp(action, "undo") == 0) {
        return hunch_session_undo(c->session) ? HUNCH_OK
                                              : ui_bad_request(error, "there is nothing to undo");
    }
    return ui_bad_request(error, "action: expected answer, correct, undo, view or save");
}

hunch_status ui_case_change(ui_app *app, ui_case *c, json_t *change, hunch_error *error) {
    UI_TRY(act(app, c, change, error));
    c->revision++;
    return HUNCH_OK;
}
