#include "tools/common/terminal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PROGRESS_WIDTH = 24,
    PROGRESS_STEPS = 200,
    NOT_SHOWN = -1
};

// What the progress bar shows, out of PROGRESS_STEPS. A process has only the one terminal.
static int shown = NOT_SHOWN;

static bool takes_escape_codes(int file) {
    const char *term = getenv("TERM");
    return isatty(file) && !(term && strcmp(term, "dumb") == 0);
}

const char *cli_style(cli_look look) {
    static const char *const codes[] = {
        [CLI_PLAIN] = "\033[0m", [CLI_BOLD] = "\033[1m",   [CLI_DIM] = "\033[2m",
        [CLI_RED] = "\033[31m",  [CLI_GREEN] = "\033[32m", [CLI_YELLOW] = "\033[33m",
        [CLI_CYAN] = "\033[36m",
    };
    const char *no_color = getenv("NO_COLOR");
    return !(no_color && no_color[0]) && takes_escape_codes(STDOUT_FILENO) ? codes[look] : "";
}

static void draw_bar(FILE *stream, double fraction, int width) {
    const long filled = lround(fmin(fmax(fraction, 0), 1) * width);
    for (long i = 0; i < width; i++) {
        fputs(i < filled ? "█" : "░", stream);
    }
}

void cli_print_bar(double fraction, int width) {
    draw_bar(stdout, fraction, width);
}

void cli_progress_clear(void) {
    if (shown != NOT_SHOWN) {
        fputs("\r\033[K", stderr);
        shown = NOT_SHOWN;
    }
}

static void show_step(void *context, const char *stage, size_t done, size_t total) {
    (void)context;
    if (done >= total) {
        cli_progress_clear();
        return;
    }
    const double fraction = (double)done / (double)total;
    if ((int)(fraction * PROGRESS_STEPS) != shown) {
        shown = (int)(fraction * PROGRESS_STEPS);
        fprintf(stderr, "\r%s ", stage);
        draw_bar(stderr, fraction, PROGRESS_WIDTH);
        fprintf(stderr, " %zu/%zu\033[K", done, total);
    }
}

hn_progress cli_progress_bar(void) {
    return (hn_progress){.step = takes_escape_codes(STDERR_FILENO) ? show_step : NULL};
}
