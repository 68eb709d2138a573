// A session as a record. jansson passes a failed allocation on as NULL, up to the last check.
#include <time.h>

#include "core/json.h"
#include "policy/concepts.h"
#include "policy/record/record.h"
#include "policy/session.h"

const char *const hn_source_names[] = {"asked", "resumed", "set"};

json_t *hn_answer_describe(const hunch_question *question, hunch_answer answer) {
    json_t *ids = answer.cannot_tell ? json_null() : json_array();
    for (uint64_t left = answer.options; left; left &= left - 1) {
        hn_json_append(&ids, json_string(question->options[__builtin_ctzll(left)].id));
    }
    return ids;
}

static json_t *describe_steps(const hunch_session *session) {
    json_t *steps = json_array();
    for (const hunch_step *s = session->steps; s < session->steps + session->step_count; s++) {
        const hunch_question *question = &session->model->questions[s->question];
        const hunch_certainty certainty = s->answer.certainty;
        const hn_source source = s->intervention ? HN_SOURCE_SET
                                 : s->cost > 0   ? HN_SOURCE_ASKED
                                                 : HN_SOURCE_RESUMED;
        // clang-format off
        hn_json_append(&steps, json_pack("{s:s, s:o, s:s?, s:s, s:f}",
            "question", question->id,
            "answer", hn_answer_describe(question, s->answer),
            "certainty", certainty ? hn_certainty_names[certainty] : NULL,
            "source", hn_source_names[source],
            "cost", s->cost));
        // clang-format on
    }
    return steps;
}

static json_t *describe_outputs(const hunch_session *session) {
    json_t *outputs = json_array();
    for (size_t c = 0; c < session->model->concept_count; c++) {
        hn_json_append(&outputs, json_real(session->outputs[c]));
    }
    return outputs;
}

static json_t *describe_policy(const hunch_policy *policy) {
    return policy ? json_pack("{s:s, s:s}", "name", policy->rule->name, "checksum",
                              hn_policy_checksum(policy).text)
                  : json_null();
}

static json_t *describe_image(const hn_identity *identity) {
    const hunch_region r = identity->region;
    if (!*identity->image.text) {
        return json_null();
    }
    json_t *region = r.width ? json_pack("[I, I, I, I]", (json_int_t)r.x, (json_int_t)r.y,
                                         (json_int_t)r.width, (json_int_t)r.height)
                             : json_null();
    return json_pack("{s:s, s:o, s:b, s:b}", "checksum", identity->image.text, "region", region,
                     "flip", identity->flip, "force", identity->force);
}

static json_t *describe_time(void) {
    struct tm now = {0};
    char text[64];
    gmtime_r(&(time_t){time(NULL)}, &now);
    return json_stringn(text, strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &now));
}

hunch_status hn_record_describe(hunch_session *session, hunch_case_state state, json_t **json,
                                hunch_error *error) {
    const hunch_model *model = session->model;
    if (!hn_session_has_case(session)) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "no case has been started");
    }
    const hunch_prediction result = hunch_session_prediction(session);
    const char *label = hunch_model_label(model, result.label);
    // clang-format off
    *json = json_pack("{s:i, s:s?, s:o, s:b, s:o, s:o, s:s?, s:b, s:f, s:f, s:o,"
                      " s:{s:s, s:s, s:s?}, s:o, s:o, s:o}",
        HN_RECORD_KEY, HN_RECORD_VERSION,
        "case", *session->identity.case_id ? session->identity.case_id : NULL,
        "time", describe_time(),
        "finished", state == HUNCH_CASE_FINISHED,
        "label", label ? json_string(label) : json_real(result.value),
        "probability", label ? json_real(result.probability) : json_null(),
        "decision", hunch_decision_name(hunch_session_decision(session)),
        "provisional", hunch_session_is_provisional(session),
        "spent", hunch_session_spent(session),
        "budget", session->budget,
        "steps", describe_steps(session),
        "model", "name", model->name, "checksum", model->checksum, "notice", model->notice,
        "policy", describe_policy(session->policy),
        "image", describe_image(&session->identity),
        "outputs", describe_outputs(session));
    // clang-format on
    return *json ? HUNCH_OK : hn_out_of_memory(error);
}
