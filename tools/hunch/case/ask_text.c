// `ask` for a person at a terminal.
#include <string.h>
#include <unistd.h>

#include "core/model/catalogue.h"
#include "core/text/typed.h"
#include "policy/maths/concepts.h"
#include "policy/session/session.h"
#include "policy/text/answer.h"
#include "tools/common/output.h"
#include "tools/common/terminal.h"
#include "tools/hunch/case/answers.h"
#include "tools/hunch/case/ask.h"
#include "tools/hunch/case/prediction.h"

// The replies that are not options. An option of the same name comes first.
typedef struct shortcut {
    const char *words[6]; // The last is what it is called.
    cli_reply reply;
} shortcut;

enum {
    NONE,
    CANNOT_TELL,
    UNDO,
    STOP
};

static const shortcut shortcuts[] = {
    [NONE] = {{"0", "n", "none", "none of these"}, {.action = CLI_ANSWER}},
    [CANNOT_TELL] = {{"?", "c", "skip", "can't tell", "don't know", "cannot tell"},
                     {.action = CLI_ANSWER, .answer.cannot_tell = true}},
    [UNDO] = {{"u", "back", "undo"}, {.action = CLI_UNDO}},
    [STOP] = {{"s", "q", "quit", "stop"}, {.action = CLI_STOP}},
};

// Grades, and options that are named by numbers, go by name: place 1 for grade 0 would mislead.
static bool is_numbered(const hunch_question *question) {
    bool numbered = question->kind != HUNCH_KIND_GRADE;
    for (size_t i = 0; i < question->option_count; i++) {
        double number = 0;
        numbered &= !hn_parse_number(question->options[i].id, &number) &&
                    !hn_parse_number(question->options[i].text, &number);
    }
    return numbered;
}

// Places count from 0. Yes is listed before no, so that 1 means yes as it does everywhere else.
static size_t option_at(const hunch_question *question, size_t place) {
    return question->kind == HUNCH_KIND_YES_NO ? 1 - place : place;
}

static size_t find_option(const hunch_question *question, const char *word, hunch_error *error) {
    double number = 0;
    if (!is_numbered(question) || strspn(word, "0123456789") != strlen(word) ||
        !hn_parse_number(word, &number)) {
        return hn_find_option(question, word, error);
    }
    if (number < 1 || number > (double)question->option_count) {
        hn_error_set(error, HUNCH_ERROR_INVALID, "there is no option %s: choose from 1 to %zu",
                     word, question->option_count);
        return HUNCH_NOT_FOUND;
    }
    return option_at(question, (size_t)number - 1);
}

static bool applies(const hunch_question *question, size_t which) {
    return question ? which != NONE || question->kind == HUNCH_KIND_ANY : which >= UNDO;
}

static bool names_option(const hunch_question *question, const char *text) {
    return question && find_option(question, text, NULL) != HUNCH_NOT_FOUND;
}

static hunch_status parse(const hunch_question *question, char *line, cli_reply *reply,
                          hunch_error *error) {
    static const char actually[] = "actually ";
    if (strncasecmp(line, actually, strlen(actually)) == 0 && !names_option(question, line)) {
        *reply = (cli_reply){CLI_CORRECT, .label = hn_text_trim(line + strlen(actually))};
        return HUNCH_OK;
    }
    const hunch_certainty certainty =
        question ? hn_take_certainty(question, find_option, &line) : HUNCH_CERTAINTY_UNSTATED;
    const bool is_option = names_option(question, line);
    for (size_t i = 0; !is_option && i < HN_COUNT(shortcuts); i++) {
        for (size_t w = 0; w < HN_COUNT(shortcuts[i].words) && shortcuts[i].words[w]; w++) {
            if (applies(question, i) && hn_text_matches(line, shortcuts[i].words[w])) {
                *reply = shortcuts[i].reply;
                reply->answer.certainty = certainty;
                return HUNCH_OK;
            }
        }
    }
    if (!question) {
        return hn_invalid(error, "press Enter to finish, or type u to undo the last answer");
    }
    reply->action = CLI_ANSWER;
    HN_TRY(hn_answer_from_text(question, line, find_option, &reply->answer, error));
    reply->answer.certainty = certainty;
    return HUNCH_OK;
}

