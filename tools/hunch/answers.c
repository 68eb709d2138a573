#include "tools/hunch/answers.h"

#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "core/typed.h"
#include "policy/concepts.h"
#include "policy/record/record.h"
#include "tools/hunch/output.h"

static size_t find_synonym(const hunch_question *question, const char *word) {
    static const char *const no_yes[] = {"n", "y", "false", "true", "0", "1"};
    for (size_t i = 0; question->kind == HUNCH_KIND_YES_NO && i < HN_COUNT(no_yes); i++) {
        if (hn_text_matches(word, no_yes[i])) {
            return i % 2;
        }
    }
    double level = 0;
    if (question->kind == HUNCH_KIND_GRADE && hn_parse_number(word, &level)) {
        for (size_t i = 0; i < question->option_count; i++) {
            if (question->options[i].level == level) {
                return i;
            }
        }
    }
    return hn_names_find(HN_FIELD_NAMES(question->options, question->option_count, text), word,
                         "option", NULL);
}

size_t cli_find_option(const hunch_question *question, const char *word, hunch_error *error) {
    const size_t option = hunch_question_find_option(question, word, error);
    return option != HUNCH_NOT_FOUND ? option : find_synonym(question, word);
}

static hunch_status add_option(size_t option, hunch_answer *answer) {
    if (option == HUNCH_NOT_FOUND) {
        return HUNCH_ERROR_INVALID;
    }
    answer->options |= UINT64_C(1) << option;
    return HUNCH_OK;
}

// Options may have spaces and their texts commas, so each piece is tried whole before it is split.
static hunch_status parse_options(const hunch_question *question, char *text,
                                  cli_option_finder *find, hunch_answer *answer,
                                  hunch_error *error) {
    if (add_option(find(question, text, NULL), answer) == HUNCH_OK) {
        return HUNCH_OK;
    }
    if (hn_text_matches(text, "none")) {
        return HUNCH_OK;
    }
    while (text) {
        char *piece = hn_text_trim(strsep(&text, ","));
        if (add_option(find(question, piece, NULL), answer) == HUNCH_OK) {
            continue;
        }
        char *rest = NULL;
        for (char *word = strtok_r(piece, " \t", &rest); word;
             word = strtok_r(NULL, " \t", &rest)) {
            HN_TRY(add_option(find(question, word, error), answer));
        }
    }
    return answer->options ? HUNCH_OK : hn_invalid(error, "the answer is empty");
}

hunch_status cli_parse_answer(const hunch_question *question, char *text, cli_option_finder *find,
                              hunch_answer *answer, hunch_error *error) {
    *answer = (hunch_answer){0};
    HN_TRY(parse_options(question, hn_text_trim(text), find, answer, error));
    return hn_check_answer(question, *answer, error);
}

static hunch_status parse_setting(const hunch_model *model, char *text, cli_settings *settings,
                                  hunch_error *error) {
    const char *id = hn_text_trim(strsep(&text, "="));
    if (!text) {
        return hn_invalid(error, "expected QUESTION=ANSWER");
    }
    hunch_step step = {.question = hunch_model_find_question(model, id, error)};
    if (step.question == HUNCH_NOT_FOUND) {
        return HUNCH_ERROR_INVALID;
    }
    const hunch_question *question = hunch_model_question(model, step.question);
    for (size_t i = 0; i < settings->count; i++) {
        if (settings->steps[i].question == step.question) {
            return hn_invalid(error, "\"%s\" is set twice", question->id);
        }
    }
    HN_TRY(cli_parse_answer(question, text, cli_find_option, &step.answer, error));
    HN_TRY(hn_check_answerable(model, question, error));
    settings->steps[settings->count++] = step;
    return HUNCH_OK;
}

hunch_status cli_parse_settings(cli_inputs *inputs, const cli_value *flag, cli_settings *settings,
                                hunch_error *error) {
    *settings = (cli_settings){0};
    HN_TRY(HN_ALLOC(&inputs->arena, settings->steps, flag->count, error));
    for (size_t i = 0; i < flag->count; i++) {
        char *text = hn_arena_printf(&inputs->arena, "%s", flag->all[i].text);
        if (!text) {
            return hn_out_of_memory(error);
        }
        if (parse_setting(inputs->model, text, settings, error) != HUNCH_OK) {
            hn_error_prefix(error, "--set %.200s", flag->all[i].text);
            return HUNCH_ERROR_INVALID;
        }
    }
    return HUNCH_OK;
}

hunch_status cli_run_image(cli_inputs *inputs, const hunch_image *image, hunch_error *error) {
    hunch_outputs outputs = {0};
    const hunch_status status = hunch_engine_run(inputs->engine, image, &outputs, error);
    if (status == HUNCH_ERROR_MISMATCH) {
        const hunch_error cause = *error;
        return hn_fail(error, status, "%s; --force uses it anyway", cause.message);
    }
    HN_TRY(status);
    return hn_within(image->path, hunch_session_start(inputs->session, outputs, error), error);
}

hunch_status cli_start_case(cli_inputs *inputs, const char *argument, hunch_image view,
                            cli_settings settings, hunch_error *error) {
    hn_bytes bytes = {0};
    HN_TRY(cli_open_image(argument, &view, &bytes, error));
    const hunch_status status = cli_run_image(inputs, &view, error);
    free(bytes.data);
    HN_TRY(status);
    return cli_apply_settings(inputs, settings, error);
}

hunch_status cli_apply_settings(cli_inputs *inputs, cli_settings settings, hunch_error *error) {
    for (size_t i = 0; i < settings.count; i++) {
        const hunch_step *step = &settings.steps[i];
        HN_TRY(hunch_session_intervene(inputs->session, step->question, step->answer, error));
    }
    return HUNCH_OK;
}

void cli_print_answer(const hunch_question *question, hunch_answer answer) {
    if (answer.cannot_tell || !answer.options) {
        fputs(answer.cannot_tell ? "cannot tell" : "none of these", stdout);
        return;
    }
    for (uint64_t left = answer.options; left; left &= left - 1) {
        printf("%s%s", left == answer.options ? "" : ", ",
               question->options[__builtin_ctzll(left)].text);
    }
}

json_t *cli_json_answer(const hunch_question *question, hunch_answer answer) {
    return hn_answer_describe(question, answer);
}
