// jansson passes a failed allocation on as NULL, up to the last check.
#include "policy/text/describe.h"

#include "core/model/catalogue.h"
#include "policy/maths/concepts.h"
#include "policy/session/session.h"

const char *const hn_source_names[] = {"asked", "resumed", "set"};

// A list of option ids, or null for "cannot tell".
static json_t *describe_answer(const hunch_question *question, hunch_answer answer) {
    json_t *ids = answer.cannot_tell ? json_null() : json_array();
    for (uint64_t left = answer.options; left; left &= left - 1) {
        hn_json_append(&ids, json_string(question->options[__builtin_ctzll(left)].id));
    }
    return ids;
}

json_t *hn_describe_prediction(const hunch_model *model, hunch_prediction prediction) {
    const char *label = hunch_model_label(model, prediction.label);
    return json_pack("{s:o, s:o}", "label",
                     label ? json_string(label) : hn_json_number(prediction.value), "probability",
                     hn_json_number(prediction.probability));
}

// The label, which a person may have given, with its other names.
static json_t *describe_label(const hunch_session *session) {
    const hunch_model *model = session->model;
    const hn_correction *said = &session->correction;
    const size_t label = hn_session_is_blank(session) ? HUNCH_NOT_FOUND : session->label;
    json_t *json = hn_session_is_blank(session)
                       ? json_pack("{s:n, s:n}", "label", "probability")
                       : hn_describe_prediction(model, hunch_session_prediction(session));
    if (*said->label) {
        json = json_pack("{s:s, s:n, s:o}", "label", said->label, "probability", "predicted", json);
    }
    if (hn_model_is_nothing(model, *said->label ? said->label : hunch_model_label(model, label))) {
        hn_json_merge(&json, json_pack("{s:b}", "absent", true));
    }
    if (model->entries) {
        // clang-format off
        hn_json_merge(&json, json_pack("{s:s?, s:s?, s:s?}",
            "scientific_name", *said->label ? said->scientific_name
                                            : hunch_model_scientific_name(model, label),
            "code", *said->label ? said->code : hunch_model_code(model, label),
            "rarity", hunch_model_label(model, hunch_session_rarity(session))));
        // clang-format on
    }
    return json;
}

static json_t *describe_cuts(hunch_threshold cuts) {
    return isfinite(cuts.refer_high) ? json_pack("[f, f]", cuts.refer_low, cuts.refer_high)
                                     : json_null();
}

static json_t *describe_independent_labels(const hunch_session *session) {
    const hunch_model *model = session->model;
    json_t *present = json_array();
    json_t *labels = json_object();
    for (size_t y = 0; y < model->label_count; y++) {
        if (hunch_session_has_label(session, y)) {
            hn_json_append(&present, json_string(model->labels[y]));
        }
        // clang-format off
        hn_json_merge(&labels, json_pack("{s:{s:f, s:s?, s:o}}", model->labels[y],
            "probability", hn_positive_probability(session, y),
            "decision", hunch_decision_name(hunch_session_label_decision(session, y)),
            "cuts", describe_cuts(hunch_session_label_threshold(session, y))));
        // clang-format on
    }
    return json_pack("{s:o, s:o}", "present", present, "labels", labels);
}

// Nothing, unless the policy judges a finding.
static json_t *describe_findings(const hunch_session *session) {
    const hunch_model *model = session->model;
    json_t *findings = json_object();
    json_t *suspected = json_array();
    for (size_t q = 0; q < model->question_count; q++) {
        const char *id = model->questions[q].id;
        const char *finding = hunch_finding_name(hunch_session_finding(session, q));
        if (finding) {
            hn_json_merge(&findings, json_pack("{s:s}", id, finding));
        }
        if (hunch_session_suspects(session, q)) {
            hn_json_append(&suspected, json_string(id));
        }
    }
    if (findings && json_object_size(findings) == 0) {
        json_decref(suspected);
        return findings;
    }
    const hunch_question *critical = hunch_model_question(model, hunch_session_critical(session));
    return json_pack("{s:o, s:o, s:s?}", "findings", findings, "suspected", suspected, "critical",
                     critical ? critical->id : NULL);
}

