#include "policy/text/answer.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/text/json.h"
#include "core/text/text.h"
#include "core/text/typed.h"
#include "policy/maths/concepts.h"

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

size_t hn_find_option(const hunch_question *question, const char *word, hunch_error *error) {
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
                                  hn_option_finder *find, hunch_answer *answer,
                                  hunch_error *error) {
    if (add_option(find(question, text, NULL), answer) == HUNCH_OK) {
        return HUNCH_OK;
    }
    answer->cannot_tell = hn_text_matches(text, "cannot tell") || strcmp(text, "?") == 0;
    if (answer->cannot_tell || hn_text_matches(text, "none")) {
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

hunch_certainty hn_take_certainty(const hunch_question *question, hn_option_finder *find,
                                  char **text) {
    static const char gaps[] = " \t,";
    const size_t length = strlen(*text);
    for (size_t i = HUNCH_CERTAINTY_GUESSING; i < HN_CERTAINTY_COUNT; i++) {
        const char *word = hn_certainty_names[i];
        const size_t size = strlen(word);
        if (length <= size || find(question, word, NULL) != HUNCH_NOT_FOUND ||
            find(question, *text, NULL) != HUNCH_NOT_FOUND) {
            continue;
        }
        if (strncasecmp(*text, word, size) == 0 && strchr(gaps, (*text)[size])) {
            *text += size + strspn(*text + size, gaps);
            return (hunch_certainty)i;
        }
        char *end = *text + length - size;
        if (hn_text_matches(end, word) && strchr(gaps, end[-1])) {
            while (end > *text && strchr(gaps, end[-1])) {
                *--end = '\0';
            }
            return (hunch_certainty)i;
        }
    }
    return HUNCH_CERTAINTY_UNSTATED;
}

static hunch_status finish(const hunch_question *question, hunch_answer parsed,
                           hunch_answer *answer, hunch_error *error) {
    if (question->kind == HUNCH_KIND_YES_NO && !parsed.cannot_tell && !parsed.options) {
        parsed.options = 1; // Its one concept is not true: no.
    }
    HN_TRY(hn_check_answer(question, parsed, error));
    *answer = parsed;
    return HUNCH_OK;
}

hunch_status hn_answer_from_text(const hunch_question *question, char *text, hn_option_finder *find,
                                 hunch_answer *answer, hunch_error *error) {
    text = hn_text_trim(text);
    hunch_answer parsed = {.certainty = hn_take_certainty(question, find, &text)};
    HN_TRY(parse_options(question, text, find, &parsed, error));
    return finish(question, parsed, answer, error);
}

hunch_status hunch_answer_parse(const hunch_question *question, const char *text,
                                hunch_answer *answer, hunch_error *error) {
    char *copy = strdup(text);
    const hunch_status status =
        copy ? hn_answer_from_text(question, copy, hn_find_option, answer, error)
             : hn_out_of_memory(error);
    free(copy);
    return status;
}

static hunch_status add_item(const hunch_question *question, const json_t *item,
                             hunch_answer *answer, hunch_error *error) {
    if (json_is_string(item)) {
        return add_option(hn_find_option(question, json_string_value(item), error), answer);
    }
    if (json_is_number(item)) { // A level or a numeric id, never a place in the list.
        const hn_number_text number = hn_format_number(json_number_value(item), 0);
        return add_option(hn_find_option(question, number.text, error), answer);
    }
    return json_is_boolean(item) && question->kind == HUNCH_KIND_YES_NO
               ? add_option(json_is_true(item), answer)
               : hn_invalid(error, "expected a list of option ids, or null");
}

static hunch_status parse_items(const hunch_question *question, const json_t *value,
                                hunch_answer parsed, hunch_answer *answer, hunch_error *error) {
    parsed.cannot_tell = json_is_null(value);
    if (!json_is_array(value) && !parsed.cannot_tell) {
        HN_TRY(add_item(question, value, &parsed, error));
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        HN_TRY(add_item(question, json_array_get(value, i), &parsed, error));
    }
    return finish(question, parsed, answer, error);
}

hunch_status hn_answer_from_json(const hunch_question *question, const json_t *object,
                                 hunch_answer *answer, hunch_error *error) {
    const json_t *stated = hn_json_member(object, "certainty");
    const size_t certainty = json_is_string(stated)
                                 ? hn_names_find(HN_NAMES(hn_certainty_names, HN_CERTAINTY_COUNT),
                                                 json_string_value(stated), "certainty", NULL)
                                 : HUNCH_NOT_FOUND;
    if (stated && certainty == HUNCH_NOT_FOUND) {
        return hn_invalid(error, "certainty: expected guessing, probably or definitely");
    }
    const hunch_answer parsed = {.certainty = stated ? (hunch_certainty)certainty : 0};
    return hn_within(
        "answer", parse_items(question, json_object_get(object, "answer"), parsed, answer, error),
        error);
}

hunch_status hunch_answer_parse_json(const hunch_question *question, const char *json,
                                     hunch_answer *answer, hunch_error *error) {
    json_error_t problem;
    json_t *object = hn_json_load(json, strlen(json), JSON_REJECT_DUPLICATES, &problem);
    const hunch_status status = object ? hn_answer_from_json(question, object, answer, error)
                                       : hn_invalid(error, "not JSON: %s", problem.text);
    json_decref(object);
    return status;
}