static void print_options(const hunch_question *question) {
    for (size_t place = 0; place < question->option_count; place++) {
        const hunch_option *option = &question->options[option_at(question, place)];
        const bool numbered = is_numbered(question);
        printf("  %s", cli_style(CLI_CYAN));
        if (numbered) {
            printf("%2zu", place + 1);
        } else {
            printf("%2s", option->id);
        }
        const bool says_more = numbered || strcmp(option->id, option->text) != 0;
        printf("%s%s%s\n", cli_style(CLI_PLAIN), says_more ? "  " : "",
               says_more ? option->text : "");
    }
}

// Each shortcut that applies, with the first of its words that no option has taken.
static void print_shortcuts(const cli_conversation *talk, const hunch_question *question) {
    for (size_t i = 0; i < HN_COUNT(shortcuts); i++) {
        const char *key = NULL;
        const char *name = NULL;
        for (size_t w = 0; w < HN_COUNT(shortcuts[i].words) && shortcuts[i].words[w]; w++) {
            name = shortcuts[i].words[w];
            key = key || names_option(question, name) ? key : name;
        }
        if (key && applies(question, i) && (i != UNDO || cli_answered(talk) > 0)) {
            printf("   %s%s%s  %s", cli_style(CLI_CYAN), key, cli_style(CLI_PLAIN), name);
        }
    }
    putchar('\n');
}

// A correction is for the record.
static bool takes_corrections(const cli_conversation *talk) {
    return talk->recording.store && hn_check_correctable(talk->inputs.model, NULL) == HUNCH_OK;
}

static void print_correction_hint(const cli_conversation *talk) {
    if (takes_corrections(talk)) {
        printf("%sIf you know what it is, type: actually NAME, or: actually %s%s\n",
               cli_style(CLI_DIM), hn_model_nothing(talk->inputs.model).text, cli_style(CLI_PLAIN));
    }
}

static hunch_status ask(const cli_conversation *talk, const hunch_choice *choice,
                        hunch_error *error) {
    const hunch_question *question = hunch_model_question(talk->inputs.model, choice->question);
    const bool blank = hn_session_is_blank(talk->inputs.session);
    putchar('\n');
    cli_print_leaders(&talk->inputs);
    cli_print_notice(talk->inputs.model);
    putchar('\n');
    size_t labels[2];
    if (!blank && hunch_session_separates(talk->inputs.session, choice->question, labels)) {
        printf("%sTo separate %s from %s:%s\n", cli_style(CLI_DIM),
               hunch_model_label(talk->inputs.model, labels[0]),
               hunch_model_label(talk->inputs.model, labels[1]), cli_style(CLI_PLAIN));
    }
    printf("%sQuestion %zu: %s%s\n", cli_style(CLI_BOLD), cli_answered(talk) + 1, question->text,
           cli_style(CLI_PLAIN));
    printf("%s%s Cost %s, budget left %s.%s\n", cli_style(CLI_DIM),
           question->kind == HUNCH_KIND_ANY ? "Choose all that apply." : "Choose one.",
           hn_format_number(choice->cost, 6).text,
           hn_format_number(hunch_session_budget_left(talk->inputs.session), 6).text,
           cli_style(CLI_PLAIN));
    print_options(question);
    print_shortcuts(talk, question);
    print_correction_hint(talk);
    if (hunch_policy_weighs_certainty(talk->inputs.policy)) {
        printf("%sAdd guessing, probably or definitely to say how sure you are.%s\n",
               cli_style(CLI_DIM), cli_style(CLI_PLAIN));
    }
    return cli_flush(error);
}

// NULL while there is a question to ask.
static const char *why_stopped(const cli_conversation *talk) {
    static const char *const reasons[] = {
        [HUNCH_STOP_NO_QUESTIONS] = "There are no more questions.",
        [HUNCH_STOP_BUDGET] = "The budget buys no more questions.",
        [HUNCH_STOP_CONFIDENT] = "The label is likely enough to stop asking.",
        [HUNCH_STOP_NOT_WORTH_IT] = "No more questions are worth their cost.",
        [HUNCH_STOP_CRITICAL] = "A critical finding is confirmed.",
    };
    return reasons[hunch_session_stop_reason(talk->inputs.session)];
}

