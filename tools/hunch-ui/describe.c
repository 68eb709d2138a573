#include "tools/hunch-ui/describe.h"

enum {
    TOP_LABELS = 12,
    REASONS = 4,
};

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
    const hunch_threshold threshold = hunch_policy_threshold(app->policy);
    // clang-format off
    return json_pack("{ss ss ss? so sb sf s{ss? ss? so so so} sb sb sI}",
        "name", hunch_model_name(model),
        "checksum", hunch_model_checksum(model),
        "notice", hunch_model_notice(model),
        "questions", questions,
        "weighs_certainty", hunch_policy_weighs_certainty(app->policy),
        "coverage", hunch_policy_coverage(app->policy),
        "threshold",
            "negative", hunch_model_label(model, 0),
            "positive", hunch_model_label(model, 1),
            "value", ui_json_number(threshold.value),
            "refer_low", ui_json_number(threshold.refer_low),
            "refer_high", ui_json_number(threshold.refer_high),
        "captures", app->options.capture != NULL,
        "watches", app->folder != NULL,
        "max_image_bytes", (json_int_t)UI_MAX_IMAGE_BYTES);
    // clang-format on
}

static json_t *describe_prediction(const hunch_model *model, hunch_prediction prediction) {
    const char *label = hunch_model_label(model, prediction.label);
    return json_pack("{so so}", "label",
                     label ? json_string(label) : ui_json_number(prediction.value), "probability",
                     ui_json_number(prediction.probability));
}

static json_t *describe_answer(const hunch_model *model, size_t index, hunch_answer answer) {
    const hunch_question *question = hunch_model_question(model, index);
    json_t *ids = answer.cannot_tell ? json_null() : json_array();
    for (size_t i = 0; !answer.cannot_tell && i < question->option_count; i++) {
        ids = answer.options >> i & 1 ? with(ids, json_string(question->options[i].id)) : ids;
    }
    return json_pack("{ss so ss?}", "question", question->id, "answer", ids, "certainty",
                     ui_certainty_names[answer.certainty]);
}

static json_t *describe_steps(const hunch_model *model, const hunch_session *session) {
    json_t *steps = json_array();
    const hunch_step *step = NULL;
    for (size_t i = 0; (step = hunch_session_step(session, i)); i++) {
        json_t *more = json_pack("{ss sf}", "source", step->intervention ? "set" : "asked", "cost",
                                 step->cost);
        steps = with(steps, merged(describe_answer(model, step->question, step->answer), more));
    }
    return steps;
}

json_t *ui_describe_findings(const hunch_model *model, hunch_session *session) {
    hunch_prediction leaders[TOP_LABELS];
    json_t *top = json_array();
    for (size_t i = 0, count = hunch_session_top(session, leaders, TOP_LABELS); i < count; i++) {
        top = with(top, describe_prediction(model, leaders[i]));
    }
    json_t *concepts = json_array();
    for (size_t c = 0; c < hunch_model_concept_count(model); c++) {
        concepts = with(concepts, ui_json_number(hunch_session_concept(session, c)));
    }
    hunch_reason found[REASONS];
    json_t *reasons = json_array();
    for (size_t i = 0, count = hunch_session_explain(session, found, REASONS); i < count; i++) {
        reasons = with(reasons, json_integer((json_int_t)found[i].concept_index));
    }
    return json_pack("{so so so sI sb}", "top", top, "concepts", concepts, "reasons", reasons,
                     "shortlist", (json_int_t)hunch_session_shortlist_length(session), "unfamiliar",
                     hunch_session_familiarity(session) < HUNCH_UNFAMILIAR);
}

// The question to ask and why, or else why there is none.
static json_t *describe_next(const hunch_model *model, hunch_session *session) {
    static const char *const stops[] = {[HUNCH_STOP_NO_QUESTIONS] = "no_questions",
                                        [HUNCH_STOP_BUDGET] = "budget",
                                        [HUNCH_STOP_CONFIDENT] = "confident",
                                        [HUNCH_STOP_NOT_WORTH_IT] = "not_worth_it"};
    hunch_choice choice;
    if (!hunch_session_next(session, &choice)) {
        return json_pack("{sn ss}", "next", "stop", stops[hunch_session_stop_reason(session)]);
    }
    size_t labels[2];
    json_t *separates = hunch_session_separates(session, choice.question, labels)
                            ? json_pack("[ss]", hunch_model_label(model, labels[0]),
                                        hunch_model_label(model, labels[1]))
                            : json_null();
    return json_pack("{s{ss sf so so} sn}", "next", "question",
                     hunch_model_question(model, choice.question)->id, "cost", choice.cost, "cpu",
                     ui_json_number(choice.cpu), "separates", separates, "stop");
}

static json_t *describe_image(const ui_case *c) {
    const hunch_region r = c->image.region;
    json_t *region =
        r.width ? json_pack("[iiii]", (int)r.x, (int)r.y, (int)r.width, (int)r.height) : NULL;
    // clang-format off
    return json_pack("{so ss si si so? sb sb}",
        "name", ui_json_text(c->name),
        "checksum", c->checksum,
        "width", (int)c->picture.full_width,
        "height", (int)c->picture.full_height,
        "region", region,
        "flip", c->image.flip,
        "force", c->image.force);
    // clang-format on
}

static json_t *describe_progress(const hunch_model *model, const ui_case *c) {
    hunch_session *session = c->session;
    char time[32];
    strftime(time, sizeof time, "%FT%TZ", gmtime_r(&c->saved, &(struct tm){0}));
    // clang-format off
    return json_pack("{ss? ss? sb ss? sb sf sf so}",
        "case", *c->case_id ? c->case_id : NULL,
        "time", c->saved ? time : NULL,
        "finished", c->saved != 0,
        "decision", hunch_decision_name(hunch_session_decision(session)),
        "provisional", hunch_session_is_provisional(session),
        "spent", hunch_session_spent(session),
        "budget", hunch_session_spent(session) + hunch_session_budget_left(session),
        "steps", describe_steps(model, session));
    // clang-format on
}

json_t *ui_describe_case(const ui_app *app, ui_case *c) {
    const hunch_model *model = app->model;
    json_t *json = json_pack("{ss sI so}", "id", c->id.text, "revision", c->revision, "image",
                             describe_image(c));
    if (c->mismatch.status != HUNCH_OK) {
        return merged(json, json_pack("{so}", "mismatch", ui_json_text(c->mismatch.message)));
    }
    json = merged(json, describe_prediction(model, hunch_session_prediction(c->session)));
    json = merged(json, describe_progress(model, c));
    json = merged(json, ui_describe_findings(model, c->session));
    return merged(json, describe_next(model, c->session));
}
