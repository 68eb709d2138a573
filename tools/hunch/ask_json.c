// `ask --json`: one JSON object a line in each direction.
#include <string.h>

#include "policy/concepts.h"
#include "tools/hunch/answers.h"
#include "tools/hunch/ask.h"
#include "tools/hunch/output.h"
#include "tools/hunch/prediction.h"

static void add_state(json_t **event, const cli_conversation *talk) {
    cli_json_add_leaders(event, &talk->inputs);
    cli_json_set(event, "spent", json_real(hunch_session_spent(talk->inputs.session)));
    cli_json_set(event, "budget_left", json_real(hunch_session_budget_left(talk->inputs.session)));
}

static json_t *separated_labels(const cli_inputs *inputs, size_t question) {
    size_t labels[2];
    if (!hunch_session_separates(inputs->session, question, labels)) {
        return json_null();
    }
    return json_pack("[ss]", hunch_model_label(inputs->model, labels[0]),
                     hunch_model_label(inputs->model, labels[1]));
}

static hunch_status ask(const cli_conversation *talk, const hunch_choice *choice,
                        hunch_error *error) {
    const hunch_question *question = hunch_model_question(talk->inputs.model, choice->question);
    json_t *ids = json_array();
    json_t *texts = json_array();
    for (size_t i = 0; i < question->option_count; i++) {
        cli_json_append(&ids, json_string(question->options[i].id));
        cli_json_append(&texts, json_string(question->options[i].text));
    }
    json_t *event =
        json_pack("{ss ss ss ss so so sf sf sf sf}", "event", "question", "question", question->id,
                  "text", question->text, "kind", hn_kind_names[question->kind], "options", ids,
                  "option_texts", texts, "cost", choice->cost, "cpu", choice->cpu, "cis",
                  choice->cis, "score", choice->score);
    cli_json_set(&event, "separates", separated_labels(&talk->inputs, choice->question));
    cli_json_set(&event, "weighs_certainty",
                 json_boolean(hunch_policy_weighs_certainty(talk->inputs.policy)));
    add_state(&event, talk);
    return cli_json_print(event, error);
}

static hunch_status add_option(const hunch_question *question, const json_t *item,
                               hunch_answer *answer, hunch_error *error) {
    size_t option = HUNCH_NOT_FOUND;
    if (json_is_string(item)) {
        option = cli_find_option(question, json_string_value(item), error);
    } else if (json_is_number(item)) { // A level or a numeric id, never a place in the list.
        option =
            cli_find_option(question, hn_format_number(json_number_value(item), 0).text, error);
    } else if (json_is_boolean(item) && question->kind == HUNCH_KIND_YES_NO) {
        option = json_is_true(item);
    } else {
        return hn_invalid(error, "expected a list of option ids, or null");
    }
    if (option == HUNCH_NOT_FOUND) {
        return HUNCH_ERROR_INVALID;
    }
    answer->options |= UINT64_C(1) << option;
    return HUNCH_OK;
}

static hunch_status parse_answer(const hunch_question *question, const json_t *value,
                                 hunch_answer *answer, hunch_error *error) {
    *answer = (hunch_answer){.cannot_tell = json_is_null(value)};
    if (!json_is_array(value) && !answer->cannot_tell) {
        HN_TRY(add_option(question, value, answer, error));
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        HN_TRY(add_option(question, json_array_get(value, i), answer, error));
    }
    if (question->kind == HUNCH_KIND_YES_NO && !answer->cannot_tell && !answer->options) {
        answer->options = 1; // Its one concept is not true: no.
    }
    return hn_check_answer(question, *answer, error);
}

static hunch_status parse_certainty(const json_t *value, hunch_certainty *certainty,
                                    hunch_error *error) {
    *certainty = HUNCH_CERTAINTY_UNSTATED;
    for (size_t i = 0; json_is_string(value) && i < HN_CERTAINTY_COUNT; i++) {
        if (hn_text_matches(json_string_value(value), hn_certainty_names[i])) {
            *certainty = (hunch_certainty)i;
            return HUNCH_OK;
        }
    }
    return !value || json_is_null(value)
               ? HUNCH_OK
               : hn_invalid(error, "certainty: expected guessing, probably or definitely");
}

