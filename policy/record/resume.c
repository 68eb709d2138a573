// From a record to a session. All of the record is checked before the session changes.
#include <string.h>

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

// Parsing has checked all of it.
static void restore_identity(hunch_session *session, const hunch_record *record,
                             const json_t *json) {
    const hunch_image view = {
        .region = record->region, .flip = record->flip, .force = record->force};
    hunch_session_set_case_id(session, record->case_id, NULL);
    if (record->image_checksum) {
        hunch_session_set_image(session, record->image_checksum, &view, NULL);
        session->identity.framing = hn_record_framing(json);
    }
    if (record->image_fingerprint) {
        hunch_session_set_fingerprint(session, record->image_fingerprint, NULL);
    }
}

static hunch_status resume(hunch_session *session, const hunch_record *record, const json_t *json,
                           hn_arena *scratch, hunch_error *error) {
    const hunch_model *model = session->model;
    if (!hn_model_answers_to(model, record->model_checksum)) {
        return hn_invalid(error, "made with another model (\"%s\", checksum %s)",
                          record->model_name, record->model_checksum);
    }
    if (record->step_count > 2 * model->question_count) {
        return hn_invalid(error, "%zu steps, more than a case can have", record->step_count);
    }
    float *outputs = NULL;
    bool *taken = NULL;
    recorded_step *steps = NULL;
    HN_TRY(HN_ALLOC(scratch, outputs, model->concept_count, error));
    HN_TRY(HN_ALLOC(scratch, taken, model->question_count, error));
    HN_TRY(HN_ALLOC(scratch, steps, record->step_count, error));
    HN_TRY(parse_outputs(model, hn_json_member(json, "outputs"), outputs, error));
    for (size_t i = 0; i < record->step_count; i++) {
        json_t *step = json_array_get(hn_json_member(json, "steps"), i);
        HN_TRY(hn_within("steps", parse_step(model, step, taken, &steps[i], error), error));
    }
    HN_TRY(hunch_session_start(session, (hunch_outputs){outputs, model->concept_count}, error));
    if (hn_record_is_under(record, session->policy)) {
        session->budget = record->budget;
    }
    for (size_t i = 0; i < record->step_count; i++) {
        retake(session, record, steps[i]);
    }
    restore_identity(session, record, json);
    return HUNCH_OK;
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
