// CSV text through libcsv, a row at a time.
#ifndef HUNCH_CORE_TEXT_CSV_H
#define HUNCH_CORE_TEXT_CSV_H

#include <stdio.h>

#include "core/arena.h"

enum {
    HN_MAX_COLUMNS = 65536,
};

// Where a row begins. A copy can be read from again.
typedef struct hn_cursor {
    const char *at; // In text whose lines end with '\n'.
    size_t line;
    char delimiter;
} hn_cursor;

// Its cells are unquoted and trimmed, and last until the next row is read into it.
typedef struct hn_row {
    char **cells;
    size_t count;
    size_t line;
    char *storage;
} hn_row;

// Makes room for any row of `text`.
hunch_status hn_row_create(hn_arena *arena, const char *text, hn_row *row, hunch_error *error);

// Reads the row at the cursor and moves past it. The message does not say where.
hunch_status hn_row_read(hn_cursor *cursor, hn_row *row, hunch_error *error);

// Counts a regular file's rows that hold anything, without keeping it in memory. It stops once past
// `most`, and gives 0 for what it cannot read twice, such as a pipe.
size_t hn_rows_count(const char *path, size_t most);

// Whether no cell from `first` on holds anything.
bool hn_row_is_blank(const hn_row *row, size_t first);

typedef struct hn_csv_writer {
    FILE *stream; // It keeps a failed write.
    bool crlf;
    bool in_row, failed;
} hn_csv_writer;

// Each of these adds a cell to the row. What a spreadsheet would run as a formula gets an
// apostrophe in front, which hn_row_read drops. NULL and NaN leave the cell empty.
void hn_csv_text(hn_csv_writer *w, const char *text);
void hn_csv_number(hn_csv_writer *w, double number, int digits); // As hn_format_number takes them.

// Adds a cell for each of the program's own words, which have commas between them.
void hn_csv_names(hn_csv_writer *w, const char *names);

hunch_status hn_csv_end_row(hn_csv_writer *w, hunch_error *error);

#endif
