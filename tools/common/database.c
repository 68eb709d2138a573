#include "tools/common/database.h"

#include <string.h>

hunch_status hn_sql_failure(const hn_store *store, hunch_error *error) {
    const int code = sqlite3_errcode(store->database);
    const bool damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
    return hn_fail(error, HUNCH_ERROR_IO, "%s: %s%s", store->path, sqlite3_errmsg(store->database),
                   damaged ? "; move it away, and it is made again from the records" : "");
}

hunch_status hn_sql_script(hn_store *store, const char *sql, hunch_error *error) {
    return sqlite3_exec(store->database, sql, NULL, NULL, NULL) == SQLITE_OK
               ? HUNCH_OK
               : hn_sql_failure(store, error);
}

static hunch_status prepare(hn_store *store, const char *sql, sqlite3_stmt **statement,
                            hunch_error *error) {
    struct hn_prepared *slot = store->prepared;
    while (slot->sql && slot->sql != sql) {
        if (++slot == store->prepared + HN_STORE_STATEMENTS) {
            return hn_out_of_memory(error);
        }
    }
    if (!slot->sql && sqlite3_prepare_v2(store->database, sql, -1, &slot->statement, NULL)) {
        return hn_sql_failure(store, error);
    }
    slot->sql = sql;
    sqlite3_reset(slot->statement);
    *statement = slot->statement;
    return HUNCH_OK;
}

static int bind(sqlite3_stmt *statement, int index, hn_value value) {
    switch (value.type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, index, value.number);
    case SQLITE_TEXT:
        return sqlite3_bind_text(statement, index, value.bytes, -1, SQLITE_STATIC);
    default:
        return sqlite3_bind_blob64(statement, index, value.bytes, (uint64_t)value.number,
                                   SQLITE_STATIC);
    }
}

hunch_status hn_sql_next(hn_store *store, sqlite3_stmt **row, hunch_error *error) {
    const int result = sqlite3_step(*row);
    *row = result == SQLITE_ROW ? *row : NULL;
    return result == SQLITE_ROW || result == SQLITE_DONE ? HUNCH_OK : hn_sql_failure(store, error);
}

hunch_status hn_sql(hn_store *store, const char *sql, const hn_value *values, sqlite3_stmt **row,
                    hunch_error *error) {
    sqlite3_stmt *statement = NULL;
    HN_TRY(prepare(store, sql, &statement, error));
    const int count = sqlite3_bind_parameter_count(statement);
    for (int i = 0; values && values[i].type && i < count; i++) {
        if (bind(statement, i + 1, values[i]) != SQLITE_OK) {
            return hn_sql_failure(store, error);
        }
    }
    HN_TRY(hn_sql_next(store, &statement, error));
    if (row) {
        *row = statement;
    }
    return HUNCH_OK;
}

hunch_status hn_sql_number(hn_store *store, const char *sql, const hn_value *values,
                           int64_t *number, hunch_error *error) {
    sqlite3_stmt *row = NULL;
    HN_TRY(hn_sql(store, sql, values, &row, error));
    *number = row ? sqlite3_column_int64(row, 0) : 0;
    return HUNCH_OK;
}

// Taking the lock to write at once means that two programs wait their turn, and never deadlock.
hunch_status hn_store_begin(hn_store *store, hunch_error *error) {
    pthread_mutex_lock(&store->lock);
    if (store->depth == 0 && hn_sql_script(store, "BEGIN IMMEDIATE", error) != HUNCH_OK) {
        pthread_mutex_unlock(&store->lock);
        return HUNCH_ERROR_IO;
    }
    store->depth++;
    return HUNCH_OK;
}

hunch_status hn_store_end(hn_store *store, hunch_status status, hunch_error *error) {
    if (--store->depth == 0) {
        for (size_t i = 0; i < HN_STORE_STATEMENTS; i++) {
            sqlite3_reset(store->prepared[i].statement);
        }
        status = status == HUNCH_OK ? hn_sql_script(store, "COMMIT", error) : status;
        if (status != HUNCH_OK) {
            hn_sql_script(store, "ROLLBACK", NULL);
        }
    }
    pthread_mutex_unlock(&store->lock);
    return status;
}
