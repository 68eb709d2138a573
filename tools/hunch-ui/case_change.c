// A change is made to a copy of the case's state, which takes its place once it is on the disk.
#include <string.h>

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
    next->image.region = (hunch_region){(size_t)x, (size_t)y, (size_t)width, (size_t)height};
    next->image.flip = flip;
    next->image.force = force;
    const bool overrules = next->mismatch.status != HUNCH_OK;
    UI_TRY(ui_case_start(app, c, next, error));
    return overrules ? ui_case_take_handover(app, c, next, error) : HUNCH_OK;
}

static hunch_status save(ui_app *app, ui_case *c, ui_state *next, json_t *change,
                         hunch_error *error) {
    hn_case_name name = c->identity;
    if (json_unpack(change, "{s?s}", "case", &name.id) != 0) {
        return ui_bad_request(error, "case: expected text");
    }
    if (name.id && *name.id) {
        UI_TRY(hunch_session_set_case_id(next->session, name.id, error));
        UI_TRY(hn_store_check_id(app->store, &name, error));
    }
    UI_TRY(hn_store_save(app->store, c->key, next->session, HUNCH_CASE_FINISHED, error));
    next->saved = time(NULL);
    // If this fails the case is saved all the same, and closing it tries again.
    c->key = hn_store_drop(app->store, c->key, NULL) == HUNCH_OK ? 0 : c->key;
    return HUNCH_OK;
}

static hunch_status copy_session(hunch_session *from, hunch_session *to, hunch_error *error) {
    char *record = NULL;
    UI_TRY(hunch_session_describe(from, HUNCH_PART_RECORD, &record, error));
    const hunch_status status = hunch_session_resume(to, record, error);
    hunch_text_free(record);
    return status;
}

static hunch_status act(ui_app *app, ui_case *c, ui_state *next, json_t *change,
                        hunch_error *error) {
    const char *action = "";
    json_unpack(change, "{ss}", "action", &action);
    UI_TRY(ui_session_create(app, &next->session, error));
    if (strcmp(action, "view") == 0) {
        return view(app, c, next, change, error);
    }
    if (next->mismatch.status != HUNCH_OK) {
        *error = next->mismatch;
        return error->status;
    }
    if (next->saved) {
        return ui_bad_request(error, "this case has been saved, and cannot be changed");
    }
    UI_TRY(copy_session(c->now.session, next->session, error));
    if (strcmp(action, "answer") == 0 || strcmp(action, "correct") == 0) {
        return take_step(app, next->session, change, strcmp(action, "correct") == 0, error);
    }
    if (strcmp(action, "save") == 0) {
        return save(app, c, next, change, error);
    }
    if (strcmp(action, "undo") == 0) {
        return hunch_session_step_count(next->session) > next->given &&
                       hunch_session_undo(next->session)
                   ? HUNCH_OK
                   : ui_bad_request(error, "there is nothing to undo");
    }
    return ui_bad_request(error, "action: expected answer, correct, undo, view or save");
}

hunch_status ui_case_change(ui_app *app, ui_case *c, json_t *change, hunch_error *error) {
    ui_state next = c->now;
    next.revision++;
    next.recorded = false;
    hunch_status status = act(app, c, &next, change, error);
    if (status == HUNCH_OK && !next.saved) {
        status = ui_case_keep(app, c, &next, NULL, error);
    }
    hunch_session_free(status == HUNCH_OK ? c->now.session : next.session);
    c->now = status == HUNCH_OK ? next : c->now;
    return status;
}
