// jansson passes a failed allocation on as NULL, up to the last check.
#include "policy/text/describe.h"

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

// For regression the label is the value, as in a table.
static json_t *describe_prediction(const hunch_model *model, hunch_prediction prediction) {
    const char *label = hunch_model_label(model, prediction.label);
    return json_pack("{s:o, s:o}", "label",
                     label ? json_string(label) : hn_json_number(prediction.value), "probability",
                     hn_json_number(prediction.probability));
}

static json_t *describe_result(hunch_session *session) {
    const hunch_threshold cuts = hunch_session_threshold(session);
    const double familiarity = hunch_session_familiarity(session);
    json_t *json = describe_prediction(session->model, hunch_session_prediction(session));
    // clang-format off
    hn_json_merge(&json, json_pack("{s:s?, s:o, s:b, s:o, s:o, s:s?}",
        "decision", hunch_decision_name(hunch_session_decision(session)),
        "cuts", isfinite(cuts.refer_high) ? json_pack("[f, f]", cuts.refer_low, cuts.refer_high)
                                          : json_null(),
        "provisional", hunch_session_is_provisional(session),
        "familiarity", hn_json_number(familiarity),
        "unfamiliar", isnan(familiarity) ? json_null()
                                         : json_boolean(familiarity < HUNCH_UNFAMILIAR),
        "excluded", hunch_model_label(session->model, hunch_session_excluded(session))));
    // clang-format on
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
    const size_t length = hunch_session_shortlist_length(session);
    hunch_prediction *leaders = calloc(length + HN_TOP_LABELS, sizeof *leaders);
    if (!leaders) {
        return NULL;
    }
    json_t *top = json_array();
    json_t *shortlist = length ? json_array() : json_null();
    const size_t count = hunch_session_top(session, leaders, length + HN_TOP_LABELS);
    for (size_t i = 0; i < count; i++) {
        if (i < HN_TOP_LABELS) {
            hn_json_append(&top, describe_prediction(session->model, leaders[i]));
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
                                        [HUNCH_STOP_NOT_WORTH_IT] = "not_worth_it"};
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
    const size_t rival = hunch_session_top(session, top, 2) == 2 ? top[1].label : HUNCH_NOT_FOUND;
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
    hn_json_merge(&json, describe_prediction(session->model, flip.prediction));
    return json_pack("{s:o}", "flip", json);
}

json_t *hn_session_describe(hunch_session *session, unsigned parts) {
    static json_t *(*const describers[])(hunch_session *) = {
        // In the order of hunch_part's bits.
        describe_result,   describe_steps,   describe_ranking, describe_next,
        describe_concepts, describe_reasons, describe_flip};
    json_t *json = json_object();
    for (size_t i = 0; i < HN_COUNT(describers); i++) {
        if (parts >> i & 1) {
            hn_json_merge(&json, describers[i](session));
        }
    }
    return json;
}
