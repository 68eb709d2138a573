#include "tools/hunch/case/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t received, input_descriptor, empty_descriptor;

// A read that this interrupts starts again, on the empty file.
static void end_input(int number) {
    const int saved = errno;
    received = number;
    dup2(empty_descriptor, input_descriptor);
    errno = saved;
}

hunch_status cli_defer_interrupts(FILE *input, hunch_error *error) {
    static const int signals[] = {SIGINT, SIGHUP, SIGTERM};
    input_descriptor = fileno(input);
    empty_descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (empty_descriptor < 0) {
        return hn_fail_errno(error, "/dev/null");
    }
    const struct sigaction deferred = {.sa_handler = end_input, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < HN_COUNT(signals); i++) {
        struct sigaction before;
        sigaction(signals[i], NULL, &before);
        if (before.sa_handler != SIG_IGN) { // As under nohup.
            sigaction(signals[i], &deferred, NULL);
        }
    }
    return HUNCH_OK;
}

void cli_obey_interrupts(void) {
    if (received) {
        signal(received, SIG_DFL);
        raise(received);
    }
}
