#include "core/text/sheet.h"

#include <string.h>

#include "core/text/typed.h"
#include "hunch/model.h"

enum {
    MOST_TITLE_LINES = 64,
    MOST_MIB = 256,
};

static size_t count_known(const hn_lookup *known, hn_cursor cursor, hn_row *row) {
    size_t count = 0;
    if (hn_row_read(&cursor, row, NULL) == HUNCH_OK) {
        for (size_t i = 0; i < row->count; i++) {
            count += hn_lookup_find(known, row->cells[i]) != HUNCH_NOT_FOUND;
        }
    }
    return count;
}

hn_cursor hn_sheet_locate(const hn_lookup *known, const char *text, hn_row *row) {
    hn_cursor best = {.at = text, .line = 1, .delimiter = ','};
    size_t most = 0;
    for (size_t line = 1; *text && line <= MOST_TITLE_LINES; line++) {
        for (const char *delimiter = ",;\t"; *delimiter; delimiter++) {
            const hn_cursor cursor = {.at = text, .line = line, .delimiter = *delimiter};
            const size_t count = count_known(known, cursor, row);
            if (count > most) {
                most = count;
                best = cursor;
            }
        }
        text += strcspn(text, "\n");
        text += *text == '\n';
    }
    return best;
}

bool hn_row_repeats(const hn_row *row, const hn_row *header) {
    bool same = row->count == header->count;
    for (size_t i = 0; same && i < row->count; i++) {
        same = strcmp(row->cells[i], header->cells[i]) == 0;
    }
    return same;
}

hunch_status hn_row_check_width(const hn_row *row, const hn_row *header, char delimiter,
                                hunch_error *error) {
    if (!hn_row_is_blank(row, header->count)) {
        return hn_invalid(
            error,
            "the row has %zu cells, but the header has %zu; quote a cell that holds a \"%c\"",
            row->count, header->count, delimiter);
    }
    return HUNCH_OK;
}

bool hn_cell_number(const char *cell, double *value) {
    static const char minus[] = "\xe2\x88\x92";
    const bool negative = strncmp(cell, minus, strlen(minus)) == 0;
    const char *rest = negative ? cell + strlen(minus) : cell;
    char text[128] = "-";
    if (!memccpy(text + negative, rest, 0, sizeof text - 1)) {
        return false;
    }
    char *comma = strchr(text, ',');
    if (comma) {
        *comma = '.';
    }
    return hn_parse_number(text, value);
}

bool hn_cell_is_missing(const char *cell) {
    static const char *const words[] = {"", "NA", "N/A", "#N/A", "NaN", "null"};
    return hn_names_find(HN_NAMES(words, HN_COUNT(words)), cell, "", NULL) != HUNCH_NOT_FOUND;
}

hunch_status hn_sheet_numbers(char *const *cells, const char *const *columns, size_t count,
                              double *values, hunch_error *error) {
    bool missing = true;
    for (size_t i = 0; i < count; i++) {
        missing &= hn_cell_is_missing(cells[i]);
    }
    for (size_t i = 0; !missing && i < count; i++) {
        if (!hn_cell_number(cells[i], &values[i])) {
            return hn_invalid(error, "%s must be a number, not \"%.100s\"", columns[i], cells[i]);
        }
    }
    return HUNCH_OK;
}

typedef struct reader {
    hn_sheet sheet;
    hn_cursor cursor;
    hn_row header, row;
    size_t *places; // Of each column in a row, counted from 1. 0 if it is absent.
    char **cells;
    size_t rows;
    hn_arena scratch;
} reader;

static hunch_status read_header(reader *r, const hn_lookup *known, hunch_error *error) {
    HN_TRY(hn_row_read(&r->cursor, &r->header, error));
    for (size_t i = 0; i < r->header.count; i++) {
        const size_t column = hn_lookup_find(known, r->header.cells[i]);
        if (column != HUNCH_NOT_FOUND && r->places[column]) {
            return hn_invalid(error, "columns %zu and %zu are both \"%s\"", r->places[column],
                              i + 1, r->sheet.columns[column]);
        }
        if (column != HUNCH_NOT_FOUND) {
            r->places[column] = i + 1;
        }
    }
    for (size_t i = 0; i < r->sheet.required; i++) {
        if (!r->places[i]) {
            return hn_invalid(error, "no column \"%s\"", r->sheet.columns[i]);
        }
    }
    return HUNCH_OK;
}

static hunch_status read_row(reader *r, hunch_error *error) {
    HN_TRY(hn_row_read(&r->cursor, &r->row, error));
    if (hn_row_is_blank(&r->row, 0) || hn_row_repeats(&r->row, &r->header)) {
        return HUNCH_OK;
    }
    if (r->rows++ == r->sheet.most_rows) {
        return hn_fail(error, HUNCH_ERROR_LIMIT, "past the limit of %zu rows", r->sheet.most_rows);
    }
    HN_TRY(hn_row_check_width(&r->row, &r->header, r->cursor.delimiter, error));
    char none[] = "";
    for (size_t i = 0; i < r->sheet.column_count; i++) {
        r->cells[i] = r->places[i] - 1 < r->row.count ? r->row.cells[r->places[i] - 1] : none;
    }
    return r->sheet.visit(r->sheet.context, r->cells, r->row.line, error);
}

static hunch_status read_sheet(reader *r, hunch_error *error) {
    const hn_sheet *sheet = &r->sheet;
    char *text = NULL;
    hn_lookup known;
    if (hn_rows_count(sheet->path, sheet->most_rows + MOST_TITLE_LINES) >
        sheet->most_rows + MOST_TITLE_LINES) {
        return hn_fail(error, HUNCH_ERROR_LIMIT, "%s: past the limit of %zu rows", sheet->path,
                       sheet->most_rows);
    }
    HN_TRY(hn_file_read_text(&r->scratch, sheet->path, MOST_MIB * HN_MIB, &text, error));
    HN_TRY(hn_lookup_create(&r->scratch, sheet->columns, sheet->column_count, &known, error));
    HN_TRY(hn_row_create(&r->scratch, text, &r->header, error));
    HN_TRY(hn_row_create(&r->scratch, text, &r->row, error));
    HN_TRY(HN_ALLOC(&r->scratch, r->places, sheet->column_count, error));
    HN_TRY(HN_ALLOC(&r->scratch, r->cells, sheet->column_count, error));
    r->cursor = hn_sheet_locate(&known, text, &r->header);
    r->row.line = r->cursor.line;
    hunch_status status = read_header(r, &known, error);
    while (status == HUNCH_OK && *r->cursor.at) {
        status = read_row(r, error);
    }
    if (status != HUNCH_OK) {
        hn_error_prefix(error, "%s:%zu", sheet->path, r->row.line);
        return status;
    }
    return r->rows ? HUNCH_OK : hn_invalid(error, "%s: no rows below the header", sheet->path);
}

hunch_status hn_sheet_read(hn_sheet sheet, hunch_error *error) {
    reader r = {.sheet = sheet};
    const hunch_status status = read_sheet(&r, error);
    hn_arena_free(&r.scratch);
    return status;
}
