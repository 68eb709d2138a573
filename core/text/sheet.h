// CSV files as spreadsheets save them: under lines of title, with any delimiter or decimal mark.
#ifndef HUNCH_CORE_TEXT_SHEET_H
#define HUNCH_CORE_TEXT_SHEET_H

#include "core/text/csv.h"
#include "core/text/lookup.h"
#include "core/text/text.h"

// The header is the line near the top, and the delimiter the one, that give the most known names.
hn_cursor hn_sheet_locate(const hn_lookup *known, const char *text, hn_row *row);

// Whether a row is the header again, as happens where files were joined.
bool hn_row_repeats(const hn_row *row, const hn_row *header);

// Fails if a row has more cells than its header.
hunch_status hn_row_check_width(const hn_row *row, const hn_row *header, char delimiter,
                                hunch_error *error);

// Takes either decimal mark, and the typographic minus that some locales write.
bool hn_cell_number(const char *cell, double *value);

// Empty, or what R, pandas and spreadsheets write for that.
bool hn_cell_is_missing(const char *cell);

// Gets a cell for each of the sheet's columns: "" where the file has no such column. They last
// until it returns, and it may overwrite them.
typedef hunch_status hn_sheet_visitor(void *context, char **cells, size_t line, hunch_error *error);

// A file with a few columns that are known by name, in any order, among any others.
typedef struct hn_sheet {
    const char *path;
    const char *const *columns;
    size_t column_count;
    size_t required; // So many of the first must be there.
    size_t most_rows;
    hn_sheet_visitor *visit;
    void *context;
} hn_sheet;

// Visits each row that holds anything. Messages begin with "path:line: ".
hunch_status hn_sheet_read(hn_sheet sheet, hunch_error *error);

// Reads `count` cells that are all numbers, or all missing, which leaves the values as they are.
hunch_status hn_sheet_numbers(char *const *cells, const char *const *columns, size_t count,
                              double *values, hunch_error *error);

#endif
