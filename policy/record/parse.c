// From a line of JSON to a record. Nothing in the line is trusted.
#include <math.h>
#include <string.h>

#include "core/model/format.h"
#include "core/text/json.h"
#include "core/text/text.h"
#include "policy/record/record.h"

// As json_unpack. `what` names the part for a message.
static hunch_status unpack(json_t *json, const char *what, hunch_error *error, const char *format,
                           ...) {
    json_error_t problem;
    va_list arguments;
    va_start(arguments, format);
    const int failed = json_vunpack_ex(json, &problem, 0, format, arguments);
    va_end(arguments);
    return failed ? hn_invalid(error, "%s: %s", what, problem.text) : HUNCH_OK;
}

static hunch_status optional_text(const json_t *object, const char *key, const char **text,
                                  hunch_error *error) {
    json_t *value = hn_json_member(object, key);
    return value ? unpack(value, key, error, "s", text) : HUNCH_OK;
}

static hunch_status parse_image(json_t *image, hunch_record *record, hunch_error *error) {
    int flip = 0;
    int force = 0;
    size_t r[4] = {0};
    HN_TRY(unpack(image, "image", error, "{s:s, s?b, s?b}", "checksum", &record->image_checksum,
                  "flip", &flip, "force", &force));
    if (hn_json_member(image, "region") &&
        hn_json_sizes(hn_json_member(image, "region"), r, 4) != 4) {
        return hn_invalid(error, "image: the region must be four whole numbers");
    }
    record->region = (hunch_region){r[0], r[1], r[2], r[3]};
    record->flip = flip;
    record->force = force;
    HN_TRY(optional_text(image, "pixels", &record->image_fingerprint, error));
    if (record->image_fingerprint) {
        HN_TRY(hn_within("pixels", hn_check_checksum(record->image_fingerprint, error), error));
    }
    return hn_within("image", hn_check_checksum(record->image_checksum, error), error);
}

static hunch_status parse_result(json_t *json, hunch_record *record, hunch_error *error) {
    const char *decision = NULL;
    HN_TRY(optional_text(json, "decision", &decision, error));
    for (hunch_decision d = HUNCH_DECISION_NEGATIVE; decision && !record->decision; d++) {
        if (!hunch_decision_name(d)) {
            return hn_invalid(error, "unknown decision \"%s\"", decision);
        }
        record->decision = strcmp(decision, hunch_decision_name(d)) == 0 ? d : HUNCH_DECISION_NONE;
    }
    int provisional = 0;
    HN_TRY(unpack(json, "the result", error, "{s?b}", "provisional", &provisional));
    record->provisional = provisional;
    const json_t *familiarity = json_object_get(json, "familiarity");
    record->familiarity = json_is_number(familiarity) ? json_number_value(familiarity) : NAN;
    HN_TRY(optional_text(json, "excluded", &record->excluded, error));
    record->probability = NAN;
    return json_is_number(hn_json_member(json, "label"))
               ? unpack(json, "the result", error, "{s:F}", "label", &record->value)
               : unpack(json, "the result", error, "{s:s, s:F}", "label", &record->label,
                        "probability", &record->probability);
}

static hunch_status check_version(const json_t *json, hunch_error *error) {
    const double version = json_number_value(json_object_get(json, HN_RECORD_KEY));
    if (version > HN_RECORD_VERSION) {
        return hn_unsupported(error, "record version %s is newer than Hunch %s reads (version %d)",
                              hn_format_number(version, 0).text, HUNCH_VERSION, HN_RECORD_VERSION);
    }
    return version < 1 ? hn_invalid(error, "not a Hunch record") : HUNCH_OK;
}

hunch_status hn_record_parse(const char *line, size_t length, json_t **json, hunch_record *record,
                             hunch_error *error) {
    HN_TRY(hn_json_parse(line, length, json, error));
    HN_TRY(check_version(*json, error));
    *record = (hunch_record){.json = line};
    int finished = 0;
    HN_TRY(unpack(*json, "damaged", error, "{s:s, s:b, s:F, s:F, s:[], s:[], s:{s:s, s:s}}", "time",
                  &record->time, "finished", &finished, "spent", &record->spent, "budget",
                  &record->budget, "steps", "outputs", "model", "name", &record->model_name,
                  "checksum", &record->model_checksum));
    if (record->budget < 0) {
        return hn_invalid(error, "the budget is below 0");
    }
    record->state = finished ? HUNCH_CASE_FINISHED : HUNCH_CASE_UNFINISHED;
    record->step_count = json_array_size(hn_json_member(*json, "steps"));
    HN_TRY(optional_text(hn_json_member(*json, "model"), "notice", &record->notice, error));
    HN_TRY(optional_text(*json, "version", &record->version, error));
    HN_TRY(optional_text(*json, "by", &record->author, error));
    HN_TRY(optional_text(*json, "case", &record->case_id, error));
    HN_TRY(hn_check_case_id(record->case_id, error));
    if (hn_json_member(*json, "policy")) {
        HN_TRY(unpack(hn_json_member(*json, "policy"), "policy", error, "{s:s}", "checksum",
                      &record->policy_checksum));
    }
    if (hn_json_member(*json, "image")) {
        HN_TRY(parse_image(hn_json_member(*json, "image"), record, error));
    }
    return parse_result(*json, record, error);
}
