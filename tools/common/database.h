// The inside of a store, and its way of running SQL.
#ifndef HUNCH_TOOLS_COMMON_DATABASE_H
#define HUNCH_TOOLS_COMMON_DATABASE_H

#include <pthread.h>
#include <sqlite3.h>

#include "core/arena.h"
#include "tools/common/store.h"

enum {
    HN_STORE_STATEMENTS = 64,
};

struct hn_store {
    const char *records, *path, *pictures;
    hn_progress progress;
    sqlite3 *database;
    int claims; // The database's file. A lock on byte N claims the open case whose key is N.

    pthread_mutex_t lock; // Recursive, and held from a begin to its end. It guards what follows.
    size_t depth;
    struct hn_prepared {
        const char *sql;
        sqlite3_stmt *statement;
    } prepared[HN_STORE_STATEMENTS];
    hn_arena arena;
};

// A parameter of a statement. Text may be NULL, and need not be UTF-8.
typedef struct hn_value {
    int type; // SQLITE_INTEGER, SQLITE_TEXT or SQLITE_BLOB. 0 ends a list.
    int64_t number;
    const void *bytes;
} hn_value;

#define HN_INTEGER(value)                                                                          \
    { SQLITE_INTEGER, (int64_t)(value), NULL }
#define HN_TEXT(text)                                                                              \
    { SQLITE_TEXT, 0, (text) }
#define HN_BLOB(data, size)                                                                        \
    { SQLITE_BLOB, (int64_t)(size), (data) }
#define HN_VALUES(...) ((const hn_value[]){__VA_ARGS__, {0}})

// All of these need a begin. `sql` is a literal, and `values` may be NULL.

// Runs a statement up to its first row. `row` is NULL if there is none, and may itself be NULL. The
// row lasts until the statement is run again, or the outermost end.
hunch_status hn_sql(hn_store *store, const char *sql, const hn_value *values, sqlite3_stmt **row,
                    hunch_error *error);

hunch_status hn_sql_next(hn_store *store, sqlite3_stmt **row, hunch_error *error);

// The first column of the first row, or 0.
hunch_status hn_sql_number(hn_store *store, const char *sql, const hn_value *values,
                           int64_t *number, hunch_error *error);

static inline const char *hn_sql_text(sqlite3_stmt *row, int column) {
    return (const char *)sqlite3_column_text(row, column);
}

// Runs several statements, with or without a begin.
hunch_status hn_sql_script(hn_store *store, const char *sql, hunch_error *error);

// Reports SQLite's last failure.
hunch_status hn_sql_failure(const hn_store *store, hunch_error *error);

// Brings the index up to the end of the records.
hunch_status hn_index_update(hn_store *store, hunch_error *error);

// Makes a record that has a visit the one that stands for it.
hunch_status hn_index_visit(hn_store *store, const hunch_record *record, hunch_error *error);

// A region and flip, as the index has them.
typedef struct hn_view_text {
    char text[96];
} hn_view_text;

hn_view_text hn_index_view(hunch_region region, bool flip);

// Gives up the claim on an open case.
void hn_store_let_go(const hn_store *store, int64_t key);

// Drops the orphaned cases that had been saved, and appends each other one without an image to the
// records.
hunch_status hn_store_recover(hn_store *store, hunch_error *error);

#endif
