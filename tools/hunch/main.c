// The hunch command: finds the subcommand and runs it.
#include <signal.h>
#include <string.h>

#include "tools/hunch/command.h"
#include "tools/hunch/output.h"
#include "tools/hunch/safe_output.h"
#include "tools/hunch/terminal.h"

static int print_overview(void) {
    printf("%s\n%sUsage:%s hunch COMMAND [ARGUMENTS]\n\n", cli_introduction, cli_style(CLI_BOLD),
           cli_style(CLI_PLAIN));
    for (size_t i = 0; cli_commands[i]; i++) {
        printf("  %-10s%s\n", cli_commands[i]->name, cli_commands[i]->summary);
    }
    puts("\nhunch COMMAND --help describes a command. hunch --version gives the version.");
    return CLI_EXIT_OK;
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
    const cli_command *command = cli_find_command(argv[help ? 1 : 0]);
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
    cli_make_output_safe();
    const int exit_status = dispatch(argc - 1, argv + 1);
    hunch_error error;
    if (cli_flush(&error) != HUNCH_OK && exit_status == CLI_EXIT_OK) {
        return cli_report(error.status, &error);
    }
    return exit_status;
}
