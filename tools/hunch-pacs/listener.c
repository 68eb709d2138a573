// The first process. It reads nothing from the network: each caller gets a process of its own, and
// so does the sender. All of them end when this one does, however that is.
#include <arpa/inet.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tools/common/output.h"
#include "tools/hunch-pacs/pacs.h"

enum {
    MOST_CALLS = 32,
};

typedef struct call {
    pid_t process; // 0 for a free place.
    size_t number;
    _Atomic bool admitted; // Its process sets this.
} call;

typedef struct listener {
    const pacs_settings *settings;
    int socket;
    call *calls; // [MOST_CALLS] In memory that the processes share.
    size_t count;
    pid_t sender;
    time_t sender_started;
} listener;

static volatile sig_atomic_t ended;

static void end(int number) {
    (void)number;
    ended = true;
}

// As fork.
static pid_t spawn(const listener *l) {
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        prctl(PR_SET_DUMPABLE, 0); // A core dump would leave a patient's film on the disk.
        close(l->socket);
        if (getppid() != parent) {
            _exit(EXIT_FAILURE);
        }
    }
    return child;
}

static void reap(listener *l) {
    for (pid_t gone; (gone = waitpid(-1, NULL, WNOHANG)) > 0;) {
        l->sender = gone == l->sender ? 0 : l->sender;
        for (call *c = l->calls; c < l->calls + MOST_CALLS; c++) {
            c->process = c->process == gone ? 0 : c->process;
        }
    }
}

// Strangers cannot keep a modality out: the one that has waited longest makes room.
static call *find_room(const listener *l) {
    call *oldest = NULL;
    for (call *c = l->calls; c < l->calls + MOST_CALLS; c++) {
        if (!c->process) {
            return c;
        }
        oldest = !c->admitted && (!oldest || c->number < oldest->number) ? c : oldest;
    }
    if (oldest) {
        kill(oldest->process, SIGKILL);
    }
    return oldest;
}

static void answer(listener *l) {
    struct sockaddr_in from = {0};
    const int socket =
        accept4(l->socket, (struct sockaddr *)&from, &(socklen_t){sizeof from}, SOCK_CLOEXEC);
    call *room = socket < 0 ? NULL : find_room(l);
    if (room) {
        room->admitted = false;
        room->number = l->count++;
        const pid_t child = spawn(l);
        if (child == 0) {
            pacs_take_films(l->settings, socket, from.sin_addr, &room->admitted);
            _exit(EXIT_SUCCESS);
        }
        room->process = child > 0 ? child : 0;
    }
    close(socket);
}

static hunch_status open_port(listener *l, hunch_error *error) {
    struct sockaddr_in address = l->settings->address;
    l->socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (l->socket < 0 ||
        setsockopt(l->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(l->socket, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(l->socket, SOMAXCONN) != 0 ||
        getsockname(l->socket, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0) {
        return hn_fail(error, HUNCH_ERROR_IO, "%s:%u: %m", inet_ntoa(address.sin_addr),
                       ntohs(address.sin_port));
    }
    printf("%s@%s:%u\n", l->settings->title, inet_ntoa(address.sin_addr), ntohs(address.sin_port));
    return cli_flush(error);
}

static void keep_sending(listener *l) {
    if (l->settings->results && l->sender <= 0 && time(NULL) != l->sender_started) {
        l->sender_started = time(NULL);
        l->sender = spawn(l);
        if (l->sender == 0) {
            pacs_send_results(l->settings);
        }
    }
}

hunch_status pacs_run(const pacs_settings *settings, hunch_error *error) {
    listener l = {settings, .socket = -1};
    l.calls = mmap(NULL, MOST_CALLS * sizeof *l.calls, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (l.calls == MAP_FAILED) {
        return hn_out_of_memory(error);
    }
    umask(S_IRWXG | S_IRWXO);
    signal(SIGPIPE, SIG_IGN);
    sigaction(SIGINT, &(struct sigaction){.sa_handler = end}, NULL);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = end}, NULL);
    HN_TRY(settings->results ? pacs_claim_folder(settings->results, &(int){0}, error) : HUNCH_OK);
    if (settings->films) {
        HN_TRY(pacs_claim_folder(settings->films, &(int){0}, error));
        pacs_clear_drafts(settings->films);
        HN_TRY(open_port(&l, error));
    }
    while (!ended) {
        keep_sending(&l);
        const bool called = poll(&(struct pollfd){l.socket, .events = POLLIN}, 1, 1000) > 0;
        reap(&l);
        if (called) {
            answer(&l);
        }
    }
    return HUNCH_OK;
}
