// The hunch program: its table of commands.
#include "tools/hunch/commands.h" // Made from the list in CMakeLists.txt.

#include "tools/common/command.h"

#define DECLARE(name) extern const cli_command cli_##name##_command;
#define ADDRESS(name) &cli_##name##_command,

CLI_COMMANDS(DECLARE)
static const cli_command *const commands[] = {CLI_COMMANDS(ADDRESS)};
_Static_assert(HN_COUNT(commands) <= CLI_MAX_COMMANDS, "raise the limit");

const cli_program cli_this_program = {
    .name = "hunch",
    .purpose = "label images by their concepts, asking what is worth asking",
    .introduction =
        "Hunch says what it sees in an image, predicts a label from that, and asks the few\n"
        "questions that are worth their cost.\n",
    .commands = commands,
    .command_count = HN_COUNT(commands),
};
