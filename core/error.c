#include "core/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/text/text.h"

const char *hunch_version(void) {
    return HUNCH_VERSION;
}

void hn_error_set(hunch_error *error, hunch_status status, const char *format, ...) {
    if (!error) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    hn_text_make_plain(error->message);
    error->status = status;
}

void hn_error_set_errno(hunch_error *error, const char *path) {
    char buffer[128];
    hn_error_set(error, HUNCH_ERROR_IO, "%s: %s", path, strerror_r(errno, buffer, sizeof buffer));
}

void hn_error_prefix(hunch_error *error, const char *format, ...) {
    if (!error) {
        return;
    }
    const hunch_error inner = *error;
    char place[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    hn_error_set(error, inner.status, "%s: %s", place, inner.message);
}
