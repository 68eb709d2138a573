// The folder of results is the queue. A file leaves it only once the archive has taken it. After a
// kill between the two it is sent again, and the archive knows it by its UID.
#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/file.h"
#include "tools/common/dicom/results.h"
#include "tools/common/output.h"
#include "tools/hunch-pacs/pacs.h"

enum {
    LONGEST_PAUSE = 16, // Seconds between tries.
};

static int is_result(const struct dirent *entry) {
    return fnmatch(HN_RESULT_PATTERN, entry->d_name, 0) == 0;
}

static void remove_sent(const char *path) {
    if (unlink(path) != 0) {
        cli_warn("%s: was sent, but cannot be removed: %m", path);
    }
}

static hunch_status send_files(const pacs_settings *settings, struct dirent **names, size_t count,
                               hn_arena *arena, hunch_error *error) {
    const char **paths = NULL;
    HN_TRY(HN_ALLOC(arena, paths, count, error));
    for (size_t i = 0; i < count; i++) {
        paths[i] = hn_arena_printf(arena, "%s/%s", settings->results, names[i]->d_name);
        HN_TRY(paths[i] ? HUNCH_OK : hn_out_of_memory(error));
    }
    const pacs_dispatch dispatch = {settings->title, settings->tls, settings->archive,
                                    paths,           count,         remove_sent};
    return count == 0 || pacs_send(&dispatch, error) ? HUNCH_OK : HUNCH_ERROR_IO;
}

// In the order of their names, which puts pictures before reports.
static hunch_status send_all(const pacs_settings *settings, hunch_error *error) {
    struct dirent **names = NULL;
    const int count = scandir(settings->results, &names, is_result, alphasort);
    if (count < 0) {
        return hn_fail_errno(error, settings->results);
    }
    hn_arena arena = {0};
    const hunch_status status = send_files(settings, names, (size_t)count, &arena, error);
    hn_arena_free(&arena);
    for (int i = 0; i < count; i++) {
        free(names[i]);
    }
    free((void *)names);
    return status;
}

void pacs_send_results(const pacs_settings *settings) {
    hunch_error said = {0};
    for (unsigned pause = 1;; sleep(pause)) {
        hunch_error error = {0};
        const bool sent = send_all(settings, &error) == HUNCH_OK;
        if (!sent && strcmp(error.message, said.message) != 0) {
            cli_warn("results wait: %s", error.message);
        } else if (sent && *said.message) {
            fputs("The results that waited have been sent.\n", stderr);
        }
        said = error;
        pause = sent ? 1 : pause < LONGEST_PAUSE ? 2 * pause : pause;
    }
}
