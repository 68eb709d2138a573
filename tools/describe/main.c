// PROGRAM-describe MAN_PAGE COMPLETION_SCRIPT, which the build runs.
#include "tools/common/output.h"
#include "tools/describe/describe.h"

static hunch_status describe(char **paths, hunch_error *error) {
    HN_TRY(hn_file_replace(paths[0], cli_write_manual, NULL, error));
    return hn_file_replace(paths[1], cli_write_completion, NULL, error);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        return cli_bad_usage("expected a man page and a completion script to write");
    }
    hunch_error error;
    return cli_report(describe(argv + 1, &error), &error);
}
