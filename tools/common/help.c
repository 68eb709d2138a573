// A command's help, made from the table of its flags.
#include <string.h>

#include "tools/common/command.h"
#include "tools/common/terminal.h"

enum {
    HELP_COLUMN = 28,
    LINE_WIDTH = 80
};

cli_title cli_title_of(const cli_command *command) {
    cli_title title;
    snprintf(title.text, sizeof title.text, "%s%s%s", cli_this_program.name,
             command->name ? " " : "", command->name ? command->name : "");
    return title;
}

void cli_write_synopsis(FILE *stream, const cli_command *command) {
    fputs(cli_title_of(command).text, stream);
    for (size_t i = 0; i < command->flag_count; i++) {
        const cli_flag *flag = &command->flags[i];
        if (!flag->name) {
            fprintf(stream, flag->required ? " %s%s" : " [%s%s]", flag->value,
                    flag->repeats ? "..." : "");
        } else if (flag->required && flag->letter) {
            fprintf(stream, " -%c %s", flag->letter, flag->value);
        } else if (flag->required) {
            fprintf(stream, " --%s %s", flag->name, flag->value);
        }
    }
    fputs(" [FLAGS]", stream);
}

// Continues the second column from `column`, breaking lines at spaces. Returns the new column.
static int print_wrapped(const char *text, int column) {
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (column > HELP_COLUMN && column + 1 + length > LINE_WIDTH) {
            column = printf("\n%*s", HELP_COLUMN - 1, "") - 1;
        }
        column += printf(" %.*s", length, text);
        text += length + (text[length] == ' ');
    }
    return column;
}

static int print_title(const cli_flag *flag) {
    if (!flag->name) {
        return printf("  %s", flag->value);
    }
    int column = flag->letter ? printf("  -%c, ", flag->letter) : printf("      ");
    column += printf("--%s", flag->name);
    if (flag->value) {
        column += printf(" %s%s", flag->value, flag->commas ? ",..." : "");
    }
    return column;
}

static void print_flag(const cli_flag *flag) {
    int column = print_title(flag);
    if (column > HELP_COLUMN - 2) {
        putchar('\n');
        column = 0;
    }
    printf("%*s", HELP_COLUMN - 1 - column, "");
    column = print_wrapped(flag->help, HELP_COLUMN - 1);
    char note[128];
    for (size_t i = 0; i < flag->choice_count; i++) {
        snprintf(note, sizeof note, "%s%s%s", i ? "" : "(", flag->choices[i],
                 i + 1 < flag->choice_count ? "," : ")");
        column = print_wrapped(note, column);
    }
    if (flag->fallback) {
        snprintf(note, sizeof note, "(default: %s)", flag->fallback);
        column = print_wrapped(note, column);
    }
    if (flag->name && flag->repeats) {
        print_wrapped("(repeatable)", column);
    }
    putchar('\n');
}

void cli_print_help(const cli_command *command) {
    printf("%s.\n\n", command->summary);
    printf("%sUsage:%s ", cli_style(CLI_BOLD), cli_style(CLI_PLAIN));
    cli_write_synopsis(stdout, command);
    puts("\n");
    for (size_t i = 0; i < command->flag_count; i++) {
        print_flag(&command->flags[i]);
    }
    print_flag(&(cli_flag){.name = "help", .letter = 'h', .help = "Show this help"});
    if (!command->name) {
        print_flag(&(cli_flag){.name = "version", .help = "Give the version"});
    }
    if (command->details) {
        printf("\n%s", command->details);
    }
}

void cli_print_version(void) {
    printf("%s %s\n", cli_this_program.name, HUNCH_VERSION);
}
