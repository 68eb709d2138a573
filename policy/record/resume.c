// From a record to a session. All of the record is checked before the session changes.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/origin.h"
#include "core/text/json.h"
#include "policy/maths/concepts.h"
#include "policy/record/record.h"
#include "policy/session/session.h"
#include "policy/text/answer.h"
#include "policy/text/describe.h"

typedef struct recorded_step {
    size_t question;
    hunch_answer answer;
    hn_source source;
} recorded_step;

static hunch_status choose(const json_t *json, hn_names names, const char *what, size_t *index,
                           hunch_error *error) {
    if (!json_is_string(json)) {
        return hn_invalid(error, "%s: expected text", what);
    }
    *index = hn_names_find(names, json_string_value(json), what, error);
    return *index == HUNCH_NOT_FOUND ? HUNCH_ERROR_INVALID : HUNCH_OK;
}

// `taken` says which questions have had a step.
static hunch_status parse_step(const hunch_model *model, json_t *json, bool *taken,
                               recorded_step *step, hunch_error *error) {
    size_t source = 0;
    HN_TRY(choose(hn_json_member(json, "question"),
                  HN_FIELD_NAMES(model->questions, model->question_count, id), "question",
                  &step->question, error));
    HN_TRY(choose(hn_json_member(json, "source"), HN_NAMES(hn_source_names, HN_SOURCE_COUNT),
                  "source", &source, error));
    const hunch_question *question = &model->questions[step->question];
    step->source = (hn_source)source;
    if (taken[step->question] && source != HN_SOURCE_SET) {
        return hn_invalid(error, "\"%s\" is answered twice", question->id);
    }
    taken[step->question] = true;
    HN_TRY(hn_check_answerable(model, question, error));
    return hn_answer_from_json(question, json, &step->answer, error) == HUNCH_OK
               ? HUNCH_OK
               : HUNCH_ERROR_INVALID;
}

static hunch_status parse_outputs(const hunch_model *model, const json_t *list, float *outputs,
                                  hunch_error *error) {
    if (json_array_size(list) != model->concept_count) {
        return hn_invalid(error, "%zu outputs, but the model has %zu concepts",
                          json_array_size(list), model->concept_count);
    }
    for (size_t c = 0; c < model->concept_count; c++) {
        const json_t *output = json_array_get(list, c);
        outputs[c] = json_is_number(output) ? (float)json_number_value(output) : NAN;
    }
    return HUNCH_OK;
}

// Leaves `sightings` NULL if the record has none.
static hunch_status parse_sightings(const hunch_model *model, const hn_recorded_view *view,
                                    hn_arena *scratch, const hunch_sighting **sightings,
                                    hunch_error *error) {
    if (!view->visible) {
        return HUNCH_OK;
    }
    hunch_sighting *s = NULL;
    HN_TRY(HN_ALLOC(scratch, s, model->question_count, error));
    for (size_t q = 0; q < model->question_count; q++) {
        const char *id = model->questions[q].id;
        if (json_unpack(view->visible, "{s:F}", id, &s[q].visible) != 0 ||
            json_unpack(view->where, "{s:[F, F]}", id, &s[q].x, &s[q].y) != 0) {
            return hn_invalid(error, "it does not say whether and where \"%s\" was seen", id);
        }
    }
    *sightings = s;
    return HUNCH_OK;
}

static void retake(hunch_session *session, const hunch_record *record, recorded_step step) {
    const bool same_policy = hn_record_is_under(record, session->policy);
    if (!same_policy && step.answer.cannot_tell && hn_session_is_open(session, step.question)) {
        return;
    }
    const bool paid = same_policy && session->policy && step.source == HN_SOURCE_ASKED;
    const double cost = paid ? session->policy->costs[step.question] : 0;
    hn_session_take(session, (hunch_step){.question = step.question,
                                          .answer = step.answer,
                                          .cost = cost,
                                          .spent = hunch_session_spent(session) + cost,
                                          .intervention = step.source == HN_SOURCE_SET});
}

