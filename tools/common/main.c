// The start of every program: finds the command and runs it.
#include <signal.h>
#include <string.h>

#include "core/text/text.h"
#include "hunch/model.h"
#include "tools/common/command.h"
#include "tools/common/output.h"
#include "tools/common/safe_output.h"
#include "tools/common/terminal.h"

static int print_overview(const cli_program *program) {
    printf("%s\n%sUsage:%s %s COMMAND [ARGUMENTS]\n\n", program->introduction, cli_style(CLI_BOLD),
           cli_style(CLI_PLAIN), program->name);
    for (size_t i = 0; i < program->command_count; i++) {
        printf("  %-10s%s\n", program->commands[i]->name, program->commands[i]->summary);
    }
    printf("\n%s COMMAND --help describes a command. %s --version gives the version.\n",
           program->name, program->name);
    return CLI_EXIT_OK;
}

// Reports an unknown name, and returns NULL for it.
static const cli_command *find_command(const cli_program *program, const char *name) {
    const char *names[CLI_MAX_COMMANDS];
    for (size_t i = 0; i < program->command_count; i++) {
        names[i] = program->commands[i]->name;
    }
    hunch_error error;
    const size_t index =
        hn_names_find(HN_NAMES(names, program->command_count), name, "command", &error);
    if (index == HUNCH_NOT_FOUND) {
        cli_bad_usage("%s (see %s --help)", error.message, program->name);
        return NULL;
    }
    return program->commands[index];
}

static int dispatch(const cli_program *program, int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "--version") == 0) {
        cli_print_version();
        return CLI_EXIT_OK;
    }
    if (cli_only_command()) {
        return cli_run(cli_only_command(), argc, argv);
    }
    if (argc < 2) {
        return cli_bad_usage("a command is missing (see %s --help)", program->name);
    }
    const bool help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
                      strcmp(argv[1], "help") == 0;
    if (help && argc == 2) {
        return print_overview(program);
    }
    const cli_command *command = find_command(program, argv[help ? 2 : 1]);
    if (!command) {
        return CLI_EXIT_USAGE;
    }
    if (help) {
        cli_print_help(command);
        return CLI_EXIT_OK;
    }
    return cli_run(command, argc - 1, argv + 1);
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); // A write past a size limit then fails, and is cleaned up after.
    cli_make_output_safe();
    const int exit_status = dispatch(&cli_this_program, argc, argv);
    hunch_error error;
    if (cli_flush(&error) != HUNCH_OK && exit_status == CLI_EXIT_OK) {
        return cli_report(error.status, &error);
    }
    return exit_status;
}