static json_t *describe_result(hunch_session *session) {
    const double familiarity = hunch_session_familiarity(session);
    json_t *json = describe_label(session);
    // clang-format off
    hn_json_merge(&json, json_pack("{s:s?, s:o, s:b, s:o, s:o, s:s?}",
        "decision", hunch_decision_name(hunch_session_decision(session)),
        "cuts", describe_cuts(hunch_session_threshold(session)),
        "provisional", hunch_session_is_provisional(session),
        "familiarity", hn_json_number(familiarity),
        "unfamiliar", isnan(familiarity) ? json_null()
                                         : json_boolean(familiarity < HUNCH_UNFAMILIAR),
        "excluded", hunch_model_label(session->model, hunch_session_excluded(session))));
    // clang-format on
    if (session->model->head.multilabel) {
        hn_json_merge(&json, describe_independent_labels(session));
    }
    hn_json_merge(&json, describe_findings(session));
    return json;
}

static json_t *describe_steps(hunch_session *session) {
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
            "answer", describe_answer(question, s->answer),
            "certainty", certainty ? hn_certainty_names[certainty] : NULL,
            "source", hn_source_names[source],
            "cost", s->cost));
        // clang-format on
    }
    return json_pack("{s:f, s:f, s:o}", "spent", hunch_session_spent(session), "budget",
                     session->budget, "steps", steps);
}

static json_t *describe_ranking(hunch_session *session) {
    const size_t length =
        hn_session_is_blank(session) ? 0 : hunch_session_shortlist_length(session);
    hunch_prediction *leaders = calloc(length + HN_TOP_LABELS, sizeof *leaders);
    if (!leaders) {
        return NULL;
    }
    json_t *top = json_array();
    json_t *shortlist = length ? json_array() : json_null();
    const size_t count = hunch_session_top(session, leaders, length + HN_TOP_LABELS);
    for (size_t i = 0; i < count; i++) {
        if (i < HN_TOP_LABELS) {
            hn_json_append(&top, hn_describe_prediction(session->model, leaders[i]));
        }
        if (i < length) {
            hn_json_append(&shortlist, json_string(session->model->labels[leaders[i].label]));
        }
    }
    free(leaders);
    return json_pack("{s:o, s:o}", "top", top, "shortlist", shortlist);
}

static json_t *describe_next(hunch_session *session) {
    static const char *const stops[] = {[HUNCH_STOP_NO_QUESTIONS] = "no_questions",
                                        [HUNCH_STOP_BUDGET] = "budget",
                                        [HUNCH_STOP_CONFIDENT] = "confident",
                                        [HUNCH_STOP_NOT_WORTH_IT] = "not_worth_it",
                                        [HUNCH_STOP_CRITICAL] = "critical"};
    const hunch_model *model = session->model;
    hunch_choice choice;
    if (!hunch_session_next(session, &choice)) {
        return json_pack("{s:n, s:s}", "next", "stop", stops[hunch_session_stop_reason(session)]);
    }
    const hunch_question *question = &model->questions[choice.question];
    json_t *ids = json_array();
    json_t *texts = json_array();
    for (size_t i = 0; i < question->option_count; i++) {
        hn_json_append(&ids, json_string(question->options[i].id));
        hn_json_append(&texts, json_string(question->options[i].text));
    }
    size_t labels[2];
    json_t *separates =
        hunch_session_separates(session, choice.question, labels)
            ? json_pack("[s, s]", model->labels[labels[0]], model->labels[labels[1]])
            : json_null();
    // clang-format off
    return json_pack("{s:{s:s, s:s, s:s, s:o, s:o, s:f, s:o, s:o, s:o, s:o}, s:n}", "next",
        "question", question->id,
        "text", question->text,
        "kind", hn_kind_names[question->kind],
        "options", ids,
        "option_texts", texts,
        "cost", choice.cost,
        "cpu", hn_json_number(choice.cpu),
        "cis", hn_json_number(choice.cis),
        "score", hn_json_number(choice.score),
        "separates", separates,
        "stop");
    // clang-format on
}

