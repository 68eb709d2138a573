#include "runtime/image/program.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/model/locate.h"

// NULL only in a privileged program, which must not trust its environment.
static const char *find(const hn_decoder_program *program, hn_arena *arena) {
    const char *named = secure_getenv(program->variable);
    if (named && *named) {
        return named;
    }
    const char *places[] = {program->name,
                            hn_arena_printf(arena, HN_PROGRAM_FOLDER "/%s", program->name)};
    const char *own = hn_own_path(arena);
    for (size_t i = 0; own && i < HN_COUNT(places) && places[i]; i++) {
        const char *path = hn_path_beside(arena, own, places[i]);
        if (path && access(path, X_OK) == 0) {
            return path;
        }
    }
    return secure_getenv("PATH") ? program->name : NULL;
}

static hunch_status explain(const hn_decoder_program *program, const char *path, int exit,
                            hunch_error *error) {
    switch (exit) {
    case HN_EXIT_NOT_STARTED:
        return hn_unsupported(error,
                              "this %s needs the program %s, which is not installed or cannot "
                              "start; build Hunch with %s, or set %s to its path",
                              program->file, path, program->library, program->variable);
    case HN_REPLY_EXIT_USAGE:
        return hn_unsupported(error, "%s is not of this version of Hunch, " HUNCH_VERSION, path);
    case HN_EXIT_SIGNAL + SIGPROF:
    case HN_EXIT_SIGNAL + SIGALRM:
        return hn_fail(error, HUNCH_ERROR_LIMIT,
                       "the %s takes too long to read, so it is probably damaged", program->file);
    case HN_EXIT_SIGNAL + SIGKILL:
    case HN_EXIT_SIGNAL + SIGTERM:
        return hn_fail(error, HUNCH_ERROR_MEMORY, "%s was killed, perhaps for want of memory",
                       path);
    default:
        return hn_invalid(error, "the %s is truncated or damaged: %s gave up on it", program->file,
                          program->library);
    }
}

static hunch_status check(const hn_decoder_program *program, hn_mapping output,
                          hunch_error *error) {
    const hn_reply *r = (const hn_reply *)output.data;
    if (output.size < sizeof *r || r->status > HUNCH_ERROR_MEMORY ||
        !memchr(r->message, 0, sizeof r->message)) {
        return hn_decoder_program_astray(program, error);
    }
    if (r->status != HUNCH_OK) {
        return hn_fail(error, (hunch_status)r->status, "%s", r->message);
    }
    const bool sound = output.size >= program->reply_size && r->width <= HN_MAX_IMAGE_SIDE &&
                       r->height <= HN_MAX_IMAGE_SIDE && (r->channels == 1 || r->channels == 3) &&
                       (r->sample_size == 1 || r->sample_size == 2);
    return sound ? HUNCH_OK : hn_decoder_program_astray(program, error);
}

hunch_status hn_decoder_program_run(const hn_decoder_program *program, hn_input file,
                                    hn_arena *arena, hn_mapping *output, hunch_error *error) {
    const char *path = find(program, arena);
    if (!path) {
        return explain(program, program->name, HN_EXIT_NOT_STARTED, error);
    }
    hn_outcome outcome;
    HN_TRY(hn_run_isolated((char *[]){(char *)path, HUNCH_VERSION, (char *)program->verb, NULL},
                           file, &outcome, error));
    if (outcome.exit != EXIT_SUCCESS) {
        return explain(program, path, outcome.exit, error);
    }
    const hunch_status status = check(program, outcome.output, error);
    if (status != HUNCH_OK) {
        hn_file_unmap(&outcome.output);
        return status;
    }
    *output = outcome.output;
    return HUNCH_OK;
}
