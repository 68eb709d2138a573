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
    return json_pack("{ss ss ss? ss? so so sb sf ss? sb sb sb sb sb sb sI}",
        "name", hunch_model_name(model),
        "checksum", hunch_model_checksum(model),
        "notice", hunch_model_notice(model),
        "finds", hunch_model_finds(model),
        "questions", questions,
        "concepts", concepts,
        "weighs_certainty", hunch_policy_weighs_certainty(app->policy),
        "coverage", hunch_policy_coverage(app->policy),
        "positive", hunch_model_label(model, 1),
        "describes", hunch_model_task(model) == HUNCH_TASK_CLASSES && hunch_model_label_count(model) > 2,
        "species", hunch_model_scientific_name(model, 0) != NULL,
        "maps", hunch_model_has_maps(model),
        "archives", app->options.dicom != NULL,
        "captures", app->options.capture != NULL,
        "watches", app->folder != NULL,
        "max_image_bytes", (json_int_t)UI_MAX_IMAGE_BYTES);
    // clang-format on
}

// The page keeps the concepts in the model's order, which an object's keys lose in JavaScript.
json_t *ui_describe_session(const hunch_model *model, hunch_session *session, unsigned parts) {
    char *text = NULL;
    parts |= HUNCH_PART_RANKING | HUNCH_PART_REASONS | HUNCH_PART_SUBJECT;
    hunch_session_describe(session, parts, &text, NULL);
    json_t *json = text ? json_loads(text, 0, NULL) : NULL;
    hunch_text_free(text);
    json_t *concepts = json_array();
    for (size_t c = 0; c < hunch_model_concept_count(model); c++) {
        concepts = with(concepts, hn_json_number(hunch_session_concept(session, c)));
    }
    json_t *seen = json_object();
    for (size_t q = 0; q < hunch_model_question_count(model); q++) {
        const char *word = hunch_finding_name(hunch_session_finding_as_seen(session, q));
        seen = merged(seen, json_pack("{ss*}", hunch_model_question(model, q)->id, word));
    }
    json_object_del(json, "outputs");
    return merged(json, json_pack("{so so}", "concepts", concepts, "seen", seen));
}

static json_t *describe_region(hunch_region r) {
    return r.width ? json_pack("[iiii]", (int)r.x, (int)r.y, (int)r.width, (int)r.height) : NULL;
}

static json_t *describe_subjects(const hunch_model *model, const ui_state *now) {
    json_t *list = json_array();
    for (const ui_subject *s = now->subjects; s < now->subjects + now->subject_count; s++) {
        list = with(list, json_pack("{so ss? so}", "region", describe_region(s->region), "label",
                                    hunch_model_label(model, s->prediction.label), "probability",
                                    hn_json_number(s->prediction.probability)));
    }
    return list;
}

static json_t *describe_added(const ui_further *f) {
    return f ? json_pack("{so sI si si}", "name", hn_json_text(f->name), "place",
                         (json_int_t)f->place, "width", (int)f->picture.full_width, "height",
                         (int)f->picture.full_height)
             : json_null();
}

static json_t *describe_further(const ui_case *c) {
    json_t *further = json_array();
    json_t *unread = json_array();
    for (size_t view = 1; view < hunch_session_view_count(c->now.session); view++) {
        further = with(further, describe_added(ui_case_further(c, view)));
    }
    for (size_t i = 0; i < c->unread_count; i++) {
        unread = with(unread, describe_added(&c->unread[i]));
    }
    return json_pack("{so so}", "further", further, "unread", unread);
}

static json_t *describe_image(const ui_case *c) {
    if (!c->file.size) {
        return json_null();
    }
    // clang-format off
    return json_pack("{so ss si si so? sb sb}",
        "name", hn_json_text(c->name),
        "checksum", c->identity.checksum,
        "width", (int)c->picture.full_width,
        "height", (int)c->picture.full_height,
        "region", describe_region(c->now.image.region),
        "flip", c->now.image.flip,
        "force", c->now.image.force);
    // clang-format on
}

json_t *ui_describe_case(const ui_app *app, ui_case *c) {
    const ui_state *now = &c->now;
    json_t *own = json_pack("{ss sO? sb sI so so}", "id", c->id.text, "study", c->attributes,
                            "queued", c->queued, "revision", now->revision, "image",
                            describe_image(c), "subjects", describe_subjects(app->model, now));
    if (now->mismatch.status != HUNCH_OK) {
        return merged(own, json_pack("{so sb}", "mismatch", hn_json_text(now->mismatch.message),
                                     "empty", now->mismatch.status == HUNCH_ERROR_NO_SUBJECT));
    }
    char time[32];
    strftime(time, sizeof time, "%FT%TZ", gmtime_r(&now->saved, &(struct tm){0}));
    own = merged(merged(own, describe_further(c)),
                 json_pack("{sb so ss? sb sI}", "archived", now->archived, "unarchived",
                           hn_json_text(now->unarchived.message), "time", now->saved ? time : NULL,
                           "finished", now->saved != 0, "given", (json_int_t)now->given));
    return merged(
        ui_describe_session(app->model, now->session, HUNCH_PART_RECORD | HUNCH_PART_NEXT), own);
}
