// Linux tells a parent of every child that has called exec. So the program's parent is a go-between
// that shares the host's memory and never calls exec, made to end without a signal:
//
//     caller ─thread─▶ exchange ─clone─▶ go_between ─posix_spawn─▶ program
//
// The clone suspends its maker and needs all signals blocked. The thread spares the caller both.
#include "runtime/image/isolate.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdalign.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    GO_BETWEEN_STACK = 64 << 10,
};

// By glibc's other name, since ThreadSanitizer takes every call of clone for a fork.
extern __typeof__(clone) plain_clone __asm__("__clone");

typedef struct run {
    char *const *arguments;
    hn_input input;
    int file;
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    hn_outcome outcome;
    int failure; // An errno.
} run;

static int exit_of(int status) {
    return WIFEXITED(status) ? WEXITSTATUS(status) : HN_EXIT_SIGNAL + WTERMSIG(status);
}

static int go_between(void *context) {
    const run *r = context;
    // SIG_DFL, in its own copy of the handlers. A wrapper of sigaction might note it as the host's.
    syscall(SYS_rt_sigaction, SIGCHLD, (uint64_t[4]){0}, NULL, sizeof(uint64_t));
    pid_t program = 0;
    int status = 0;
    if (posix_spawnp(&program, r->arguments[0], &r->files, &r->attributes, r->arguments, environ) ||
        waitpid(program, &status, 0) != program) {
        return HN_EXIT_NOT_STARTED;
    }
    return exit_of(status);
}

static bool write_input(const run *r) {
    for (size_t done = 0; done < r->input.given;) {
        const ssize_t written = write(r->file, r->input.data + done, r->input.given - done);
        if (written < 0) {
            return false;
        }
        done += (size_t)written;
    }
    return ftruncate(r->file, (off_t)r->input.size) == 0;
}

// In a process group of its own, the program is deaf to a Ctrl-C that is meant for the host.
static bool prepare(run *r) {
    sigset_t signals;
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&r->attributes, &signals);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&r->attributes, &signals);
    posix_spawnattr_setflags(&r->attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                                 POSIX_SPAWN_SETPGROUP);
    return posix_spawn_file_actions_adddup2(&r->files, r->file, STDIN_FILENO) == 0 &&
           posix_spawn_file_actions_addopen(&r->files, STDOUT_FILENO, "/dev/null", O_RDWR, 0) ==
               0 &&
           posix_spawn_file_actions_adddup2(&r->files, STDOUT_FILENO, STDERR_FILENO) == 0 &&
           posix_spawn_file_actions_addclosefrom_np(&r->files, STDERR_FILENO + 1) == 0;
}

static bool run_program(run *r) {
    alignas(max_align_t) char stack[GO_BETWEEN_STACK];
    const pid_t child =
        plain_clone(go_between, stack + sizeof stack, CLONE_VM | CLONE_VFORK | CLONE_FILES, r);
    int status = 0;
    if (child < 0 || waitpid(child, &status, __WCLONE) != child) {
        return false;
    }
    r->outcome.exit = exit_of(status);
    return true;
}

static bool map_output(run *r) {
    return r->outcome.exit != 0 ||
           hn_descriptor_map(r->file, "", SIZE_MAX, &r->outcome.output, NULL) == HUNCH_OK;
}

static void *exchange(void *context) {
    run *r = context;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    posix_spawn_file_actions_init(&r->files);
    posix_spawnattr_init(&r->attributes);
    r->file = memfd_create("hunch", MFD_CLOEXEC);
    if (r->file < 0 || !write_input(r) || !prepare(r) || !run_program(r) || !map_output(r)) {
        r->failure = errno ? errno : ENOMEM;
    }
    if (r->file >= 0) {
        close(r->file);
    }
    posix_spawnattr_destroy(&r->attributes);
    posix_spawn_file_actions_destroy(&r->files);
    return NULL;
}

hunch_status hn_run_isolated(char *const arguments[], hn_input input, hn_outcome *outcome,
                             hunch_error *error) {
    run r = {.arguments = arguments, .input = input};
    pthread_t thread;
    const int refusal = pthread_create(&thread, NULL, exchange, &r);
    if (!refusal) {
        pthread_join(thread, NULL);
    }
    errno = refusal ? refusal : r.failure;
    if (errno) {
        return hn_fail_errno(error, arguments[0]);
    }
    *outcome = r.outcome;
    return HUNCH_OK;
}
