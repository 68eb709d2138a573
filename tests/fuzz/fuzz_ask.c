// The replies to `hunch ask`, with --json and without. None may make the command fail.
#include <getopt.h>

#include "tests/fuzz/support.h"
#include "tools/common/command.h"

extern const cli_command cli_ask_command;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *replies = fuzz_write("replies.txt", data, size);
    for (int without_json = 0; without_json < 2; without_json++) {
        char *words[] = {"ask", "classes/model.hunch", "photos/0.png", "--threads=1", "--json"};
        FUZZ_ASSERT(freopen(replies, "re", stdin));
        optind = 1;
        const int count = (int)HN_COUNT(words) - without_json;
        FUZZ_ASSERT(cli_run(&cli_ask_command, count, words) == CLI_EXIT_OK);
    }
    return 0;
}
