#include "tools/hunch-ui/describe.h"

// Appends `value`, and takes it over. A failure leaves NULL, which json_pack passes on.
static json_t *with(json_t *list, json_t *value) {
    return json_array_append_new(list, value) == 0 ? list : (json_decref(list), NULL);
}

// Likewise for the members of `more`.
static json_t *merged(json_t *object, json_t *more) {
    return json_object_update_new(object, more) == 0 ? object : (json_decref(object), NULL);
}

static json_t *describe_question(const hunch_question *question) {
    static const char *const kinds[] = {[HUNCH_KIND_YES_NO] = "yes_no",
                                        [HUNCH_KIND_ANY] = "any",
                                        [HUNCH_KIND_ONE] = "one",
                                        [HUNCH_KIND_GRADE] = "grade"};
    json_t *options = json_array();
    for (size_t i = 0; i < question->option_count; i++) {
        const hunch_option *option = &question->options[i];
        options = with(options, json_pack("{ss ss}", "id", option->id, "text", option->text));
    }
    return json_pack("{ss ss ss so sI}", "id", question->id, "text", question->text, "kind",
                     kinds[question->kind], "options", options, "first_concept",
                     (json_int_t)question->first_concept);
}

json_t *ui_describe_model(const ui_app *app) {
    const hunch_model *model = app->model;
    json_t *questions = json_array();
    for (size_t q = 0; q < hunch_model_question_count(model); q++) {
        questions = with(questions, describe_question(hunch_model_question(model, q)));
    }
    json_t *concepts = json_array();
    for (size_t c = 0; c < hunch_model_concept_count(model); c++) {
        concepts = with(concepts, json_string(hunch_model_concept(model, c)));
    }
    // clang-format off
    return json_pack("{ss ss ss? so so sb sf ss? sb sb sI}",
        "name", hunch_model_name(model),
        "checksum", hunch_model_checksum(model),
        "notice", hunch_model_notice(model),
        "questions", questions,
        "concepts", concepts,
        "weighs_certainty", hunch_policy_weighs_certainty(app->policy),
        "coverage", hunch_policy_coverage(app->policy),
        "positive", hunch_model_label(model, 1),
        "captures", app->options.capture != NULL,
        "watches", app->folder != NULL,
        "max_image_bytes", (json_int_t)UI_MAX_IMAGE_BYTES);
    // clang-format on
}

// The page keeps the concepts in the model's order, which an object's keys lose in JavaScript.
json_t *ui_describe_session(const hunch_model *model, hunch_session *session, unsigned parts) {
    char *text = NULL;
    parts |= HUNCH_PART_RANKING | HUNCH_PART_REASONS;
    hunch_session_describe(session, parts, &text, NULL);
    json_t *json = text ? json_loads(text, 0, NULL) : NULL;
    hunch_text_free(text);
    json_t *concepts = json_array();
    for (size_t c = 0; c < hunch_model_concept_count(model); c++) {
        concepts = with(concepts, hn_json_number(hunch_session_concept(session, c)));
    }
    json_object_del(json, "outputs");
    return merged(json, json_pack("{so}", "concepts", concepts));
}

static json_t *describe_image(const ui_case *c) {
    const hunch_region r = c->now.image.region;
    json_t *region =
        r.width ? json_pack("[iiii]", (int)r.x, (int)r.y, (int)r.width, (int)r.height) : NULL;
    // clang-format off
    return json_pack("{so ss si si so? sb sb}",
        "name", hn_json_text(c->name),
        "checksum", c->identity.checksum,
        "width", (int)c->picture.full_width,
        "height", (int)c->picture.full_height,
        "region", region,
        "flip", c->now.image.flip,
        "force", c->now.image.force);
    // clang-format on
}

json_t *ui_describe_case(const ui_app *app, ui_case *c) {
    const ui_state *now = &c->now;
    json_t *own = json_pack("{ss sI so}", "id", c->id.text, "revision", now->revision, "image",
                            describe_image(c));
    if (now->mismatch.status != HUNCH_OK) {
        return merged(own, json_pack("{so}", "mismatch", hn_json_text(now->mismatch.message)));
    }
    char time[32];
    strftime(time, sizeof time, "%FT%TZ", gmtime_r(&now->saved, &(struct tm){0}));
    own = merged(own, json_pack("{ss? sb sI}", "time", now->saved ? time : NULL, "finished",
                                now->saved != 0, "given", (json_int_t)now->given));
    return merged(
        ui_describe_session(app->model, now->session, HUNCH_PART_RECORD | HUNCH_PART_NEXT), own);
}
