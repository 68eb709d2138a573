// Results on standard output, and messages on standard error.
#ifndef HUNCH_TOOLS_COMMON_OUTPUT_H
#define HUNCH_TOOLS_COMMON_OUTPUT_H

#include <stdio.h>

#include "core/progress.h"
#include "core/text/json.h"

// Prints the message if `status` is a failure. Returns the exit status that it calls for.
int cli_report(hunch_status status, const hunch_error *error);

// Prints one line, and returns the exit status for bad usage.
int cli_bad_usage(const char *format, ...) HN_PRINTF(1, 2);

void cli_warn(const char *format, ...) HN_PRINTF(1, 2);

// The terminal's progress bar, and warnings through cli_warn.
hn_progress cli_progress(void);

// Prints text from outside, such as a file's name, with control characters as '?'.
void cli_print_plain(const char *text);

static inline const char *cli_plural(size_t count) {
    return count == 1 ? "" : "s";
}

// Sends on what was printed, and fails if any of it so far could not be written. Every command is
// checked with this at exit.
hunch_status cli_flush(hunch_error *error);

// As hn_json_append, for a member of an object.
void cli_json_set(json_t **object, const char *key, json_t *value);

static inline void cli_json_omit_null(json_t *object, const char *key) {
    if (json_is_null(json_object_get(object, key))) {
        json_object_del(object, key);
    }
}

// Writes `value` on one line and releases it. Numbers get 9 digits, which keep any float exactly.
// NULL, as jansson gives when memory runs out, is an error. The stream remembers a failed write.
hunch_status cli_json_write(FILE *stream, json_t *value, hunch_error *error);

// The same on standard output, which it flushes, so that a program in a pipe gets each line at
// once.
hunch_status cli_json_print(json_t *value, hunch_error *error);

#endif