static hunch_status parse_object(const hunch_question *question, json_t *object, cli_reply *reply,
                                 hunch_error *error) {
    static const char *const keys[] = {
        [CLI_ANSWER] = "answer", [CLI_UNDO] = "undo", [CLI_STOP] = "stop"};
    const json_t *meant = json_object_get(object, "question");
    if (meant && !(json_is_string(meant) && strcmp(json_string_value(meant), question->id) == 0)) {
        return hn_invalid(error, "the question being asked is \"%s\"", question->id);
    }
    hunch_certainty certainty;
    HN_TRY(parse_certainty(json_object_get(object, "certainty"), &certainty, error));
    json_object_del(object, "question");
    json_object_del(object, "certainty");
    if (json_object_size(object) != 1) {
        return hn_invalid(error,
                          "expected an object with one of \"answer\", \"undo\" and \"stop\"");
    }
    const char *key = json_object_iter_key(json_object_iter(object));
    const size_t action = hn_names_find(HN_NAMES(keys, HN_COUNT(keys)), key, "key", error);
    if (action == HUNCH_NOT_FOUND) {
        return HUNCH_ERROR_INVALID;
    }
    reply->action = (cli_action)action;
    const json_t *value = json_object_get(object, key);
    if (action == CLI_ANSWER) {
        HN_TRY(hn_within("answer", parse_answer(question, value, &reply->answer, error), error));
        reply->answer.certainty = certainty;
        return HUNCH_OK;
    }
    return json_is_true(value) ? HUNCH_OK : hn_invalid(error, "%s: expected true", key);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the other dialect overwrites its line.
static hunch_status parse(const hunch_question *question, char *line, cli_reply *reply,
                          hunch_error *error) {
    json_error_t problem;
    json_t *object = json_loads(line, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &problem);
    if (!object) {
        return hn_invalid(error, "not JSON: %s", problem.text);
    }
    const hunch_status status = parse_object(question, object, reply, error);
    json_decref(object);
    return status;
}

// The question is sent again, so a program need only reply to each question that it reads.
static hunch_status refuse(const cli_conversation *talk, const hunch_choice *choice,
                           const char *message, hunch_error *error) {
    HN_TRY(
        cli_json_print(json_pack("{ss sI so}", "event", "error", "line",
                                 (json_int_t)talk->line_number, "message", cli_json_text(message)),
                       error));
    return ask(talk, choice, error);
}

static hunch_status conclude(const cli_conversation *talk, hunch_error *error) {
    static const char *const stops[] = {
        [HUNCH_STOP_NONE] = "stopped",
        [HUNCH_STOP_NO_QUESTIONS] = "no_questions",
        [HUNCH_STOP_BUDGET] = "budget",
        [HUNCH_STOP_CONFIDENT] = "confident",
        [HUNCH_STOP_NOT_WORTH_IT] = "not_worth_it",
    };
    json_t *answers = json_array();
    for (size_t i = 0; i < hunch_session_step_count(talk->inputs.session); i++) {
        const hunch_step *step = hunch_session_step(talk->inputs.session, i);
        const hunch_question *question = hunch_model_question(talk->inputs.model, step->question);
        const hunch_certainty certainty = step->answer.certainty;
        cli_json_append(&answers, json_pack("{ss so ss* sf}", "question", question->id, "answer",
                                            cli_json_answer(question, step->answer), "certainty",
                                            certainty ? hn_certainty_names[certainty] : NULL,
                                            "cost", step->cost));
    }
    json_t *event = json_pack("{ss ss}", "event", "result", "stop",
                              stops[hunch_session_stop_reason(talk->inputs.session)]);
    add_state(&event, talk);
    cli_json_set(&event, "answers", answers);
    if (talk->receipt.path) {
        cli_json_set(&event, "saved", json_boolean(talk->receipt.saved));
        cli_json_set(&event, "finished", json_boolean(talk->receipt.state == HUNCH_CASE_FINISHED));
    }
    return cli_json_print(event, error);
}

const cli_dialect cli_json_dialect = {
    .ask = ask,
    .parse = parse,
    .refuse = refuse,
    .conclude = conclude,
};
