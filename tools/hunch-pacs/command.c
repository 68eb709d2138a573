// hunch-pacs: its flags.
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "core/text/typed.h"
#include "tools/common/command.h"
#include "tools/common/output.h"
#include "tools/hunch-pacs/pacs.h"

enum {
    FILMS,
    ALLOW,
    LISTEN,
    PORT,
    RESULTS,
    ARCHIVE,
    TITLE,
    CERTIFICATE,
    KEY,
    TRUST,
};

static const cli_flag flags[] = {
    [FILMS] = {.name = "films",
               .value = "DIR",
               .help = "Take films into this folder, for hunch-ui --watch"},
    [ALLOW] = {.name = "allow",
               .value = "TITLE[@ADDRESS]",
               .repeats = true,
               .help = "Let this AE title call, from this IPv4 address if one is given"},
    [LISTEN] = {.name = "listen",
                .value = "ADDRESS",
                .fallback = "127.0.0.1",
                .help = "Listen on this IPv4 address"},
    [PORT] = {.name = "port",
              .value = "N",
              .type = CLI_INTEGER,
              .most = UINT16_MAX,
              .fallback = "11112",
              .help = "0 takes any free port"},
    [RESULTS] = {.name = "results",
                 .value = "DIR",
                 .help = "Send the results that --dicom writes into this folder"},
    [ARCHIVE] = {.name = "archive", .value = "TITLE@HOST:PORT", .help = "Where to send them"},
    [TITLE] = {.name = "title",
               .value = "TITLE",
               .fallback = "HUNCH",
               .help = "This program's own AE title"},
    [CERTIFICATE] = {.name = "certificate",
                     .value = "FILE",
                     .help = "Use TLS both ways, with this certificate, in PEM"},
    [KEY] = {.name = "key", .value = "FILE", .help = "Its private key, with no password"},
    [TRUST] = {.name = "trust",
               .value = "FILE",
               .help = "The certificates that vouch for callers and the archive"},
};

// PS3.5 6.2.
static hunch_status check_title(const char *title, hunch_error *error) {
    bool plain = *title && strlen(title) <= PACS_LONGEST_TITLE;
    for (const char *at = title; *at; at++) {
        plain &= *at >= ' ' && *at <= '~' && *at != '\\';
    }
    return plain ? HUNCH_OK
                 : hn_invalid(error, "\"%s\" is no AE title, which is 1 to 16 characters of ASCII",
                              title);
}

// Cuts the text at the last such mark, and gives what followed, or NULL.
static char *split(char *text, char mark) {
    char *at = text ? strrchr(text, mark) : NULL;
    if (at) {
        *at++ = '\0';
    }
    return at;
}

static hunch_status read_address(const char *text, struct in_addr *address, hunch_error *error) {
    return inet_pton(AF_INET, text, address) == 1
               ? HUNCH_OK
               : hn_invalid(error, "expected an address such as 10.0.0.5, not \"%s\"", text);
}

static hunch_status read_caller(char *text, pacs_caller *caller, hunch_error *error) {
    const char *address = split(text, '@');
    const char *title = hn_text_trim(text);
    HN_TRY(check_title(title, error));
    snprintf(caller->title, sizeof caller->title, "%s", title);
    return address ? read_address(address, &caller->address, error) : HUNCH_OK;
}

static hunch_status read_archive(char *text, pacs_archive *archive, hunch_error *error) {
    char *host = split(text, '@');
    const char *port = split(host, ':');
    char *end = NULL;
    const long number = port ? strtol(port, &end, 10) : 0;
    if (number < 1 || number > UINT16_MAX || *end || !*host || strlen(host) > 57 ||
        strchr(host, ':')) {
        return hn_invalid(error, "expected TITLE@HOST:PORT, such as ORTHANC@10.0.0.2:4242");
    }
    *archive = (pacs_archive){hn_text_trim(text), host, (unsigned)number};
    return check_title(archive->title, error);
}

