#include "tools/hunch-ui/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    TIME_LIMIT = 30, // Seconds.
};

// In a process group of its own, and with the usual signals, not this program's. Returns an errno.
static int spawn(const char *command, int output, pid_t *child) {
    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    char *const words[] = {"sh", "-c", (char *)command, NULL};
    const int failure = posix_spawn(child, "/bin/sh", &files, &attributes, words, environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static time_t seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

// Reads until the output has ended and the command has too. `file` has room for the limit and one.
static hunch_status collect(int input, pid_t child, ui_bytes *file, int *outcome,
                            hunch_error *error) {
    struct pollfd output = {.fd = input, .events = POLLIN};
    for (const time_t start = seconds(); seconds() - start < TIME_LIMIT;) {
        if (output.fd < 0 && waitpid(child, outcome, WNOHANG) == child) {
            return HUNCH_OK;
        }
        if (poll(&output, 1, output.fd < 0 ? 5 : 1000) <= 0) {
            continue;
        }
        const ssize_t got =
            read(input, file->data + file->size, UI_MAX_IMAGE_BYTES + 1 - file->size);
        if (got <= 0) {
            output.fd = -1;
        } else if ((file->size += (size_t)got) > UI_MAX_IMAGE_BYTES) {
            return ui_fail(error, HUNCH_ERROR_LIMIT, "the capture command wrote more than %d MiB",
                           UI_MAX_IMAGE_MIB);
        }
    }
    return ui_fail(error, HUNCH_ERROR_IO, "the capture command took more than %d s", TIME_LIMIT);
}

static hunch_status finish(int input, pid_t child, ui_bytes *file, hunch_error *error) {
    int outcome = 0;
    const hunch_status status = collect(input, child, file, &outcome, error);
    if (status != HUNCH_OK) {
        kill(-child, SIGKILL);
        waitpid(child, NULL, 0);
        return status;
    }
    if (outcome != 0) {
        return ui_fail(error, HUNCH_ERROR_IO, "the capture command failed with status %d",
                       WIFEXITED(outcome) ? WEXITSTATUS(outcome) : 128 + WTERMSIG(outcome));
    }
    return file->size ? HUNCH_OK
                      : ui_fail(error, HUNCH_ERROR_IO,
                                "the capture command wrote no image to its standard output");
}

hunch_status ui_capture(const char *command, ui_bytes *file, hunch_error *error) {
    ui_bytes output = {.data = malloc(UI_MAX_IMAGE_BYTES + 1)}; // Only pages in use cost memory.
    int ends[2];
    if (!output.data || pipe2(ends, O_CLOEXEC) != 0) {
        free(output.data);
        return ui_fail(error, HUNCH_ERROR_IO, "the capture command cannot be run: %m");
    }
    pid_t child = 0;
    const int failure = spawn(command, ends[1], &child);
    close(ends[1]);
    errno = failure;
    const hunch_status status =
        failure ? ui_fail(error, HUNCH_ERROR_IO, "the capture command cannot be run: %m")
                : finish(ends[0], child, &output, error);
    close(ends[0]);
    if (status == HUNCH_OK) {
        *file = output;
    } else {
        free(output.data);
    }
    return status;
}
