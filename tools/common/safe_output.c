#include "tools/common/safe_output.h"

#include <string.h>
#include <unistd.h>

#include "core/text/text.h"

static FILE *raw;

// The start of a character of three bytes, which a write may end in the middle of.
static char held[HN_HAZARD_SIZE + 1];

static void pass_on(char byte) {
    const size_t count = strlen(held);
    if (count == 0 && (byte & 0xf0) != 0xe0) {
        putc(byte, raw);
        return;
    }
    held[count] = byte;
    if (count + 1 < HN_HAZARD_SIZE && (count == 0 || (byte & 0xc0) == 0x80)) {
        return;
    }
    const unsigned hazard = hn_text_hazard(held);
    const bool starts_another = count > 0 && (byte & 0xf0) == 0xe0;
    if (hazard) {
        fprintf(raw, "\\u%04x", hazard);
    } else {
        fwrite(held, 1, count + !starts_another, raw);
    }
    memset(held, 0, sizeof held);
    held[0] = (char)(starts_another ? byte : 0);
}

static ssize_t write_safely(void *cookie, const char *bytes, size_t size) {
    (void)cookie;
    for (size_t i = 0; i < size; i++) {
        pass_on(bytes[i]);
    }
    return fflush(raw) == 0 && !ferror(raw) ? (ssize_t)size : 0;
}

void cli_make_output_safe(void) {
    FILE *safe = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_safely});
    if (safe) {
        setvbuf(safe, NULL, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF, BUFSIZ);
        raw = stdout;
        stdout = safe;
    }
}

FILE *cli_raw_output(void) {
    return raw ? raw : stdout;
}
