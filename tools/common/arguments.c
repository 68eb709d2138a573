// From the words on a command line to the values of a command's flags.
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/text/text.h"
#include "hunch/model.h"
#include "tools/common/command.h"
#include "tools/common/output.h"

enum {
    OPERAND = 1,     // What getopt gives for an operand, when its letters begin with '-'.
    FIRST_LONG = 256 // What it gives for flag i is FIRST_LONG + i, past every letter.
};

typedef struct parser {
    const cli_command *command;
    cli_value *values;
    int request; // 'h' for help or 'V' for the version, in place of running. Otherwise 0.
    hn_arena arena;
} parser;

static const char *title_of(parser *p, const cli_flag *flag) {
    const char *title = flag->name ? hn_arena_printf(&p->arena, "--%s", flag->name) : NULL;
    return title ? title : flag->value ? flag->value : flag->name;
}

static hunch_status parse_number(const cli_flag *flag, cli_value *value, hunch_error *error) {
    const bool whole = flag->type == CLI_INTEGER;
    const double most = flag->most > 0 ? flag->most : whole ? UINT32_MAX : INFINITY;
    double number = 0;
    if (!hn_parse_number(value->text, &number) || number < 0 || (flag->positive && number == 0) ||
        (whole && number != floor(number))) {
        return hn_invalid(error, "expected a %s %s, not \"%s\"", whole ? "whole number" : "number",
                          flag->positive ? "above 0" : "of 0 or more", value->text);
    }
    if (number > most) {
        return hn_invalid(error, "%s is past the limit of %s", value->text,
                          hn_format_number(most, 0).text);
    }
    value->number = fabs(number); // Not -0.
    value->integer = whole ? (size_t)number : 0;
    return HUNCH_OK;
}

static hunch_status parse_region(cli_value *value, hunch_error *error) {
    size_t parts[4] = {0};
    const char *at = value->text;
    bool sound = true;
    for (size_t i = 0; sound && i < HN_COUNT(parts); i++) {
        char *end = NULL;
        const long part = strtol(at, &end, 10);
        sound = end != at && *end == (i < 3 ? ',' : '\0') && part >= (i < 2 ? 0 : 1);
        parts[i] = (size_t)part;
        at = end + 1;
    }
    if (!sound) {
        return hn_invalid(error, "expected X,Y,W,H in whole pixels, W and H above 0, not \"%s\"",
                          value->text);
    }
    value->region = (hunch_region){parts[0], parts[1], parts[2], parts[3]};
    return HUNCH_OK;
}

static hunch_status check_output(const parser *p, const char *path, hunch_error *error) {
    if (strcmp(path, "-") == 0) {
        return hn_invalid(error, "expected a file, not standard output");
    }
    for (size_t i = 0; i < p->command->flag_count; i++) {
        const cli_flag *other = &p->command->flags[i];
        if (other->type == CLI_OUTPUT && p->values[i].given &&
            strcmp(p->values[i].text, path) == 0) {
            return hn_invalid(error, "--%s writes %s too", other->name, path);
        }
    }
    return HUNCH_OK;
}

// A name such as curves.png asks for a format. One such as /dev/stdout or tmp.x7Qa does not.
static hunch_status check_picture(const cli_flag *flag, const char *path, hunch_error *error) {
    static const char *const formats[] = {".bmp", ".dcm", ".eps", ".gif", ".jpeg", ".jpg",
                                          ".pdf", ".png", ".svg", ".tif", ".tiff", ".webp"};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < HN_COUNT(formats); i++) {
        if (strcasecmp(extension, formats[i]) == 0 && strcmp(formats[i], flag->picture) != 0) {
            return hn_invalid(error, "writes a %s file, not %s", flag->picture, extension);
        }
    }
    return HUNCH_OK;
}

