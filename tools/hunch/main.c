// The hunch command: finds the subcommand and runs it.
#include <signal.h>
#include <string.h>

#include "core/text.h"
#include "hunch/model.h"
#include "tools/hunch/command.h"
#include "tools/hunch/commands.h" // Made from the table in CMakeLists.txt.
#include "tools/hunch/output.h"
#include "tools/hunch/terminal.h"

#define DECLARE(name) extern const cli_command cli_##name##_command;
#define ADDRESS(name) &cli_##name##_command,
CLI_COMMANDS(DECLARE)
static const cli_command *const commands[] = {CLI_COMMANDS(ADDRESS) NULL};

static int print_overview(void) {
    printf("Hunch says what it sees in an image, predicts a label from that, and asks the few\n"
           "questions that are worth their cost.\n\n"
           "%sUsage:%s hunch COMMAND [ARGUMENTS]\n\n",
           cli_style(CLI_BOLD), cli_style(CLI_PLAIN));
    for (size_t i = 0; commands[i]; i++) {
        printf("  %-10s%s\n", commands[i]->name, commands[i]->summary);
    }
    puts("\nhunch COMMAND --help describes a command. hunch --version gives the version.");
    return CLI_EXIT_OK;
}

// Reports an unknown name, and returns NULL for it.
static const cli_command *find_command(const char *name) {
    const char *names[HN_COUNT(commands)];
    size_t count = 0;
    for (; commands[count]; count++) {
        names[count] = commands[count]->name;
    }
    hunch_error error;
    const size_t index = hn_names_find(HN_NAMES(names, count), name, "command", &error);
    if (index == HUNCH_NOT_FOUND) {
        cli_bad_usage("%s (see hunch --help)", error.message);
        return NULL;
    }
    return commands[index];
}

static int dispatch(int argc, char **argv) {
    if (argc < 1) {
        return cli_bad_usage("a command is missing (see hunch --help)");
    }
    if (strcmp(argv[0], "--version") == 0) {
        printf("hunch %s\n", hunch_version());
        return CLI_EXIT_OK;
    }
    const bool help = strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0 ||
                      strcmp(argv[0], "help") == 0;
    if (help && argc == 1) {
        return print_overview();
    }
    const cli_command *command = find_command(argv[help ? 1 : 0]);
    if (!command) {
        return CLI_EXIT_USAGE;
    }
    if (help) {
        cli_print_help(command);
        return CLI_EXIT_OK;
    }
    return cli_run(command, argc, argv);
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); // A write past a size limit then fails, and is cleaned up after.
    const int exit_status = dispatch(argc - 1, argv + 1);
    hunch_error error;
    if (cli_flush(&error) != HUNCH_OK && exit_status == CLI_EXIT_OK) {
        return cli_report(error.status, &error);
    }
    return exit_status;
}
