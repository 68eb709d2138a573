// A session as a record. jansson passes a failed allocation on as NULL, up to the last check.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "policy/record/record.h"
#include "policy/session/session.h"
#include "policy/text/describe.h"

// A list of numbers for one view, and otherwise a list of such lists.
static json_t *describe_outputs(const hunch_session *session) {
    json_t *all = json_array();
    for (size_t i = 0; i < session->view_count; i++) {
        json_t *outputs = json_array();
        for (size_t c = 0; c < session->model->concept_count; c++) {
            hn_json_append(&outputs, json_real(session->views[i].outputs[c]));
        }
        if (session->view_count == 1) {
            json_decref(all);
            return outputs;
        }
        hn_json_append(&all, outputs);
    }
    return all;
}

static json_t *describe_policy(const hunch_policy *policy) {
    return policy ? json_pack("{s:s, s:s}", "name", policy->rule->name, "checksum",
                              hn_policy_checksum(policy).text)
                  : json_null();
}

static json_t *describe_image(const hn_identity *identity) {
    if (!*identity->image.text) {
        return json_null();
    }
    json_t *json = json_pack("{s:s, s:s?, s:o, s:b, s:b, s:i}", "checksum", identity->image.text,
                             "pixels", *identity->pixels.text ? identity->pixels.text : NULL,
                             "region", hn_describe_region(identity->region), "flip", identity->flip,
                             "force", identity->force, "framing", identity->framing);
    if (*identity->file) {
        hn_json_merge(&json, json_pack("{s:o}", "file", hn_json_text(identity->file)));
    }
    return json;
}

static json_t *describe_origin(const hunch_session *session) {
    const hunch_origin origin = hn_session_origin(session);
    const hn_visit *visit = &session->visit;
    json_t *json = json_object();
    if (session->model->keeps_origin) {
        hn_json_merge(
            &json, json_pack("{s:s?, s:o}", "taken", *origin.time ? origin.time : NULL, "place",
                             origin.placed ? json_pack("[f, f]", origin.latitude, origin.longitude)
                                           : json_null()));
    }
    if (session->model->keeps_origin && origin.placed) {
        hn_json_merge(&json, json_pack("{s:s}", "place_from",
                                       hn_session_has_own_place(session) ? "image" : "policy"));
    }
    if (visit->frames) {
        hn_json_merge(&json,
                      json_pack("{s:{s:I, s:f, s:s}}", "visit", "frames", (json_int_t)visit->frames,
                                "seconds", visit->seconds, "picture", visit->picture));
    }
    return json;
}

static json_t *describe_more_images(const hunch_session *session) {
    if (session->view_count < 2) {
        return json_object();
    }
    json_t *images = json_array();
    for (size_t i = 1; i < session->view_count; i++) {
        hn_json_append(&images, describe_image(&session->views[i].identity));
    }
    return json_pack("{s:o}", "more_images", images);
}

static json_t *describe_time(void) {
    struct tm now = {0};
    char text[64];
    gmtime_r(&(time_t){time(NULL)}, &now);
    return json_stringn(text, strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &now));
}

// The moment at which it is first described serves as well as any.
static json_t *describe_key(hunch_session *session) {
    if (*session->views[0].identity.image.text) {
        return json_object();
    }
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    session->key = session->key ? session->key : (uint64_t)now.tv_sec << 30 | (uint64_t)now.tv_nsec;
    return json_pack("{s:o}", "key", json_sprintf("%016" PRIx64, session->key));
}

json_t *hn_record_describe(hunch_session *session, hunch_case_state state) {
    const hunch_model *model = session->model;
    // clang-format off
    json_t *json = json_pack("{s:i, s:s, s:s?, s:o, s:s?, s:b}",
        HN_RECORD_KEY, session->view_count == 1 && !hunch_session_correction(session) ? 1 : HN_RECORD_VERSION,
        "version", HUNCH_VERSION,
        "case", *session->case_id ? session->case_id : NULL,
        "time", describe_time(),
        "by", *session->author ? session->author : NULL,
        "finished", state == HUNCH_CASE_FINISHED);
    hn_json_merge(&json, hn_session_describe(session, HUNCH_PART_RESULT | HUNCH_PART_STEPS));
    hn_json_merge(&json, json_pack("{s:{s:s, s:s, s:s?}, s:o, s:o}",
        "model", "name", model->name, "checksum", model->checksum, "notice", model->notice,
        "policy", describe_policy(session->policy),
        "image", describe_image(&session->views[0].identity)));
    // clang-format on
    if (strcmp(hn_model_root(model), model->checksum) != 0 &&
        json_object_set_new(json_object_get(json, "model"), "root",
                            json_string(hn_model_root(model))) != 0) {
        json_decref(json);
        return NULL;
    }
    hn_json_merge(&json, describe_more_images(session));
    hn_json_merge(&json, describe_key(session));
    hn_json_merge(&json, describe_origin(session));
    hn_json_merge(&json, hn_session_describe(session, HUNCH_PART_SUBJECT));
    // Last, where a reader that skims can cut them off.
    hn_json_merge(&json, json_pack("{s:o}", "outputs", describe_outputs(session)));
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
