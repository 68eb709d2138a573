// hunch-ui: its flags, and its life from start to signal.
#include <arpa/inet.h>
#include <getopt.h>
#include <ifaddrs.h>
#include <malloc.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tools/hunch-ui/cases.h"
#include "tools/hunch-ui/server.h"

static const char help[] =
    "Serve a page for looking at an image and answering a model's questions by touch.\n"
    "\n"
    "Usage: hunch-ui MODEL [FLAGS]\n"
    "\n"
    "  MODEL                     A .hunch file, or the name of an installed model\n"
    "      --policy FILE         The costs, budget and policy (default: the model's)\n"
    "      --record FILE         Where saved cases go (default: cases.jsonl)\n"
    "      --by NAME             Who answers, for the records\n"
    "      --capture COMMAND     Add a shutter button. The shell command writes an\n"
    "                            image to standard output: rpicam-still -n -o -\n"
    "      --watch DIR           Offer each image that is written into this folder\n"
    "      --allow-user USER     Let this user of the machine in without the token, as\n"
    "                            you are: a name or a number\n"
    "      --listen ADDRESS      Listen on this IPv4 address, not 127.0.0.1, and ask\n"
    "                            every browser for a token that is printed at start\n"
    "      --port N              0 takes any free port (default: 8642)\n"
    "      --threads N           How many threads to use (default: one for each core)\n"
    "      --version             Give the version\n"
    "  -h, --help                Show this help\n";

enum {
    POLICY,
    RECORD,
    BY,
    CAPTURE,
    WATCH,
    ALLOW_USER,
    LISTEN,
    PORT,
    THREADS,
    VERSION,
    HELP,
    MODEL,
    ARGUMENT_COUNT
};

static const struct option flags[ARGUMENT_COUNT] = {
    [POLICY] = {.name = "policy", .has_arg = required_argument},
    [RECORD] = {.name = "record", .has_arg = required_argument},
    [BY] = {.name = "by", .has_arg = required_argument},
    [ALLOW_USER] = {.name = "allow-user", .has_arg = required_argument},
    [CAPTURE] = {.name = "capture", .has_arg = required_argument},
    [WATCH] = {.name = "watch", .has_arg = required_argument},
    [LISTEN] = {.name = "listen", .has_arg = required_argument},
    [PORT] = {.name = "port", .has_arg = required_argument},
    [THREADS] = {.name = "threads", .has_arg = required_argument},
    [VERSION] = {.name = "version"},
    [HELP] = {.name = "help"},
};

// Leaves NULL in `args` for each that is not given.
static hunch_status read_arguments(int argc, char **argv, const char **args, hunch_error *error) {
    while (optind < argc) {
        const char *word = argv[optind];
        int index = HELP;
        const int code = getopt_long(argc, argv, "-:h", flags, &index);
        if (code == -1) { // At "--".
            args[MODEL] = args[MODEL] ? args[MODEL] : argv[optind++];
            return optind < argc ? ui_bad_request(error, "unexpected argument \"%s\"", argv[optind])
                                 : HUNCH_OK;
        }
        index = code == 1 ? MODEL : index;
        // getopt accepts abbreviations, which would break scripts as soon as a flag was added.
        if (code == '?' || (code == 0 && strcspn(word + 2, "=") != strlen(flags[index].name))) {
            return ui_bad_request(error, "unknown flag \"%s\"", word);
        }
        if (code == ':' || (flags[index].has_arg && (!optarg || !*optarg))) {
            return ui_bad_request(error, "%s needs a value", word);
        }
        if (args[index]) {
            return ui_bad_request(
                error, index == MODEL ? "unexpected argument \"%s\"" : "%s is given twice", word);
        }
        args[index] = optarg ? optarg : "";
    }
    return HUNCH_OK;
}

static hunch_status read_number(const char *const *args, size_t flag, long least, long most,
                                size_t *number, hunch_error *error) {
    if (!args[flag]) {
        return HUNCH_OK;
    }
    char *end = NULL;
    const long value = strtol(args[flag], &end, 10);
    if (*end || value < least || value > most) {
        return ui_bad_request(error, "--%s: expected a whole number from %ld to %ld, not \"%s\"",
                              flags[flag].name, least, most, args[flag]);
    }
    *number = (size_t)value;
    return HUNCH_OK;
}

static hunch_status read_user(const char *const *args, uid_t *user, hunch_error *error) {
    const char *name = args[ALLOW_USER];
    const struct passwd *entry = name ? getpwnam(name) : NULL;
    size_t number = entry ? entry->pw_uid : UI_NO_USER;
    if (!entry && read_number(args, ALLOW_USER, 0, INT32_MAX, &number, error) != HUNCH_OK) {
        return ui_bad_request(error, "--allow-user: there is no user \"%s\"", name);
    }
    *user = (uid_t)number;
    return HUNCH_OK;
}

static void warn(void *context, const char *message) {
    (void)context;
    fprintf(stderr, "hunch-ui: warning: %s\n", message);
}

static void announce(void *context, const char *stage, size_t done, size_t total) {
    static bool said;
    (void)context, (void)stage;
    if (!said && total > done + 16) {
        said = fputs("Indexing the records, once. This takes a little while.\n", stderr) >= 0;
    }
}

static hunch_status understand(const char *const *args, ui_options *options, ui_server *server,
                               hunch_error *error) {
    struct sockaddr_in *address = &server->address;
    if (!args[MODEL]) {
        return ui_bad_request(error, "MODEL is missing");
    }
    *options = (ui_options){.model = args[MODEL],
                            .policy = args[POLICY],
                            .record = args[RECORD] ? args[RECORD] : "cases.jsonl",
                            .capture = args[CAPTURE],
                            .watch = args[WATCH],
                            .author = args[BY],
                            .progress = {.step = announce, .warn = warn}};
    server->trusted[0] = args[LISTEN] ? UI_NO_USER : geteuid();
    UI_TRY(read_user(args, &server->trusted[1], error));
    size_t port = 8642;
    UI_TRY(read_number(args, PORT, 0, UINT16_MAX, &port, error));
    UI_TRY(read_number(args, THREADS, 1, 1024, &options->threads, error));
    *address = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    if (inet_pton(AF_INET, args[LISTEN] ? args[LISTEN] : "127.0.0.1", &address->sin_addr) != 1) {
        return ui_bad_request(error, "--listen: expected an address such as 10.42.0.1, not \"%s\"",
                              args[LISTEN]);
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
    signal(SIGXFSZ, SIG_IGN);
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

int main(int argc, char **argv) {
    const char *args[ARGUMENT_COUNT] = {0};
    ui_options options;
    ui_app app = {0};
    ui_server server = {.app = &app};
    hunch_error error;
    hunch_status status = read_arguments(argc, argv, args, &error);
    if (status == HUNCH_OK && args[HELP]) {
        return fputs(help, stdout) < 0;
    }
    if (status == HUNCH_OK && args[VERSION]) {
        return printf("hunch-ui %s\n", hunch_version()) < 0;
    }
    if (status != HUNCH_OK || understand(args, &options, &server, &error) != HUNCH_OK) {
        fprintf(stderr, "hunch-ui: %s (see hunch-ui --help)\n", error.message);
        return 2;
    }
    status = serve(&server, &options, &error);
    if (status != HUNCH_OK) {
        fprintf(stderr, "hunch-ui: %s\n", error.message);
    }
    ui_app_close(&app);
    return status != HUNCH_OK;
}