static json_t *describe_concepts(hunch_session *session) {
    json_t *concepts = json_object();
    bool whole = true;
    for (size_t c = 0; c < session->model->concept_count; c++) {
        whole &= json_object_set_new(concepts, session->model->concepts[c],
                                     hn_json_number(hunch_session_concept(session, c))) == 0;
    }
    json_t *json = whole ? json_pack("{s:O}", "concepts", concepts) : NULL;
    json_decref(concepts);
    return json;
}

static json_t *describe_reasons(hunch_session *session) {
    hunch_prediction top[2];
    const size_t rival = hn_model_chooses(session->model) && hunch_session_top(session, top, 2) == 2
                             ? top[1].label
                             : HUNCH_NOT_FOUND;
    hunch_reason found[HN_REASONS];
    json_t *reasons = json_array();
    for (size_t i = 0, count = hunch_session_explain(session, found, HN_REASONS); i < count; i++) {
        const size_t c = found[i].concept_index;
        hn_json_append(&reasons,
                       json_pack("{s:s, s:f, s:f}", "concept", session->model->concepts[c], "value",
                                 hunch_session_concept(session, c), "weight", found[i].weight));
    }
    return json_pack("{s:s?, s:o}", "runner_up", hunch_model_label(session->model, rival),
                     "reasons", reasons);
}

static json_t *describe_flip(hunch_session *session) {
    hunch_flip flip;
    if (!hunch_session_find_flip(session, &flip)) {
        return json_pack("{s:n}", "flip");
    }
    const hunch_question *question = &session->model->questions[flip.question];
    json_t *json = json_pack("{s:s, s:o, s:f}", "question", question->id, "answer",
                             describe_answer(question, flip.answer), "chance", flip.chance);
    hn_json_merge(&json, hn_describe_prediction(session->model, flip.prediction));
    return json_pack("{s:o}", "flip", json);
}

json_t *hn_describe_region(hunch_region r) {
    return r.width ? json_pack("[I, I, I, I]", (json_int_t)r.x, (json_int_t)r.y,
                               (json_int_t)r.width, (json_int_t)r.height)
                   : json_null();
}

static json_t *describe_view(const hunch_model *model, const hunch_subject *subject) {
    json_t *json = subject->region.width
                       ? json_pack("{s:o}", "region", hn_describe_region(subject->region))
                       : json_object();
    if (!subject->sightings) {
        return json;
    }
    json_t *visible = json_object();
    json_t *where = json_object();
    for (size_t q = 0; q < model->question_count; q++) {
        const char *id = model->questions[q].id;
        const hunch_sighting s = subject->sightings[q];
        hn_json_merge(&visible, json_pack("{s:f}", id, s.visible));
        hn_json_merge(&where, json_pack("{s:[f, f]}", id, s.x, s.y));
    }
    hn_json_merge(&json, json_pack("{s:o, s:o}", "visible", visible, "where", where));
    return json;
}

static json_t *describe_subject(hunch_session *session) {
    const hunch_model *model = session->model;
    if (session->view_count == 1) {
        return describe_view(model, &session->views[0].subject);
    }
    json_t *views = json_array();
    for (size_t i = 0; i < session->view_count; i++) {
        json_t *view = hn_describe_prediction(model, hn_session_view_prediction(session, i));
        hn_json_merge(&view, describe_view(model, &session->views[i].subject));
        hn_json_append(&views, view);
    }
    return json_pack("{s:o}", "views", views);
}

json_t *hn_session_describe(hunch_session *session, unsigned parts) {
    static json_t *(*const describers[])(hunch_session *) = {
        // In the order of hunch_part's bits.
        describe_result,   describe_steps,   describe_ranking, describe_next,
        describe_concepts, describe_reasons, describe_flip,    describe_subject};
    json_t *json = json_object();
    for (size_t i = 0; i < HN_COUNT(describers); i++) {
        if (parts >> i & 1) {
            hn_json_merge(&json, describers[i](session));
        }
    }
    return json;
}