static hunch_status parse_value(const parser *p, const cli_flag *flag, cli_value *value,
                                hunch_error *error) {
    if (flag->type == CLI_OUTPUT) {
        HN_TRY(check_output(p, value->text, error));
    }
    if (flag->picture) {
        HN_TRY(check_picture(flag, value->text, error));
    }
    switch (flag->type) {
    case CLI_INTEGER:
    case CLI_NUMBER:
        return parse_number(flag, value, error);
    case CLI_REGION:
        return parse_region(value, error);
    case CLI_CHOICE:
        value->integer =
            hn_names_find(HN_NAMES(flag->choices, flag->choice_count), value->text, "value", error);
        return value->integer == HUNCH_NOT_FOUND ? HUNCH_ERROR_INVALID : HUNCH_OK;
    default:
        return flag->value && !value->text[0] ? hn_invalid(error, "is empty") : HUNCH_OK;
    }
}

static hunch_status append(parser *p, size_t index, const char *text, hunch_error *error) {
    const cli_flag *flag = &p->command->flags[index];
    cli_value *slot = &p->values[index];
    cli_value value = {.given = true, .text = text};
    if (parse_value(p, flag, &value, error) != HUNCH_OK) {
        return hn_within(title_of(p, flag), HUNCH_ERROR_INVALID, error);
    }
    const size_t count = slot->count;
    cli_value *all = (cli_value *)slot->all;
    if ((count & (count - 1)) == 0) { // The list is full at each power of two.
        HN_TRY(HN_ALLOC(&p->arena, all, count ? 2 * count : 1, error));
        for (size_t i = 0; i < count; i++) {
            all[i] = slot->all[i];
        }
    }
    all[count] = value;
    *slot = value;
    slot->all = all;
    slot->count = count + 1;
    return HUNCH_OK;
}

static hunch_status take(parser *p, size_t index, const char *text, hunch_error *error) {
    const cli_flag *flag = &p->command->flags[index];
    if (!flag->commas) {
        return flag->value && p->values[index].given && !flag->repeats
                   ? hn_invalid(error, "%s is given twice", title_of(p, flag))
                   : append(p, index, text, error);
    }
    char *rest = hn_arena_printf(&p->arena, "%s", text);
    if (!rest) {
        return hn_out_of_memory(error);
    }
    while (rest) {
        HN_TRY(append(p, index, strsep(&rest, ","), error));
    }
    return HUNCH_OK;
}

static hunch_status take_operand(parser *p, const char *text, hunch_error *error) {
    for (size_t i = 0; i < p->command->flag_count; i++) {
        const cli_flag *flag = &p->command->flags[i];
        if (!flag->name && (flag->repeats || !p->values[i].given)) {
            return take(p, i, text, error);
        }
    }
    return hn_invalid(error, "unexpected argument \"%s\"", text);
}

static hunch_status refuse_unknown(parser *p, const char *word, hunch_error *error) {
    const char **names = NULL;
    size_t count = 0;
    HN_TRY(HN_ALLOC(&p->arena, names, p->command->flag_count + 1, error));
    for (size_t i = 0; i < p->command->flag_count; i++) {
        if (p->command->flags[i].name) {
            names[count++] = title_of(p, &p->command->flags[i]);
        }
    }
    names[count++] = "--help";
    char name[128];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    const size_t found = hn_names_find(HN_NAMES(names, count), name, "flag", error);
    return found == HUNCH_NOT_FOUND
               ? HUNCH_ERROR_INVALID
               : hn_invalid(error, "unknown flag \"%s\"; did you mean \"%s\"?", name, names[found]);
}

// The flag that getopt means by `code`, or NULL.
static const cli_flag *flag_of(const cli_command *command, int code) {
    for (size_t i = 0; i < command->flag_count; i++) {
        if (code == FIRST_LONG + (int)i || (code && code == command->flags[i].letter)) {
            return &command->flags[i];
        }
    }
    return NULL;
}