static hunch_status check_pairs(const cli_value *args, hunch_error *error) {
    static const size_t needs[][2] = {{FILMS, ALLOW},     {ALLOW, FILMS},     {LISTEN, FILMS},
                                      {PORT, FILMS},      {RESULTS, ARCHIVE}, {ARCHIVE, RESULTS},
                                      {CERTIFICATE, KEY}, {KEY, TRUST},       {TRUST, CERTIFICATE}};
    for (size_t i = 0; i < HN_COUNT(needs); i++) {
        if (args[needs[i][0]].given && !args[needs[i][1]].given) {
            return hn_invalid(error, "--%s needs --%s", flags[needs[i][0]].name,
                              flags[needs[i][1]].name);
        }
    }
    return args[FILMS].given || args[RESULTS].given
               ? HUNCH_OK
               : hn_invalid(error, "give --films, --results or both");
}

static hunch_status copy(hn_arena *arena, const char *text, char **copied, hunch_error *error) {
    *copied = hn_arena_printf(arena, "%s", text);
    return *copied ? HUNCH_OK : hn_out_of_memory(error);
}

static hunch_status read_settings(const cli_value *args, hn_arena *arena, pacs_settings *s,
                                  hunch_error *error) {
    char *text = NULL;
    pacs_caller *callers = NULL;
    HN_TRY(check_pairs(args, error));
    HN_TRY(HN_ALLOC(arena, callers, args[ALLOW].count, error));
    HN_TRY(copy(arena, args[TITLE].text, &text, error));
    *s = (pacs_settings){
        .title = hn_text_trim(text),
        .tls = {args[CERTIFICATE].text, args[KEY].text, args[TRUST].text},
        .films = args[FILMS].text,
        .address = {.sin_family = AF_INET, .sin_port = htons((uint16_t)args[PORT].integer)},
        .callers = callers,
        .caller_count = args[ALLOW].count,
        .results = args[RESULTS].text,
    };
    HN_TRY(hn_within("--title", check_title(s->title, error), error));
    HN_TRY(
        hn_within("--listen", read_address(args[LISTEN].text, &s->address.sin_addr, error), error));
    for (size_t i = 0; i < args[ALLOW].count; i++) {
        HN_TRY(copy(arena, args[ALLOW].all[i].text, &text, error));
        HN_TRY(hn_within("--allow", read_caller(text, &callers[i], error), error));
    }
    if (!args[ARCHIVE].given) {
        return HUNCH_OK;
    }
    HN_TRY(copy(arena, args[ARCHIVE].text, &text, error));
    return hn_within("--archive", read_archive(text, &s->archive, error), error);
}

static int run(const cli_value *args) {
    hn_arena arena = {0};
    pacs_settings settings;
    hunch_error error;
    int exit_status = CLI_EXIT_OK;
    if (read_settings(args, &arena, &settings, &error) != HUNCH_OK) {
        exit_status = cli_bad_usage("%s (see hunch-pacs --help)", error.message);
    } else if (settings.tls.certificate && !pacs_check_tls(settings.tls, &error)) {
        exit_status = cli_report(error.status, &error);
    } else {
        exit_status = cli_report(pacs_run(&settings, &error), &error);
    }
    hn_arena_free(&arena);
    return exit_status;
}

static const cli_command command = {
    .summary = "Take films from a modality, and send results to an archive",
    .details =
        "  hunch-pacs --films films --allow XRAY1 --results results --archive PACS@10.0.0.2:104\n"
        "  hunch-ui chest --watch films --dicom results\n",
    CLI_FLAGS(flags),
    .run = run,
};

const cli_program cli_this_program = {
    .name = "hunch-pacs",
    .purpose = "take films from a modality, and send results to an archive",
    .introduction = "It prints the address to send films to, and runs until it is interrupted.\n",
    .commands = (const cli_command *const[]){&command},
    .command_count = 1,
};
