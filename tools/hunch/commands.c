// The table of commands.
#include "tools/hunch/commands.h" // Made from the list in CMakeLists.txt.

#include "core/text.h"
#include "hunch/model.h"
#include "tools/hunch/command.h"
#include "tools/hunch/output.h"

#define DECLARE(name) extern const cli_command cli_##name##_command;
#define ADDRESS(name) &cli_##name##_command,
#define NAME(name) #name,

CLI_COMMANDS(DECLARE)
const cli_command *const cli_commands[] = {CLI_COMMANDS(ADDRESS) NULL};

const char cli_introduction[] =
    "Hunch says what it sees in an image, predicts a label from that, and asks the few\n"
    "questions that are worth their cost.\n";

const cli_command *cli_find_command(const char *name) {
    static const char *const names[] = {CLI_COMMANDS(NAME)};
    hunch_error error;
    const size_t index = hn_names_find(HN_NAMES(names, HN_COUNT(names)), name, "command", &error);
    if (index == HUNCH_NOT_FOUND) {
        cli_bad_usage("%s (see hunch --help)", error.message);
        return NULL;
    }
    return cli_commands[index];
}
