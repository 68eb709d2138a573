#include "tools/hunch/case/answers.h"

#include <string.h>

#include "core/text/text.h"
#include "core/text/typed.h"
#include "policy/maths/concepts.h"
#include "tools/common/output.h"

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
    HN_TRY(hunch_answer_parse(question, text, &step.answer, error));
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

hunch_status cli_find_subjects(cli_inputs *inputs, const hunch_image *image, size_t most,
                               hunch_subjects *subjects, hunch_error *error) {
    const hunch_status status = hunch_engine_find(inputs->engine, image, most, subjects, error);
    if (status == HUNCH_ERROR_MISMATCH) {
        const hunch_error cause = *error;
        return hn_fail(error, status, "%s; --force uses it anyway", cause.message);
    }
    return status;
}

cli_region_words cli_region_text(hunch_region region) {
    cli_region_words words;
    snprintf(words.text, sizeof words.text, "%zu,%zu,%zu,%zu", region.x, region.y, region.width,
             region.height);
    return words;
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
