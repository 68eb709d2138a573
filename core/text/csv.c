#include "core/text/csv.h"

#include <csv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/text/text.h"
#include "core/text/typed.h"

typedef struct filling {
    hn_row *row;
    char *free; // The unused part of the row's storage.
    bool ended, too_wide;
} filling;

// Text that already has apostrophes in front counts too, so that the escape can be undone.
static bool is_formula(const char *text) {
    const char first = text[strspn(text, "' ")];
    return first && strchr("=+-@\t\r\n", first);
}

static void take_cell(void *bytes, size_t size, void *context) {
    filling *f = context;
    if (f->row->count == HN_MAX_COLUMNS) {
        f->too_wide = true;
        return;
    }
    char *cell = f->free;
    if (size > 0) {
        memcpy(cell, bytes, size);
    }
    cell[size] = 0;
    f->free += size + 1;
    cell = hn_text_trim(cell);
    f->row->cells[f->row->count++] = cell + (*cell == '\'' && is_formula(cell));
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ((filling *)context)->ended = true;
}

// By default libcsv takes a tab for a space, even when it is the delimiter.
static int is_space(unsigned char c) {
    return c == ' ';
}

hunch_status hn_row_create(hn_arena *arena, const char *text, hn_row *row, hunch_error *error) {
    *row = (hn_row){0};
    HN_TRY(HN_ALLOC(arena, row->cells, HN_MAX_COLUMNS, error));
    return HN_ALLOC(arena, row->storage, strlen(text) + 1, error);
}

// Gives libcsv a line at a time, since a quoted cell may span several.
static hunch_status feed(struct csv_parser *parser, hn_cursor *cursor, filling *f,
                         hunch_error *error) {
    do {
        const size_t length = strcspn(cursor->at, "\n");
        if (csv_parse(parser, cursor->at, length, take_cell, end_row, f) != length ||
            csv_parse(parser, "\n", 1, take_cell, end_row, f) != 1) {
            return csv_error(parser) != CSV_EPARSE
                       ? hn_out_of_memory(error)
                       : hn_invalid(
                             error,
                             "a stray quotation mark; quote the whole cell, and double each mark inside it");
        }
        cursor->at += length + (cursor->at[length] == '\n');
        cursor->line++;
    } while (!f->ended && *cursor->at);
    if (f->too_wide) {
        return hn_fail(error, HUNCH_ERROR_LIMIT, "past the limit of %d columns", HN_MAX_COLUMNS);
    }
    return f->ended ? HUNCH_OK : hn_invalid(error, "a quotation mark is never closed");
}

hunch_status hn_row_read(hn_cursor *cursor, hn_row *row, hunch_error *error) {
    filling f = {.row = row, .free = row->storage};
    row->count = 0;
    row->line = cursor->line;
    // Without CSV_STRICT, a stray quotation mark would swallow the rows after it.
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)cursor->delimiter);
    if (cursor->delimiter == '\t') {
        csv_set_space_func(&parser, is_space);
    }
    const hunch_status status = feed(&parser, cursor, &f, error);
    csv_free(&parser);
    return status;
}

size_t hn_rows_count(const char *path, size_t most) {
    struct stat info;
    FILE *stream = stat(path, &info) == 0 && S_ISREG(info.st_mode) ? fopen(path, "rbe") : NULL;
    if (!stream) {
        return 0;
    }
    size_t count = 0;
    bool quoted = false;
    bool counted = false;
    for (int byte = 0; count <= most && (byte = getc_unlocked(stream)) > 0;) {
        quoted ^= byte == '"';
        if (!quoted && (byte == '\n' || byte == '\r')) {
            counted = false;
        } else if (!counted && !strchr(",;\t \"", byte)) {
            counted = true;
            count++;
        }
    }
    fclose(stream);
    return count;
}

bool hn_row_is_blank(const hn_row *row, size_t first) {
    while (first < row->count && !*row->cells[first]) {
        first++;
    }
    return first >= row->count;
}

static void begin_cell(hn_csv_writer *w) {
    fputs(w->in_row ? "," : "", w->stream);
    w->in_row = true;
}

// Quotes do not keep a spreadsheet from running a cell.
void hn_csv_text(hn_csv_writer *w, const char *text) {
    text = text ? text : "";
    begin_cell(w);
    const size_t length = strlen(text);
    if (is_formula(text) && !hn_parse_number(text, &(double){0})) {
        char *guarded = malloc(length + 2);
        if (guarded) {
            stpcpy(stpcpy(guarded, "'"), text);
            csv_fwrite(w->stream, guarded, length + 1);
        }
        w->failed |= !guarded;
        free(guarded);
    } else if (strpbrk(text, ",;\t\"\r\n")) {
        csv_fwrite(w->stream, text, length);
    } else {
        fputs(text, w->stream);
    }
}

void hn_csv_number(hn_csv_writer *w, double number, int digits) {
    begin_cell(w);
    fputs(isnan(number) ? "" : hn_format_number(number, digits).text, w->stream);
}

void hn_csv_names(hn_csv_writer *w, const char *names) {
    begin_cell(w);
    fputs(names, w->stream);
}

hunch_status hn_csv_end_row(hn_csv_writer *w, hunch_error *error) {
    fputs(w->crlf ? "\r\n" : "\n", w->stream);
    w->in_row = false;
    return w->failed ? hn_out_of_memory(error) : HUNCH_OK;
}
