// From a line of JSON to a record. Nothing in the line is trusted.
#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "core/model/format.h"
#include "core/origin.h"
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

static hunch_status parse_region(const json_t *object, hunch_region *region, hunch_error *error) {
    size_t r[4] = {0};
    const json_t *list = hn_json_member(object, "region");
    if (list && hn_json_sizes(list, r, 4) != 4) {
        return hn_invalid(error, "the region must be four whole numbers");
    }
    *region = (hunch_region){r[0], r[1], r[2], r[3]};
    return HUNCH_OK;
}

static hunch_status parse_identity(json_t *image, hn_identity *identity, hunch_error *error) {
    const char *checksum = NULL;
    const char *pixels = NULL;
    int flip = 0;
    int force = 0;
    HN_TRY(unpack(image, "image", error, "{s:s, s?b, s?b}", "checksum", &checksum, "flip", &flip,
                  "force", &force));
    HN_TRY(hn_within("image", parse_region(image, &identity->region, error), error));
    HN_TRY(optional_text(image, "pixels", &pixels, error));
    HN_TRY(pixels ? hn_within("pixels", hn_check_checksum(pixels, error), error) : HUNCH_OK);
    HN_TRY(hn_within("image", hn_check_checksum(checksum, error), error));
    snprintf(identity->image.text, sizeof identity->image.text, "%s", checksum);
    snprintf(identity->pixels.text, sizeof identity->pixels.text, "%s", pixels ? pixels : "");
    identity->framing = json_integer_value(json_object_get(image, "framing")) > 1 ? HN_FRAMING : 1;
    const char *file = json_string_value(json_object_get(image, "file"));
    snprintf(identity->file, sizeof identity->file, "%s", file ? file : "");
    identity->flip = flip;
    identity->force = force;
    return HUNCH_OK;
}

hunch_status hn_record_view(const json_t *json, size_t index, hn_recorded_view *view,
                            hunch_error *error) {
    const json_t *views = hn_json_member(json, "views");
    const json_t *seen = views ? json_array_get(views, index) : json;
    json_t *outputs = hn_json_member(json, "outputs");
    json_t *image = index ? json_array_get(hn_json_member(json, "more_images"), index - 1)
                          : hn_json_member(json, "image");
    *view = (hn_recorded_view){.outputs = views ? json_array_get(outputs, index) : outputs,
                               .visible = hn_json_member(seen, "visible"),
                               .where = hn_json_member(seen, "where")};
    HN_TRY(image && !json_is_null(image) ? parse_identity(image, &view->identity, error)
                                         : HUNCH_OK);
    return parse_region(seen, &view->box, error);
}

static hunch_status parse_views(const json_t *json, hunch_record *record, hunch_error *error) {
    const json_t *views = hn_json_member(json, "views");
    const json_t *image = hn_json_member(json, "image");
    record->view_count = views ? json_array_size(views) : 1;
    if (views && (!json_is_array(views) || record->view_count > HUNCH_MAX_VIEWS)) {
        return hn_invalid(error, "views: expected a list of up to %d", HUNCH_MAX_VIEWS);
    }
    hn_recorded_view view;
    for (size_t i = 1; i < record->view_count; i++) {
        HN_TRY(hn_record_view(json, i, &view, error));
    }
    HN_TRY(hn_record_view(json, 0, &view, error));
    record->image_checksum = json_string_value(hn_json_member(image, "checksum"));
    record->image_fingerprint = json_string_value(hn_json_member(image, "pixels"));
    record->file = json_string_value(hn_json_member(image, "file"));
    record->region = view.identity.region;
    record->flip = view.identity.flip;
    record->force = view.identity.force;
    return HUNCH_OK;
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
    HN_TRY(optional_text(json, "scientific_name", &record->scientific_name, error));
    HN_TRY(optional_text(json, "code", &record->code, error));
    HN_TRY(optional_text(json, "rarity", &record->rarity, error));
    record->absent = json_is_true(json_object_get(json, "absent"));
    record->probability = NAN;
    const json_t *predicted = hn_json_member(json, "predicted");
    if (predicted) {
        record->corrected = true;
        HN_TRY(optional_text(predicted, "label", &record->predicted, error));
        HN_TRY(unpack(json, "the result", error, "{s:s}", "label", &record->label));
        return hn_name_check(record->label, "the label", error);
    }
    if (json_is_null(json_object_get(json, "label")) && record->view_count == 0) {
        record->value = NAN; // Nothing was described.
        return HUNCH_OK;
    }
    return json_is_number(hn_json_member(json, "label"))
               ? unpack(json, "the result", error, "{s:F}", "label", &record->value)
               : unpack(json, "the result", error, "{s:s, s:F}", "label", &record->label,
                        "probability", &record->probability);
}

static hunch_status parse_origin(const json_t *json, hunch_record *record, hunch_error *error) {
    hunch_origin *origin = &record->origin;
    json_t *place = hn_json_member(json, "place");
    json_t *visit = hn_json_member(json, "visit");
    const char *taken = "";
    HN_TRY(optional_text(json, "taken", &taken, error));
    snprintf(origin->time, sizeof origin->time, "%s", taken);
    origin->placed = place != NULL;
    if (place) {
        HN_TRY(unpack(place, "place", error, "[F, F!]", &origin->latitude, &origin->longitude));
    }
    if (visit) {
        json_int_t frames = 0;
        HN_TRY(unpack(visit, "visit", error, "{s:I, s:F, s:s}", "frames", &frames, "seconds",
                      &record->visit_seconds, "picture", &record->visit_picture));
        if (strlen(record->visit_picture) >= sizeof((hn_visit){0}).picture ||
            fnmatch("+([0-9a-f])?(.+([a-z]))", record->visit_picture, FNM_EXTMATCH) != 0) {
            return hn_invalid(error, "visit: its picture's name is not one that Hunch gives");
        }
        record->visit_frames = frames > 0 ? (size_t)frames : 1;
    }
    return hn_origin_check(origin, error);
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
    record->model_root = record->model_checksum;
    HN_TRY(optional_text(hn_json_member(*json, "model"), "root", &record->model_root, error));
    HN_TRY(optional_text(*json, "key", &record->key, error));
    HN_TRY(record->key ? hn_within("key", hn_check_checksum(record->key, error), error) : HUNCH_OK);
    HN_TRY(optional_text(*json, "version", &record->version, error));
    HN_TRY(optional_text(*json, "by", &record->author, error));
    HN_TRY(optional_text(*json, "case", &record->case_id, error));
    HN_TRY(hn_check_case_id(record->case_id, error));
    if (hn_json_member(*json, "policy")) {
        HN_TRY(unpack(hn_json_member(*json, "policy"), "policy", error, "{s:s}", "checksum",
                      &record->policy_checksum));
    }
    HN_TRY(parse_views(*json, record, error));
    HN_TRY(parse_origin(*json, record, error));
    return parse_result(*json, record, error);
}
