// hunch-ui: its flags, and its life from start to signal.
#include <arpa/inet.h>
#include <ifaddrs.h>
#include <malloc.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tools/common/command.h"
#include "tools/common/output.h"
#include "tools/hunch-ui/cases.h"
#include "tools/hunch-ui/server.h"

enum {
    MODEL,
    POLICY,
    RECORD,
    BY,
    CAPTURE,
    WATCH,
    DICOM,
    ALLOW_USER,
    LISTEN,
    PORT,
    THREADS,
};

static const cli_flag flags[] = {
    [MODEL] = CLI_MODEL_OPERAND,
    [POLICY] = CLI_POLICY_FLAG,
    [RECORD] = {.name = "record",
                .value = "FILE",
                .fallback = "cases.jsonl",
                .help = "Where saved cases go"},
    [BY] = {.name = "by", .value = "NAME", .help = "Who answers, for the records"},
    [CAPTURE] =
        {.name = "capture",
         .value = "COMMAND",
         .help =
             "Add a shutter button. The shell command writes an image to standard output: rpicam-still -n -o -"},
    [WATCH] = {.name = "watch",
               .value = "DIR",
               .help = "Offer each image that is written into this folder"},
    [DICOM] = CLI_DICOM_FLAG,
    [ALLOW_USER] =
        {.name = "allow-user",
         .value = "USER",
         .help =
             "Let this user of the machine in without the token, as you are: a name or a number"},
    [LISTEN] =
        {.name = "listen",
         .value = "ADDRESS",
         .help =
             "Listen on this IPv4 address, not 127.0.0.1, and ask every browser for a token that is printed at start"},
    [PORT] = {.name = "port",
              .value = "N",
              .type = CLI_INTEGER,
              .most = UINT16_MAX,
              .fallback = "8642",
              .help = "0 takes any free port"},
    [THREADS] = CLI_THREADS_FLAG,
};

static hunch_status read_user(const char *name, uid_t *user, hunch_error *error) {
    const struct passwd *entry = name ? getpwnam(name) : NULL;
    if (entry || !name) {
        *user = entry ? entry->pw_uid : UI_NO_USER;
        return HUNCH_OK;
    }
    char *end = NULL;
    const long number = strtol(name, &end, 10);
    if (*end || number < 0 || number > INT32_MAX) {
        return ui_bad_request(error, "--allow-user: there is no user \"%s\"", name);
    }
    *user = (uid_t)number;
    return HUNCH_OK;
}

static void announce(void *context, const char *stage, size_t done, size_t total) {
    static bool said;
    (void)context, (void)stage;
    if (!said && total > done + 16) {
        said = fputs("Indexing the records, once. This takes a little while.\n", stderr) >= 0;
    }
}

static hunch_status choose_visitors(const cli_value *args, ui_server *server, hunch_error *error) {
    server->trusted[0] = args[LISTEN].given ? UI_NO_USER : geteuid();
    UI_TRY(read_user(args[ALLOW_USER].text, &server->trusted[1], error));
    server->address = (struct sockaddr_in){.sin_family = AF_INET,
                                           .sin_port = htons((uint16_t)args[PORT].integer)};
    const char *host = args[LISTEN].given ? args[LISTEN].text : "127.0.0.1";
    if (inet_pton(AF_INET, host, &server->address.sin_addr) != 1) {
        return ui_bad_request(error, "--listen: expected an address such as 10.42.0.1, not \"%s\"",
                              host);
    }
    return HUNCH_OK;
}

static void print_link(const ui_server *server, struct in_addr host) {
    const bool token = server->trusted[0] == UI_NO_USER;
    printf("http://%s:%u/%s%s\n", inet_ntoa(host), ntohs(server->address.sin_port),
           token ? "?token=" : "", token ? server->app->token.text : "");
}

// Standard output has only links, one for each address that is served.
static void print_links(const ui_server *server) {
    struct ifaddrs *all = NULL;
    if (server->address.sin_addr.s_addr != htonl(INADDR_ANY) || getifaddrs(&all) != 0) {
        print_link(server, server->address.sin_addr);
    }
    for (const struct ifaddrs *each = all; each; each = each->ifa_next) {
        if (each->ifa_addr && each->ifa_addr->sa_family == AF_INET) {
            print_link(server, ((const struct sockaddr_in *)each->ifa_addr)->sin_addr);
        }
    }
    freeifaddrs(all);
    fflush(stdout);
}

static hunch_status serve(ui_server *server, const ui_options *options, hunch_error *error) {
    // Set before any thread is made, so that these reach sigwait alone.
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &endings, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGIO, SIG_IGN);

    // Otherwise the heap of each connection's thread keeps the room that its largest picture took.
    mallopt(M_MMAP_THRESHOLD, 1 << 20);

    UI_TRY(ui_app_open(server->app, options, error));
    UI_TRY(ui_server_start(server, error));
    if (server->trusted[0] != UI_NO_USER) {
        fprintf(stderr, "Other users of this machine need the token %s.\n",
                server->app->token.text);
    }
    fprintf(stderr, "Saved cases go to %s. Ctrl-C stops. Open this in a browser:\n",
            options->record);
    print_links(server);
    sigwait(&endings, &(int){0});
    ui_server_stop(server);

    size_t count = 0;
    if (ui_cases_save_unfinished(server->app->cases, &count, error) != HUNCH_OK) {
        fputs("Not every unfinished case is in the records. All come back at the next start.\n",
              stderr);
        return error->status;
    }
    if (count > 0) {
        fprintf(stderr, "Saved %zu unfinished case%s.\n", count, count == 1 ? "" : "s");
    }
    return HUNCH_OK;
}

static int run(const cli_value *args) {
    const ui_options options = {.model = args[MODEL].text,
                                .policy = args[POLICY].text,
                                .record = args[RECORD].text,
                                .capture = args[CAPTURE].text,
                                .watch = args[WATCH].text,
                                .dicom = args[DICOM].text,
                                .author = args[BY].text,
                                .threads = args[THREADS].integer,
                                .progress = {.step = announce, .warn = cli_progress().warn}};
    ui_app app = {0};
    ui_server server = {.app = &app};
    hunch_error error;
    if (choose_visitors(args, &server, &error) != HUNCH_OK) {
        return cli_bad_usage("%s (see hunch-ui --help)", error.message);
    }
    const int exit_status = cli_report(serve(&server, &options, &error), &error);
    ui_app_close(&app);
    return exit_status;
}

static const cli_command command = {
    .summary = "Serve a page for looking at an image and answering a model's questions by touch",
    CLI_FLAGS(flags),
    .run = run,
};

const cli_program cli_this_program = {
    .name = "hunch-ui",
    .purpose = "answer a model's questions on a touch screen",
    .introduction = "It prints a link to open in a browser, and runs until it is interrupted.\n",
    .commands = (const cli_command *const[]){&command},
    .command_count = 1,
};