// Takes what getopt made of `word`.
static hunch_status take_word(parser *p, int code, const char *word, hunch_error *error) {
    if (code == OPERAND) {
        return take_operand(p, optarg, error);
    }
    if (code == 'h' || code == 'V') {
        p->request = code;
        return HUNCH_OK;
    }
    const bool misused = code == ':' || code == '?';
    const cli_flag *flag = flag_of(p->command, misused ? optopt : code);
    // getopt accepts abbreviations, which would break scripts as soon as a flag was added.
    if (!flag || (word[1] == '-' && strcspn(word + 2, "=") != strlen(flag->name))) {
        return refuse_unknown(p, word, error);
    }
    if (misused) {
        return flag->value ? hn_invalid(error, "--%s needs a value: %s", flag->name, flag->value)
                           : hn_invalid(error, "--%s takes no value", flag->name);
    }
    return take(p, (size_t)(flag - p->command->flags), flag->value ? optarg : "", error);
}

static void describe_to_getopt(const cli_command *command, struct option *options, char *letters) {
    letters = stpcpy(letters, "-:h");
    *options++ = (struct option){.name = "help", .val = 'h'};
    if (!command->name) {
        *options++ = (struct option){.name = "version", .val = 'V'};
    }
    for (size_t i = 0; i < command->flag_count; i++) {
        const cli_flag *flag = &command->flags[i];
        if (flag->name) {
            *options++ = (struct option){.name = flag->name,
                                         .has_arg = flag->value ? required_argument : no_argument,
                                         .val = FIRST_LONG + (int)i};
        }
        if (flag->letter) {
            *letters++ = flag->letter;
            letters = stpcpy(letters, flag->value ? ":" : "");
        }
    }
}

static hunch_status fill_in_the_rest(parser *p, hunch_error *error) {
    for (size_t i = 0; i < p->command->flag_count; i++) {
        const cli_flag *flag = &p->command->flags[i];
        if (!p->values[i].given && flag->required) {
            return hn_invalid(error, "%s is missing", title_of(p, flag));
        }
        if (!p->values[i].given && flag->fallback) {
            HN_TRY(take(p, i, flag->fallback, error));
            p->values[i].given = false;
        }
    }
    return HUNCH_OK;
}

static hunch_status parse(parser *p, int argc, char **argv, hunch_error *error) {
    const size_t count = p->command->flag_count;
    struct option *options = NULL;
    char *letters = NULL;
    HN_TRY(HN_ALLOC(&p->arena, p->values, count, error));
    HN_TRY(HN_ALLOC(&p->arena, options, count + 3, error));
    HN_TRY(HN_ALLOC(&p->arena, letters, 2 * count + 4, error));
    describe_to_getopt(p->command, options, letters);
    while (optind < argc && !p->request) {
        const char *word = argv[optind];
        const int code = getopt_long(argc, argv, letters, options, NULL);
        if (code == -1) {
            break; // At "--", after which all are operands.
        }
        HN_TRY(take_word(p, code, word, error));
    }
    if (p->request) {
        return HUNCH_OK;
    }
    for (int i = optind; i < argc; i++) {
        HN_TRY(take_operand(p, argv[i], error));
    }
    return fill_in_the_rest(p, error);
}

int cli_run(const cli_command *command, int argc, char **argv) {
    parser p = {.command = command};
    hunch_error error;
    int exit_status = CLI_EXIT_OK;
    const hunch_status status = parse(&p, argc, argv, &error);
    if (status == HUNCH_ERROR_MEMORY) {
        exit_status = cli_report(status, &error);
    } else if (status != HUNCH_OK) {
        exit_status =
            cli_bad_usage("%s (see %s --help)", error.message, cli_title_of(command).text);
    } else if (p.request == 'V') {
        cli_print_version();
    } else if (p.request == 'h') {
        cli_print_help(command);
    } else {
        exit_status = command->run(p.values);
    }
    hn_arena_free(&p.arena);
    return exit_status;
}
