#include "tools/common/output.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "core/text/json.h"
#include "core/text/text.h"
#include "tools/common/command.h"
#include "tools/common/safe_output.h"
#include "tools/common/terminal.h"

// For a program that runs this one, as the Python package does.
static bool speaks_json(void) {
    const char *form = getenv("HUNCH_MESSAGES");
    return form && strcmp(form, "json") == 0;
}

// With HUNCH_OK it is a warning.
static void print_message(hunch_status status, const char *message) {
    fflush(stdout); // Keeps results and messages in order where both go to one place.
    cli_progress_clear();
    if (!speaks_json()) {
        fprintf(stderr, "%s: %s%s\n", cli_this_program.name, status ? "" : "warning: ", message);
        return;
    }
    json_t *text = hn_json_text(message);
    cli_json_write(stderr,
                   status ? json_pack("{so si}", "error", text, "status", (int)status)
                          : json_pack("{so}", "warning", text),
                   NULL);
}

static HN_PRINTF(2, 0) void format_message(hunch_status status, const char *format,
                                           va_list values) {
    char message[2 * sizeof(hunch_error)];
    vsnprintf(message, sizeof message, format, values);
    hn_text_make_plain(message);
    print_message(status, message);
}

int cli_report(hunch_status status, const hunch_error *error) {
    if (status == HUNCH_OK) {
        return CLI_EXIT_OK;
    }
    print_message(status, error->message);
    return CLI_EXIT_FAILURE;
}

int cli_bad_usage(const char *format, ...) {
    va_list values;
    va_start(values, format);
    format_message(HUNCH_ERROR_ARGUMENT, format, values);
    va_end(values);
    return CLI_EXIT_USAGE;
}

void cli_warn(const char *format, ...) {
    va_list values;
    va_start(values, format);
    format_message(HUNCH_OK, format, values);
    va_end(values);
}

static void show_warning(void *context, const char *message) {
    (void)context;
    cli_warn("%s", message);
}

static void tell_step(void *context, const char *stage, size_t done, size_t total) {
    (void)context;
    if (done % (total / 200 + 1) == 0 || done == total) {
        cli_json_write(stderr,
                       json_pack("{so sI sI}", "stage", hn_json_text(stage), "done",
                                 (json_int_t)done, "total", (json_int_t)total),
                       NULL);
    }
}

hn_progress cli_progress(void) {
    hn_progress progress = speaks_json() ? (hn_progress){.step = tell_step} : cli_progress_bar();
    progress.warn = show_warning;
    return progress;
}

void cli_print_plain(const char *text) {
    char plain[PATH_MAX];
    snprintf(plain, sizeof plain, "%s", text);
    hn_text_make_plain(plain);
    fputs(plain, stdout);
}

hunch_status cli_flush(hunch_error *error) {
    if (fflush(stdout) != 0 || fflush(cli_raw_output()) != 0) {
        return hn_fail_errno(error, "standard output");
    }
    return ferror(stdout) || ferror(cli_raw_output())
               ? hn_fail(error, HUNCH_ERROR_IO, "standard output: a write failed")
               : HUNCH_OK;
}

void cli_json_set(json_t **object, const char *key, json_t *value) {
    if (json_object_set_new(*object, key, value) != 0) {
        json_decref(*object);
        *object = NULL;
    }
}

hunch_status cli_json_write(FILE *stream, json_t *value, hunch_error *error) {
    char *line = value ? json_dumps(value, JSON_REAL_PRECISION(9)) : NULL;
    json_decref(value);
    if (!line) {
        return hn_out_of_memory(error);
    }
    fprintf(stream, "%s\n", line);
    free(line);
    return HUNCH_OK;
}

hunch_status cli_json_print(json_t *value, hunch_error *error) {
    HN_TRY(cli_json_write(stdout, value, error));
    return cli_flush(error);
}
