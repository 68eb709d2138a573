// The files of a watched folder that have been offered, or were there before it was first watched.
#include "tools/common/database.h"

// Runs one statement, and says whether it gave a row.
static hunch_status run(hn_store *store, const char *sql, const hn_value *values, bool *any,
                        hunch_error *error) {
    sqlite3_stmt *row = NULL;
    HN_TRY(hn_store_begin(store, error));
    const hunch_status status = hn_sql(store, sql, values, &row, error);
    *any = row != NULL;
    return hn_store_end(store, status, error);
}

#define STATE(file)                                                                                \
    HN_VALUES(HN_TEXT((file).folder), HN_TEXT((file).name), HN_INTEGER((file).size),               \
              HN_INTEGER((file).modified))

hunch_status hn_store_has_seen(hn_store *store, hn_file_state file, bool *seen,
                               hunch_error *error) {
    return run(store,
               "SELECT 1 FROM seen WHERE folder = ? AND name = ? AND size = ? AND modified = ?",
               STATE(file), seen, error);
}

hunch_status hn_store_see(hn_store *store, hn_file_state file, hunch_error *error) {
    return run(store, "REPLACE INTO seen VALUES (?, ?, ?, ?)", STATE(file), &(bool){0}, error);
}

hunch_status hn_store_move_seen(hn_store *store, const char *folder, const char *from,
                                const char *to, hunch_error *error) {
    return run(store,
               to ? "UPDATE OR REPLACE seen SET name = ?3 WHERE folder = ?1 AND name = ?2"
                  : "DELETE FROM seen WHERE folder = ?1 AND name = ?2",
               HN_VALUES(HN_TEXT(folder), HN_TEXT(from), HN_TEXT(to)), &(bool){0}, error);
}

hunch_status hn_store_watch(hn_store *store, const char *folder, bool *first, hunch_error *error) {
    HN_TRY(hn_store_begin(store, error));
    const hunch_status status = hn_sql(store, "INSERT OR IGNORE INTO folders VALUES (?)",
                                       HN_VALUES(HN_TEXT(folder)), NULL, error);
    *first = sqlite3_changes(store->database) > 0;
    return hn_store_end(store, status, error);
}
