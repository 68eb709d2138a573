// `ask --json`: one JSON object a line in each direction.
#include <string.h>

#include "policy/text/answer.h"
#include "tools/common/output.h"
#include "tools/hunch/case/ask.h"
#include "tools/hunch/case/prediction.h"

static void add_state(json_t **event, const cli_conversation *talk) {
    cli_json_add_leaders(event, &talk->inputs);
    hn_json_merge(event, hn_session_describe(talk->inputs.session, HUNCH_PART_SUBJECT));
    cli_json_set(event, "spent", json_real(hunch_session_spent(talk->inputs.session)));
    cli_json_set(event, "budget_left", json_real(hunch_session_budget_left(talk->inputs.session)));
}

// One member of the case's description.
static json_t *described(const cli_conversation *talk, hunch_part part, const char *key) {
    json_t *all = hn_session_describe(talk->inputs.session, part);
    json_t *member = json_incref(json_object_get(all, key));
    json_decref(all);
    return member;
}

static hunch_status ask(const cli_conversation *talk, const hunch_choice *choice,
                        hunch_error *error) {
    (void)choice;
    json_t *event = json_pack("{ss}", "event", "question");
    hn_json_merge(&event, described(talk, HUNCH_PART_NEXT, "next"));
    cli_json_set(&event, "weighs_certainty",
                 json_boolean(hunch_policy_weighs_certainty(talk->inputs.policy)));
    add_state(&event, talk);
    return cli_json_print(event, error);
}

static hunch_status parse_object(const hunch_question *question, json_t *object, cli_reply *reply,
                                 hunch_error *error) {
    static const char *const keys[] = {[CLI_ANSWER] = "answer",
                                       [CLI_UNDO] = "undo",
                                       [CLI_STOP] = "stop",
                                       [CLI_CORRECT] = "actually"};
    const json_t *meant = json_object_get(object, "question");
    if (meant && !(json_is_string(meant) && strcmp(json_string_value(meant), question->id) == 0)) {
        return hn_invalid(error, "the question being asked is \"%s\"", question->id);
    }
    json_object_del(object, "question");
    const bool stated = json_object_get(object, "certainty");
    if (json_object_size(object) != 1U + stated) {
        return hn_invalid(
            error,
            "expected an object with one of \"answer\", \"undo\", \"stop\" and \"actually\"");
    }
    void *member = json_object_iter(object);
    if (strcmp(json_object_iter_key(member), "certainty") == 0) {
        member = json_object_iter_next(object, member);
    }
    const char *key = json_object_iter_key(member);
    const size_t action = hn_names_find(HN_NAMES(keys, HN_COUNT(keys)), key, "key", error);
    if (action == HUNCH_NOT_FOUND) {
        return HUNCH_ERROR_INVALID;
    }
    reply->action = (cli_action)action;
    json_t *value = json_object_iter_value(member);
    if (action == CLI_ANSWER) {
        json_object_set(object, "answer", value); // In whatever case its key was typed.
        return hn_answer_from_json(question, object, &reply->answer, error);
    }
    if (action == CLI_CORRECT) {
        reply->label = json_string_value(value);
        return reply->label ? HUNCH_OK : hn_invalid(error, "%s: expected a label", key);
    }
    return json_is_true(value) ? HUNCH_OK : hn_invalid(error, "%s: expected true", key);
}

static hunch_status parse(const hunch_question *question, char *line, cli_reply *reply,
                          hunch_error *error) {
    json_error_t problem;
    json_t *object = json_loads(line, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &problem);
    if (!object) {
        return hn_invalid(error, "not JSON: %s", problem.text);
    }
    const hunch_status status = parse_object(question, object, reply, error);
    if (status == HUNCH_OK && reply->action == CLI_CORRECT) {
        reply->label = memcpy(line, reply->label, strlen(reply->label) + 1); // It came from there.
    }
    json_decref(object);
    return status;
}

// The question is sent again, so a program need only reply to each question that it reads.
static hunch_status refuse(const cli_conversation *talk, const hunch_choice *choice,
                           const char *message, hunch_error *error) {
    HN_TRY(
        cli_json_print(json_pack("{ss sI so}", "event", "error", "line",
                                 (json_int_t)talk->line_number, "message", hn_json_text(message)),
                       error));
    return ask(talk, choice, error);
}

static hunch_status conclude(const cli_conversation *talk, hunch_error *error) {
    json_t *answers = described(talk, HUNCH_PART_STEPS, "steps");
    for (size_t i = 0; i < json_array_size(answers); i++) {
        cli_json_omit_null(json_array_get(answers, i), "certainty");
    }
    json_t *stop = described(talk, HUNCH_PART_NEXT, "stop");
    json_t *event = json_pack("{ss so}", "event", "result", "stop",
                              json_is_null(stop) ? json_string("stopped") : stop);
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
