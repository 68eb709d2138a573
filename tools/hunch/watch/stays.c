#include "tools/hunch/watch/stays.h"

#include <string.h>

#include "tools/common/database.h"

hunch_status cli_stays_read(hn_store *store, const char *folder, cli_stays *stays,
                            hunch_error *error) {
    sqlite3_stmt *row = NULL;
    HN_TRY(hn_sql(store, "SELECT key, told, track FROM stays WHERE folder = ? ORDER BY key",
                  HN_VALUES(HN_TEXT(folder)), &row, error));
    for (stays->count = 0; row && stays->count < CLI_MAX_STAYS;) {
        cli_stay *stay = &stays->items[stays->count++];
        *stay = (cli_stay){sqlite3_column_int64(row, 0), .told = sqlite3_column_int(row, 1)};
        const void *track = sqlite3_column_blob(row, 2);
        if (track && sqlite3_column_bytes(row, 2) == sizeof stay->track) {
            memcpy(&stay->track, track, sizeof stay->track);
        }
        HN_TRY(hn_sql_next(store, &row, error));
    }
    return HUNCH_OK;
}

hunch_status cli_stay_keep(hn_store *store, const char *folder, cli_stay *stay, const char *record,
                           hn_mapping picture, hunch_error *error) {
    if (!stay->key) {
        HN_TRY(hn_sql(store, "INSERT INTO stays(folder) VALUES (?)", HN_VALUES(HN_TEXT(folder)),
                      NULL, error));
        stay->key = sqlite3_last_insert_rowid(store->database);
    }
    HN_TRY(hn_sql(
        store, "UPDATE stays SET told = ?, track = ?, record = coalesce(?, record) WHERE key = ?",
        HN_VALUES(HN_INTEGER(stay->told), HN_BLOB(&stay->track, sizeof stay->track),
                  HN_TEXT(record), HN_INTEGER(stay->key)),
        NULL, error));
    return picture.data
               ? hn_sql(store, "REPLACE INTO stay_pictures VALUES (?, ?)",
                        HN_VALUES(HN_INTEGER(stay->key), HN_BLOB(picture.data, picture.size)), NULL,
                        error)
               : HUNCH_OK;
}

hunch_status cli_stay_record(hn_store *store, const cli_stay *stay, const char **record,
                             hunch_error *error) {
    sqlite3_stmt *row = NULL;
    HN_TRY(hn_sql(store, "SELECT record FROM stays WHERE key = ?", HN_VALUES(HN_INTEGER(stay->key)),
                  &row, error));
    *record = row ? hn_sql_text(row, 0) : NULL;
    return *record ? HUNCH_OK : hn_out_of_memory(error);
}

hunch_status cli_stay_picture(hn_store *store, const cli_stay *stay, hn_mapping *picture,
                              hunch_error *error) {
    sqlite3_stmt *row = NULL;
    HN_TRY(hn_sql(store, "SELECT file FROM stay_pictures WHERE key = ?",
                  HN_VALUES(HN_INTEGER(stay->key)), &row, error));
    picture->data = row ? sqlite3_column_blob(row, 0) : NULL;
    picture->size = row ? (size_t)sqlite3_column_bytes(row, 0) : 0;
    return picture->data ? HUNCH_OK : hn_out_of_memory(error);
}

hunch_status cli_stay_drop(hn_store *store, const cli_stay *stay, hunch_error *error) {
    const hn_value *key = HN_VALUES(HN_INTEGER(stay->key));
    HN_TRY(hn_sql(store, "DELETE FROM stay_pictures WHERE key = ?", key, NULL, error));
    return hn_sql(store, "DELETE FROM stays WHERE key = ?", key, NULL, error);
}

hunch_status cli_stay_is_recorded(hn_store *store, const char *id, bool *recorded,
                                  hunch_error *error) {
    sqlite3_stmt *row = NULL;
    HN_TRY(hn_index_update(store, error));
    HN_TRY(
        hn_sql(store, "SELECT 1 FROM records WHERE id = ?", HN_VALUES(HN_TEXT(id)), &row, error));
    *recorded = row != NULL;
    return HUNCH_OK;
}