// Only at a terminal, so that a script's replies need no extra line.
static bool offer_change(const cli_conversation *talk) {
    const bool undoes = cli_answered(talk) > 0;
    const bool corrects = takes_corrections(talk);
    if (!isatty(fileno(talk->replies)) || !(undoes || corrects)) {
        return false;
    }
    if (corrects) {
        putchar('\n');
        cli_print_leaders(&talk->inputs);
    }
    printf("\n%s Press Enter for the result", why_stopped(talk));
    if (undoes) {
        printf(", or type %su%s to undo the last answer", cli_style(CLI_CYAN),
               cli_style(CLI_PLAIN));
    }
    puts(".");
    print_correction_hint(talk);
    return true;
}

static void prompt(const cli_conversation *talk) {
    (void)talk;
    fputs("> ", stdout);
}

// Completes the prompt's line where the terminal has not, so that a transcript reads the same.
static void heard(const cli_conversation *talk, const char *line) {
    if (!line || !isatty(fileno(talk->replies))) {
        cli_print_plain(line ? line : "");
        putchar('\n');
    }
}

static hunch_status refuse(const cli_conversation *talk, const hunch_choice *choice,
                           const char *message, hunch_error *error) {
    (void)choice;
    HN_TRY(cli_flush(error));
    if (isatty(fileno(talk->replies))) {
        fprintf(stderr, "  %s\n", message);
    } else {
        cli_warn("%s:%zu: %s", talk->replies_name, talk->line_number, message);
    }
    return HUNCH_OK;
}

static hunch_status conclude(const cli_conversation *talk, hunch_error *error) {
    const cli_inputs *inputs = &talk->inputs;
    putchar('\n');
    cli_print_leaders(inputs);
    putchar('\n');
    for (size_t i = 0; i < hunch_session_step_count(inputs->session); i++) {
        const hunch_step *step = hunch_session_step(inputs->session, i);
        const hunch_question *question = hunch_model_question(inputs->model, step->question);
        printf("  %s%s%s ", cli_style(CLI_DIM), question->text, cli_style(CLI_PLAIN));
        cli_print_answer(question, step->answer);
        if (step->answer.certainty) {
            printf(" (%s)", hn_certainty_names[step->answer.certainty]);
        }
        fputs(i + 1 < hunch_session_step_count(inputs->session) ? "\n" : "\n\n", stdout);
    }
    const hunch_stop stop = hunch_session_stop_reason(inputs->session);
    if ((stop == HUNCH_STOP_CONFIDENT || stop == HUNCH_STOP_NOT_WORTH_IT) &&
        !hunch_session_correction(inputs->session)) {
        puts(why_stopped(talk));
    }
    const double spent = hunch_session_spent(inputs->session);
    printf("%sResult%s: ", cli_style(CLI_BOLD),
           hunch_session_view_count(inputs->session) ? "" : " from a description");
    cli_print_result(inputs);
    printf("%s, after %zu question%s. Spent %s, budget left %s.\n", cli_style(CLI_PLAIN),
           cli_answered(talk), cli_answered(talk) == 1 ? "" : "s", hn_format_number(spent, 6).text,
           hn_format_number(hunch_session_budget_left(inputs->session), 6).text);
    cli_print_shortlist(inputs);
    if (talk->receipt.saved) {
        printf("Saved%s to ", talk->receipt.state == HUNCH_CASE_FINISHED ? "" : " as unfinished");
        cli_print_plain(talk->receipt.path);
        putchar('\n');
    }
    if (talk->archiving.written) {
        fputs("Wrote its DICOM results to ", stdout);
        cli_print_plain(talk->archiving.folder);
        putchar('\n');
    }
    cli_print_caveat(inputs);
    cli_print_notice(inputs->model);
    return cli_flush(error);
}

const cli_dialect cli_text_dialect = {
    .ask = ask,
    .offer_change = offer_change,
    .prompt = prompt,
    .heard = heard,
    .parse = parse,
    .refuse = refuse,
    .conclude = conclude,
};
