// hunch export: records as a table.
#include "tools/common/export/export.h"

#include <string.h>

#include "core/origin.h"
#include "policy/record/identity.h"
#include "tools/common/output.h"
#include "tools/hunch/inputs.h"

enum {
    RECORDS,
    FORMAT,
    OUTPUT,
    LOCATION,
    DATE,
    MODEL
};

static const cli_flag flags[] = {
    [RECORDS] = {.value = "RECORDS", .required = true, .help = "A file of records"},
    [FORMAT] = {.name = "format",
                .value = "FORMAT",
                CLI_CHOICES(hn_export_format_names),
                .fallback = "csv",
                .help = "Every record for a spreadsheet, eBird Record Format, or Darwin Core"},
    [OUTPUT] = {.name = "output",
                .letter = 'o',
                .value = "FILE",
                .type = CLI_OUTPUT,
                .help = "The file to write (default: standard output)"},
    [LOCATION] = {.name = "location", .value = "NAME", .help = "What to call the place"},
    [DATE] = {.name = "date", .value = "YYYY-MM-DD", .help = "The day of any photo that has none"},
    [MODEL] = {.name = "model",
               .value = "MODEL",
               .help = "Gives species' names to records that lack them (default: birds-small, if "
                       "it is installed)"},
};

static bool is_date(const char *text) {
    char typed[32];
    time_t noon = 0;
    hunch_origin again = {0};
    snprintf(typed, sizeof typed, "%sT12:00:00", text);
    const bool parsed = hn_time_parse(typed, &noon);
    hn_origin_date(&again, noon);
    return parsed && strncmp(again.time, typed, strlen(typed)) == 0;
}

static hunch_status write_out(cli_inputs *inputs, const cli_value *args, hunch_error *error) {
    hn_export export = {args[RECORDS].text, (hn_export_format)args[FORMAT].integer,
                        .location = args[LOCATION].text, .date = args[DATE].text,
                        .progress = cli_progress()};
    hunch_records *records = NULL; // So that a wrong path is found before anything is written.
    HN_TRY(hunch_records_open(export.records, &records, error));
    hunch_records_free(records);
    HN_TRY(cli_check_replaceable(args[OUTPUT].text, error));
    if (args[MODEL].given) {
        HN_TRY(cli_open_model(inputs, args[MODEL].text, error));
    } else if (export.format != HN_EXPORT_CSV) {
        cli_open_model(inputs, "birds-small", NULL);
    }
    export.model = inputs->model;
    return args[OUTPUT].given ? hn_file_replace(args[OUTPUT].text, hn_export_write, &export, error)
                              : hn_export_write(stdout, &export, error);
}

static int run(const cli_value *args) {
    hunch_error error;
    if (args[DATE].given && !is_date(args[DATE].text)) {
        return cli_bad_usage("--date: expected a day such as 2026-03-14");
    }
    if (hn_check_record_name(args[LOCATION].text, "--location", &error) != HUNCH_OK) {
        return cli_bad_usage("%s", error.message);
    }
    cli_inputs inputs = {0};
    const hunch_status status = write_out(&inputs, args, &error);
    cli_close(&inputs);
    return cli_report(status, &error);
}

const cli_command cli_export_command = {
    .name = "export",
    .summary = "Write records as a table, for a spreadsheet, eBird or Darwin Core",
    .details =
        "For eBird and Darwin Core each finished case counts once, as it was last corrected.\n\n"
        "  hunch export cases.jsonl --format ebird --location \"My garden\" -o ebird.csv\n",
    CLI_FLAGS(flags),
    .run = run,
};
