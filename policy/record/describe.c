// A session as a record. jansson passes a failed allocation on as NULL, up to the last check.
#include <stdlib.h>
#include <time.h>

#include "policy/record/record.h"
#include "policy/session/session.h"
#include "policy/text/describe.h"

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
    return json_pack("{s:s, s:s?, s:o, s:b, s:b, s:i}", "checksum", identity->image.text, "pixels",
                     *identity->pixels.text ? identity->pixels.text : NULL, "region", region,
                     "flip", identity->flip, "force", identity->force, "framing",
                     identity->framing);
}

static json_t *describe_time(void) {
    struct tm now = {0};
    char text[64];
    gmtime_r(&(time_t){time(NULL)}, &now);
    return json_stringn(text, strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &now));
}

json_t *hn_record_describe(hunch_session *session, hunch_case_state state) {
    const hunch_model *model = session->model;
    // clang-format off
    json_t *json = json_pack("{s:i, s:s, s:s?, s:o, s:s?, s:b}",
        HN_RECORD_KEY, HN_RECORD_VERSION,
        "version", HUNCH_VERSION,
        "case", *session->identity.case_id ? session->identity.case_id : NULL,
        "time", describe_time(),
        "by", *session->author ? session->author : NULL,
        "finished", state == HUNCH_CASE_FINISHED);
    hn_json_merge(&json, hn_session_describe(session, HUNCH_PART_RESULT | HUNCH_PART_STEPS));
    hn_json_merge(&json, json_pack("{s:{s:s, s:s, s:s?}, s:o, s:o, s:o}",
        "model", "name", model->name, "checksum", model->checksum, "notice", model->notice,
        "policy", describe_policy(session->policy),
        "image", describe_image(&session->identity),
        "outputs", describe_outputs(session)));
    // clang-format on
    return json;
}

hunch_status hunch_session_describe(hunch_session *session, unsigned parts, char **json,
                                    hunch_error *error) {
    *json = NULL;
    if (!hn_session_has_case(session) || parts >= 2 * HUNCH_PART_RECORD) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT,
                       hn_session_has_case(session) ? "no such part" : "no case has been started");
    }
    json_t *all = parts & HUNCH_PART_RECORD ? hn_record_describe(session, HUNCH_CASE_UNFINISHED)
                                            : json_object();
    hn_json_merge(&all, hn_session_describe(session, parts));
    *json = hn_json_write(all, JSON_REAL_PRECISION(9)); // Enough for any float.
    json_decref(all);
    return *json ? HUNCH_OK : hn_out_of_memory(error);
}

void hunch_text_free(char *json) {
    free(json);
}
