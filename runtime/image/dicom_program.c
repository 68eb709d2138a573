// Finding hunch-dicom, running it, and saying why it gave no reply.
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/locate.h"
#include "runtime/image/format.h"
#include "runtime/image/gdcm/reply.h"
#include "runtime/image/isolate.h"

// NULL only in a privileged program, which must not trust its environment.
static const char *find_program(hn_arena *arena) {
    const char *named = secure_getenv("HUNCH_DICOM_PROGRAM");
    if (named && *named) {
        return named;
    }
    static const char *const places[] = {HN_DICOM_PROGRAM, HN_DICOM_FOLDER "/" HN_DICOM_PROGRAM};
    const char *own = hn_own_path(arena);
    for (size_t i = 0; own && i < HN_COUNT(places); i++) {
        const char *path = hn_path_beside(arena, own, places[i]);
        if (path && access(path, X_OK) == 0) {
            return path;
        }
    }
    return secure_getenv("PATH") ? HN_DICOM_PROGRAM : NULL;
}

static hunch_status not_started(const char *program, hunch_error *error) {
    return hn_unsupported(error,
                          "DICOM needs the program %s, which is not installed or cannot start; "
                          "build it (-DHUNCH_DICOM=ON), or set HUNCH_DICOM_PROGRAM to its path",
                          program);
}

hunch_status hn_dicom_program_run(hn_input file, hn_arena *arena, hn_mapping *output,
                                  hunch_error *error) {
    const char *program = find_program(arena);
    if (!program) {
        return not_started(HN_DICOM_PROGRAM, error);
    }
    hn_outcome outcome;
    HN_TRY(
        hn_run_isolated((char *[]){(char *)program, HUNCH_VERSION, NULL}, file, &outcome, error));
    switch (outcome.exit) {
    case EXIT_SUCCESS:
        *output = outcome.output;
        return HUNCH_OK;
    case HN_EXIT_NOT_STARTED:
        return not_started(program, error);
    case HN_DICOM_EXIT_USAGE:
        return hn_unsupported(error, "%s is not of this version of Hunch, " HUNCH_VERSION, program);
    case HN_EXIT_SIGNAL + SIGPROF:
    case HN_EXIT_SIGNAL + SIGALRM:
        return hn_fail(error, HUNCH_ERROR_LIMIT,
                       "the DICOM file takes too long to read, so it is probably damaged");
    case HN_EXIT_SIGNAL + SIGKILL:
    case HN_EXIT_SIGNAL + SIGTERM:
        return hn_fail(error, HUNCH_ERROR_MEMORY, "%s was killed, perhaps for want of memory",
                       program);
    default:
        return hn_invalid(error, "the DICOM file is truncated or damaged: GDCM gave up on it");
    }
}