static hunch_status restore_views(hunch_session *session, const hunch_record *record,
                                  const json_t *json, hn_arena *scratch, hunch_error *error) {
    const hunch_model *model = session->model;
    const size_t count = record->view_count;
    const char *from = json_string_value(hn_json_member(json, "place_from"));
    const bool kept = from && strcmp(from, "policy") == 0;
    hunch_origin origin = record->origin;
    origin.placed &= !kept;
    hn_recorded_view views[HUNCH_MAX_VIEWS];
    hunch_subject subjects[HUNCH_MAX_VIEWS];
    HN_TRY(hn_record_view(json, 0, views, error));
    for (size_t i = 0; i < count; i++) {
        float *outputs = NULL;
        HN_TRY(HN_ALLOC(scratch, outputs, model->concept_count, error));
        HN_TRY(hn_record_view(json, i, &views[i], error));
        HN_TRY(parse_outputs(model, views[i].outputs, outputs, error));
        subjects[i] = (hunch_subject){views[i].box, .outputs = {outputs, model->concept_count},
                                      .origin = origin};
        HN_TRY(parse_sightings(model, &views[i], scratch, &subjects[i].sightings, error));
        HN_TRY(hn_session_check_subject(session, &subjects[i], error));
    }
    HN_TRY(count ? hunch_session_start_subject(session, subjects, error)
                 : hunch_session_start_description(session, error));
    session->views[0].identity = views[0].identity;
    for (size_t i = 1; i < count; i++) {
        hunch_session_add_view(session, &subjects[i], NULL);
        session->views[i].identity = views[i].identity;
    }
    if (kept) {
        hn_origin_place(&session->kept_place, origin.latitude, origin.longitude);
        hn_session_look(session);
    }
    return HUNCH_OK;
}

// A forerunner's outputs mean nothing to this head, so the case in hand keeps its own.
static hunch_status keep_views(hunch_session *session, const hunch_record *record,
                               const json_t *json, hunch_error *error) {
    hn_recorded_view view;
    HN_TRY(hn_record_view(json, 0, &view, error));
    if (!hn_identity_is_of(&session->views[0].identity, view.identity.image.text,
                           view.identity.pixels.text)) {
        return hn_invalid(error, "made with an earlier \"%s\", so it can go on only with its image",
                          record->model_name);
    }
    while (hunch_session_undo(session)) {
    }
    return HUNCH_OK;
}

static hunch_status resume(hunch_session *session, const hunch_record *record, const json_t *json,
                           hn_arena *scratch, hunch_error *error) {
    const hunch_model *model = session->model;
    const bool own = hn_model_shares_outputs(model, record->model_root);
    if (!hn_model_takes_up(model, record->model_root)) {
        return hn_invalid(error, "made with another model (\"%s\", checksum %s)",
                          record->model_name, record->model_checksum);
    }
    if (record->step_count > 2 * model->question_count) {
        return hn_invalid(error, "%zu steps, more than a case can have", record->step_count);
    }
    bool *taken = NULL;
    recorded_step *steps = NULL;
    HN_TRY(HN_ALLOC(scratch, taken, model->question_count, error));
    HN_TRY(HN_ALLOC(scratch, steps, record->step_count, error));
    for (size_t i = 0; i < record->step_count; i++) {
        json_t *step = json_array_get(hn_json_member(json, "steps"), i);
        HN_TRY(hn_within("steps", parse_step(model, step, taken, &steps[i], error), error));
    }
    HN_TRY(own ? restore_views(session, record, json, scratch, error)
               : keep_views(session, record, json, error));
    if (hn_record_is_under(record, session->policy)) {
        session->budget = record->budget;
    }
    for (size_t i = 0; i < record->step_count; i++) {
        retake(session, record, steps[i]);
    }
    session->key = record->key ? strtoull(record->key, NULL, 16) : 0;
    hn_session_set_correction(session, record->corrected ? record->label : "");
    session->visit = (hn_visit){record->visit_frames, .seconds = record->visit_seconds};
    snprintf(session->visit.picture, sizeof session->visit.picture, "%s",
             record->visit_picture ? record->visit_picture : "");
    return hunch_session_set_case_id(session, record->case_id, error);
}

hunch_status hunch_session_resume(hunch_session *session, const char *json, hunch_error *error) {
    json_t *parsed = NULL;
    hunch_record record;
    hn_arena scratch = {0};
    hunch_status status = hn_record_parse(json, strlen(json), &parsed, &record, error);
    if (status == HUNCH_OK) {
        status = resume(session, &record, parsed, &scratch, error);
    }
    hn_arena_free(&scratch);
    json_decref(parsed);
    return status;
}
