// A change is made to a copy of the case's state, which takes its place once it is on the disk.
#include <string.h>

#include "tools/common/visits.h"
#include "tools/hunch-ui/case.h"

static hunch_status take_step(const ui_app *app, hunch_session *session, json_t *change,
                              bool corrects, hunch_error *error) {
    const char *id = NULL;
    if (json_unpack(change, "{ss so}", "question", &id, "answer", &(json_t *){NULL}) != 0) {
        return ui_bad_request(error, "expected a question, and a list of options or null");
    }
    const size_t question = hunch_model_find_question(app->model, id, error);
    if (question == HUNCH_NOT_FOUND) {
        return error->status;
    }
    hunch_answer answer;
    char *text = json_dumps(change, 0);
    const hunch_status status =
        text ? hunch_answer_parse_json(hunch_model_question(app->model, question), text, &answer,
                                       error)
             : ui_out_of_memory(error);
    free(text);
    UI_TRY(status);
    return (corrects ? hunch_session_intervene : hunch_session_answer)(session, question, answer,
                                                                       error);
}

static hunch_status view(ui_app *app, const ui_case *c, ui_state *next, json_t *change,
                         hunch_error *error) {
    json_int_t x = 0, y = 0, width = 0, height = 0;
    int flip = false, force = next->image.force;
    if (json_unpack(change, "{s?[IIII!] s?b s?b}", "region", &x, &y, &width, &height, "flip", &flip,
                    "force", &force) != 0 ||
        (uint64_t)(x | y | width | height) > INT32_MAX) {
        return ui_bad_request(error, "expected a region of four whole numbers of pixels");
    }
    if (!c->file.size || hunch_session_view_count(c->now.session) > 1) {
        return ui_bad_request(error,
                              "only a case with one image can be started again on a part of it");
    }
    UI_TRY(ui_session_create(app, &next->session, error));
    next->image.region = (hunch_region){(size_t)x, (size_t)y, (size_t)width, (size_t)height};
    next->image.flip = flip;
    next->image.force = force;
    const bool overrules = next->mismatch.status != HUNCH_OK;
    UI_TRY(ui_case_start(app, c, next, error));
    hn_case_stay_visit(next->session, c->now.session);
    return overrules ? ui_case_take_handover(app, c, next, error) : HUNCH_OK;
}

static hunch_status save(ui_app *app, ui_case *c, ui_state *next, json_t *change,
                         hunch_error *error) {
    hn_case_name name = c->identity;
    const char *label = NULL;
    if (json_unpack(change, "{s?s s?s}", "case", &name.id, "actually", &label) != 0) {
        return ui_bad_request(error, "case and actually: expected text");
    }
    UI_TRY(label ? hunch_session_correct(next->session, label, error) : HUNCH_OK);
    if (name.id && *name.id) {
        UI_TRY(hunch_session_set_case_id(next->session, name.id, error));
        UI_TRY(hn_store_check_id(app->store, &name, error));
    }
    UI_TRY(ui_case_archive(app, c, next, error)); // First, since doing it twice does no harm.
    UI_TRY(hn_store_save(app->store, c->key, next->session, HUNCH_CASE_FINISHED, error));
    next->saved = time(NULL);
    // If this fails the case is saved all the same, and closing it tries again.
    c->key = hn_store_drop(app->store, c->key, NULL) == HUNCH_OK ? 0 : c->key;
    return HUNCH_OK;
}

hunch_status ui_case_copy_session(const ui_app *app, const ui_case *c, ui_state *next,
                                  hunch_error *error) {
    if (next->mismatch.status != HUNCH_OK) {
        *error = next->mismatch;
        return error->status;
    }
    if (next->saved) {
        return ui_bad_request(error, "this case has been saved, and cannot be changed");
    }
    char *record = NULL;
    UI_TRY(ui_session_create(app, &next->session, error));
    UI_TRY(hunch_session_describe(c->now.session, HUNCH_PART_RECORD, &record, error));
    const hunch_status status = hunch_session_resume(next->session, record, error);
    hunch_text_free(record);
    return status;
}

static hunch_status describe(const ui_app *app, const ui_case *c, ui_state *next,
                             hunch_error *error) {
    if (next->mismatch.status != HUNCH_ERROR_NO_SUBJECT) {
        return ui_bad_request(error, "only a case with no subject goes on as a description");
    }
    UI_TRY(ui_session_create(app, &next->session, error));
    return ui_case_describe(c, next, error);
}

static hunch_status act(ui_app *app, ui_case *c, ui_state *next, const char *action, json_t *change,
                        hunch_error *error) {
    if (strcmp(action, "view") == 0) {
        return view(app, c, next, change, error);
    }
    if (strcmp(action, "describe") == 0) {
        return describe(app, c, next, error);
    }
    if (strcmp(action, "save") == 0 && json_object_get(change, "actually")) {
        next->saved = 0;
    }
    UI_TRY(ui_case_copy_session(app, c, next, error));
    if (strcmp(action, "answer") == 0 || strcmp(action, "correct") == 0) {
        return take_step(app, next->session, change, strcmp(action, "correct") == 0, error);
    }
    if (strcmp(action, "save") == 0) {
        return save(app, c, next, change, error);
    }
    if (strcmp(action, "remove") == 0) {
        const json_int_t place = json_integer_value(json_object_get(change, "view"));
        return ui_case_remove_image(app, c, next, (size_t)place, error);
    }
    if (strcmp(action, "undo") == 0) {
        return hunch_session_step_count(next->session) > next->given &&
                       hunch_session_undo(next->session)
                   ? HUNCH_OK
                   : ui_bad_request(error, "there is nothing to undo");
    }
    return ui_bad_request(error,
                          "action: expected answer, correct, undo, view, describe, remove or save");
}

ui_state ui_case_next(const ui_case *c) {
    ui_state next = c->now;
    next.session = NULL;
    next.revision++;
    next.recorded = false;
    return next;
}

hunch_status ui_case_settle(ui_case *c, ui_state next, hunch_status status) {
    hunch_session_free(status == HUNCH_OK ? c->now.session : next.session);
    c->now = status == HUNCH_OK ? next : c->now;
    return status;
}

hunch_status ui_case_change(ui_app *app, ui_case *c, json_t *change, hunch_error *error) {
    const char *action = "";
    json_unpack(change, "{ss}", "action", &action);
    ui_state next = ui_case_next(c);
    hunch_status status = act(app, c, &next, action, change, error);
    if (status == HUNCH_OK && !next.saved && strcmp(action, "remove") != 0) { // Those keep it.
        status = ui_case_keep(app, c, &next, NULL, error);
    }
    return ui_case_settle(c, next, status);
}
