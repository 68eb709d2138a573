#include "tools/describe/describe.h"

// Writes text so that troff reads no request in it, and leaves its dashes and quotes as typed.
static void write_text(FILE *stream, const char *text) {
    for (const char *at = text; *at; at++) {
        if (*at == '.' && (at == text || at[-1] == '\n')) {
            fputs("\\&", stream);
        }
        const char *escape = *at == '-'    ? "\\-"
                             : *at == '\\' ? "\\e"
                             : *at == '\'' ? "\\(aq"
                                           : NULL;
        fputs(escape ? escape : (char[]){*at, '\0'}, stream);
    }
}

static void write_flag(FILE *stream, const cli_flag *flag) {
    fputs(".TP\n", stream);
    if (flag->letter) {
        fprintf(stream, "\\fB\\-%c\\fR, ", flag->letter);
    }
    if (flag->name) {
        fputs("\\fB\\-\\-", stream);
        write_text(stream, flag->name);
        fputs(flag->value ? "\\fR " : "\\fR", stream);
    }
    if (flag->value) {
        fprintf(stream, "\\fI%s\\fR%s", flag->value, flag->commas ? ",..." : "");
    }
    fputc('\n', stream);
    write_text(stream, flag->help);
    for (size_t i = 0; i < flag->choice_count; i++) {
        fputs(i ? ", " : " (", stream);
        write_text(stream, flag->choices[i]);
        fputs(i + 1 < flag->choice_count ? "" : ")", stream);
    }
    if (flag->fallback) {
        fprintf(stream, " (default: %s)", flag->fallback);
    }
    fputs(flag->name && flag->repeats ? " (repeatable).\n" : ".\n", stream);
}

static void write_command(FILE *stream, const cli_command *command) {
    fputs(".SS ", stream);
    cli_write_synopsis(stream, command);
    fputc('\n', stream);
    write_text(stream, command->summary);
    fputs(".\n", stream);
    for (size_t i = 0; i < command->flag_count; i++) {
        write_flag(stream, &command->flags[i]);
    }
    if (command->details) {
        fputs(".PP\n.EX\n", stream);
        write_text(stream, command->details);
        fputs(".EE\n", stream);
    }
}

static void write_opening(FILE *stream, const cli_program *program) {
    fprintf(stream, ".TH %s 1 \"\" \"Hunch " HUNCH_VERSION "\"\n.nh\n.ad l\n.SH NAME\n",
            program->name);
    write_text(stream, program->name);
    fprintf(stream, " \\- %s\n.SH SYNOPSIS\n\\fB", program->purpose);
    if (cli_only_command()) {
        cli_write_synopsis(stream, cli_only_command());
    } else {
        fprintf(stream, "%s COMMAND [ARGUMENTS]", program->name);
    }
    fputs("\\fR\n.SH DESCRIPTION\n", stream);
    write_text(stream, program->introduction);
    fputs(cli_only_command() ? ".SH OPTIONS\n" : ".SH COMMANDS\n", stream);
}

static const char closing[] =
    ".SH EXIT STATUS\n"
    "0 for success, 1 for bad input or a failure, and 2 for bad usage.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n"
    ".B HUNCH_MODELS\n"
    "Folders, separated by colons, to search first for a model named NAME, as NAME/NAME.hunch.\n"
    ".TP\n"
    ".B NO_COLOR\n"
    "Turns colour off.\n"
    ".SH FILES\n"
    ".TP\n"
    ".IR PREFIX /share/hunch/models\n"
    "The shipped models, with their policy files.\n"
    ".TP\n"
    ".IR PREFIX /share/doc/hunch\n"
    "The full manual, the models' cards, and examples.\n";

hunch_status cli_write_manual(FILE *stream, const void *context, hunch_error *error) {
    (void)context;
    (void)error;
    write_opening(stream, &cli_this_program);
    for (size_t i = 0; i < cli_this_program.command_count; i++) {
        write_command(stream, cli_this_program.commands[i]);
    }
    fputs(closing, stream);
    return HUNCH_OK;
}
