// A command: a table of what it takes, from which its parsing, help, man page and completion
// follow.
//
//     enum { MODEL, THREADS, JSON };
//     static const cli_flag flags[] = {
//         [MODEL] = CLI_MODEL_OPERAND,
//         [THREADS] = {.name = "threads", .value = "N", .type = CLI_INTEGER, .help = "..."},
//         [JSON] = CLI_JSON_FLAG,
//     };
//     static int run(const cli_value *args) { ... args[THREADS].integer ... }
//     const cli_command cli_NAME_command = {
//         .name = "NAME", .summary = "...", CLI_FLAGS(flags), .run = run};
#ifndef HUNCH_TOOLS_COMMON_COMMAND_H
#define HUNCH_TOOLS_COMMON_COMMAND_H

#include <stdio.h>

#include "core/arena.h"
#include "hunch/image.h"

enum {
    CLI_EXIT_OK,
    CLI_EXIT_FAILURE,
    CLI_EXIT_USAGE
};

typedef enum cli_type {
    CLI_TEXT,
    CLI_OUTPUT,  // A file to write, which no other flag of this type names.
    CLI_INTEGER, // A whole number, 0 or more.
    CLI_NUMBER,  // A finite number, 0 or more.
    CLI_CHOICE,  // One of `choices`.
    CLI_REGION,  // X,Y,W,H
} cli_type;

// A flag, or without a name an operand. Operands are filled in the order of the table.
typedef struct cli_flag {
    const char *name;  // Without the dashes.
    char letter;       // The short form, if there is one.
    const char *value; // What help calls the value, such as "FILE". NULL for a switch.
    const char *help;
    cli_type type;
    bool required;
    bool repeats;         // May be given many times. An operand takes all that are left.
    bool commas;          // Takes a list, such as 1,2,4. Implies `repeats`.
    bool positive;        // Refuses 0.
    double most;          // Refuses more than this, unless it is 0.
    const char *fallback; // The default, as it would be typed.
    const char *picture;  // The extension of the picture that it writes, such as ".png".
    const char *const *choices;
    size_t choice_count;
} cli_flag;

#define CLI_CHOICES(names) .type = CLI_CHOICE, .choices = (names), .choice_count = HN_COUNT(names)

// What was given for a flag: its last value, else its fallback, else zeros.
typedef struct cli_value {
    bool given; // For a switch, its value.
    const char *text;
    size_t integer; // For a choice, its index.
    double number;
    hunch_region region;
    const struct cli_value *all; // Every value, in order.
    size_t count;
} cli_value;

typedef struct cli_command {
    const char *name;    // NULL if it is all that its program does.
    const char *summary; // One line, without a full stop.
    const char *details; // Optional text that ends its help, such as examples. Ends in a newline.
    const cli_flag *flags;
    size_t flag_count;
    int (*run)(const cli_value *args); // Gets a value for each flag, and returns the exit status.
} cli_command;

#define CLI_FLAGS(table) .flags = (table), .flag_count = HN_COUNT(table)

// Flags that mean the same in every command that has them.
// clang-format off
#define CLI_MODEL_OPERAND {.value = "MODEL", .required = true, \
    .help = "A .hunch file, or the name of an installed model, such as birds"}
#define CLI_JSON_FLAG {.name = "json", .help = "Write JSON"}
#define CLI_POLICY_FLAG {.name = "policy", .value = "FILE", \
    .help = "The costs, budget and policy (default: the model's own)"}
#define CLI_THREADS_FLAG {.name = "threads", .value = "N", .type = CLI_INTEGER, .positive = true, \
    .most = CLI_MAX_THREADS, .help = "How many threads to use (default: one for each core)"}
#define CLI_REGION_FLAG {.name = "region", .value = "X,Y,W,H", .type = CLI_REGION, \
    .help = "Use only this part of the upright image, in pixels from its top left"}
#define CLI_DICOM_FLAG {.name = "dicom", .value = "DIR", \
    .help = "Write each finished case into this folder, as a DICOM report and pictures"}
#define CLI_FLIP_FLAG {.name = "flip", .help = "Mirror the image, or the region, left to right"}
#define CLI_FORCE_FLAG {.name = "force", \
    .help = "Use an image even if the model finds no subject in it, or is not for it"}
// clang-format on
#define CLI_MAX_THREADS 256
#define CLI_MAX_COMMANDS 32

typedef struct cli_program {
    const char *name;
    const char *purpose;                // A few words in lower case, for the index of man pages.
    const char *introduction;           // Ends in a newline.
    const cli_command *const *commands; // In the order of its help.
    size_t command_count;
} cli_program;

// Each program defines this, and takes its main() from main.c.
extern const cli_program cli_this_program;

// The program's one command, or NULL if its first argument chooses between several.
static inline const cli_command *cli_only_command(void) {
    return cli_this_program.commands[0]->name ? NULL : cli_this_program.commands[0];
}

// What is typed to run a command, such as "hunch ask".
typedef struct cli_title {
    char text[64];
} cli_title;
cli_title cli_title_of(const cli_command *command);

// Parses the words after argv[0], and runs the command or gives its help.
int cli_run(const cli_command *command, int argc, char **argv);

void cli_print_version(void);
void cli_print_help(const cli_command *command);

// Such as "hunch convert MANIFEST -o MODEL [FLAGS]".
void cli_write_synopsis(FILE *stream, const cli_command *command);

#endif
