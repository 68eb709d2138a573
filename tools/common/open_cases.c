// Open cases, kept so that they outlive the program that has them.
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "core/model/model.h"
#include "policy/record/record.h"
#include "tools/common/database.h"

// The kernel drops the lock when its holder dies. A store in memory has no one to share with.
static bool claim(const hn_store *store, int64_t key, short type) {
    struct flock byte = {.l_type = type, .l_whence = SEEK_SET, .l_start = key, .l_len = 1};
    return store->claims < 0 || fcntl(store->claims, F_OFD_SETLK, &byte) == 0;
}

void hn_store_let_go(const hn_store *store, int64_t key) {
    claim(store, key, F_UNLCK);
}

static hunch_status add(hn_store *store, const hunch_model *model, const hn_open_case *c,
                        const hn_file_state *origin, int64_t *key, hunch_error *error) {
    HN_TRY(hn_sql(store, "INSERT INTO cases(model, id, name) VALUES (?, ?, ?)",
                  HN_VALUES(HN_TEXT(hn_model_root(model)), HN_TEXT(c->id), HN_TEXT(c->name)), NULL,
                  error));
    *key = sqlite3_last_insert_rowid(store->database);
    if (!claim(store, *key, F_WRLCK)) {
        return hn_fail_errno(error, store->path);
    }
    if (c->image) {
        HN_TRY(hn_sql(store, "INSERT INTO images VALUES (?, ?)",
                      HN_VALUES(HN_INTEGER(*key), HN_BLOB(c->image, c->image_size)), NULL, error));
    }
    return origin ? hn_store_see(store, *origin, error) : HUNCH_OK;
}

hunch_status hn_store_keep(hn_store *store, const hunch_model *model, hn_open_case *c,
                           const hn_file_state *origin, hunch_error *error) {
    int64_t key = c->key;
    HN_TRY(hn_store_begin(store, error));
    hunch_status status = key ? HUNCH_OK : add(store, model, c, origin, &key, error);
    if (status == HUNCH_OK) {
        status = hn_sql(
            store,
            "UPDATE cases SET revision = ?, given = ?, recorded = ?, record = ? WHERE key = ?",
            HN_VALUES(HN_INTEGER(c->revision), HN_INTEGER(c->given), HN_INTEGER(c->recorded),
                      HN_TEXT(c->record), HN_INTEGER(key)),
            NULL, error);
    }
    status = hn_store_end(store, status, error);
    if (status == HUNCH_OK) {
        c->key = key;
    } else if (key != c->key) {
        hn_store_let_go(store, key); // The key will be given out again.
    }
    return status;
}

hunch_status hn_store_keep_further(hn_store *store, hn_further_image image, hunch_error *error) {
    HN_TRY(hn_store_begin(store, error));
    const hunch_status status =
        hn_sql(store,
               image.file ? "INSERT INTO further VALUES (?, ?, ?, ?)"
                          : "DELETE FROM further WHERE key = ? AND place = ?",
               HN_VALUES(HN_INTEGER(image.key), HN_INTEGER(image.place), HN_TEXT(image.name),
                         HN_BLOB(image.file, image.size)),
               NULL, error);
    return hn_store_end(store, status, error);
}

hunch_status hn_store_next_further(hn_store *store, hn_further_image *image, hunch_error *error) {
    sqlite3_stmt *row = NULL;
    HN_TRY(hn_sql(store,
                  "SELECT place, name, file FROM further WHERE key = ? AND place > ? "
                  "ORDER BY place LIMIT 1",
                  HN_VALUES(HN_INTEGER(image->key), HN_INTEGER(image->place)), &row, error));
    image->file = row ? sqlite3_column_blob(row, 2) : NULL;
    if (image->file) {
        image->size = (size_t)sqlite3_column_bytes(row, 2);
        image->place = sqlite3_column_int64(row, 0);
        image->name = hn_sql_text(row, 1);
    }
    return HUNCH_OK;
}

static hunch_status drop(hn_store *store, int64_t key, hunch_error *error) {
    HN_TRY(hn_sql(store, "DELETE FROM further WHERE key = ?", HN_VALUES(HN_INTEGER(key)), NULL,
                  error));
    HN_TRY(
        hn_sql(store, "DELETE FROM images WHERE key = ?", HN_VALUES(HN_INTEGER(key)), NULL, error));
    return hn_sql(store, "DELETE FROM cases WHERE key = ?", HN_VALUES(HN_INTEGER(key)), NULL,
                  error);
}

hunch_status hn_store_drop(hn_store *store, int64_t key, hunch_error *error) {
    HN_TRY(hn_store_begin(store, error));
    HN_TRY(hn_store_end(store, drop(store, key, error), error));
    hn_store_let_go(store, key);
    return HUNCH_OK;
}

// The records and the database cannot change in one step, so the line is noted before it is added,
// with a place that it will lie after.
static hunch_status note_saving(hn_store *store, int64_t key, const char *line,
                                hunch_error *error) {
    HN_TRY(hn_store_begin(store, error));
    const hunch_status status = hn_sql(
        store,
        "UPDATE cases SET saving = ?, saving_from = (SELECT start FROM indexed) WHERE key = ?",
        HN_VALUES(HN_TEXT(line), HN_INTEGER(key)), NULL, error);
    return hn_store_end(store, status, error);
}

hunch_status hn_store_save(hn_store *store, int64_t key, hunch_session *session,
                           hunch_case_state state, hunch_error *error) {
    char *line = NULL;
    HN_TRY(hn_record_write(session, state, &line, error));
    note_saving(store, key, line, NULL); // Saving matters more than saving only once.
    const hunch_status status = hn_records_append_text(store->records, line, error);
    free(line);
    return status;
}

static hunch_status has_line(const hn_store *store, const char *line, size_t from, bool *found,
                             hunch_error *error) {
    hn_mapping file = {0};
    HN_TRY(hn_file_map(store->records, SIZE_MAX / 2, &file, error));
    *found = from < file.size && memmem(file.data + from, file.size - from, line, strlen(line));
    hn_file_unmap(&file);
    return HUNCH_OK;
}

static hunch_status drop_saved(hn_store *store, hunch_error *error) {
    for (int64_t key = 0;;) {
        sqlite3_stmt *row = NULL;
        HN_TRY(hn_sql(store,
                      "SELECT key, saving, saving_from FROM cases "
                      "WHERE key > ? AND saving NOT NULL ORDER BY key LIMIT 1",
                      HN_VALUES(HN_INTEGER(key)), &row, error));
        if (!row) {
            return HUNCH_OK;
        }
        key = sqlite3_column_int64(row, 0);
        const char *line = hn_sql_text(row, 1);
        bool saved = false;
        if (line && claim(store, key, F_WRLCK)) {
            HN_TRY(has_line(store, line, (size_t)sqlite3_column_int64(row, 2), &saved, error));
            HN_TRY(saved ? drop(store, key, error) : HUNCH_OK);
            hn_store_let_go(store, key);
        }
    }
}

static bool can_take(const hunch_model *model, const char *checksum) {
    return !model || hn_model_takes_up(model, checksum);
}

// Moves `key` on to the next case that belongs to no one and has an image, if `model` is given, or
// has none, if it is not. It claims that case. After the last, `row` is NULL.
static hunch_status claim_next(hn_store *store, const hunch_model *model, int64_t *key,
                               sqlite3_stmt **row, hunch_error *error) {
    do {
        HN_TRY(hn_sql(store,
                      "SELECT key, model, id, name, revision, given, recorded, record FROM cases "
                      "WHERE key > ? AND (key IN (SELECT key FROM images)) = ? "
                      "AND key NOT IN (SELECT key FROM handovers) ORDER BY key LIMIT 1",
                      HN_VALUES(HN_INTEGER(*key), HN_INTEGER(model != NULL)), row, error));
        *key = *row ? sqlite3_column_int64(*row, 0) : *key;
    } while (*row && (!can_take(model, hn_sql_text(*row, 1)) || !claim(store, *key, F_WRLCK)));
    return HUNCH_OK;
}

hunch_status hn_store_recover(hn_store *store, hunch_error *error) {
    HN_TRY(drop_saved(store, error));
    for (int64_t key = 0;;) {
        sqlite3_stmt *row = NULL;
        HN_TRY(claim_next(store, NULL, &key, &row, error));
        if (!row) {
            return HUNCH_OK;
        }
        const char *record = hn_sql_text(row, 7);
        HN_TRY(record ? hn_records_append_text(store->records, record, error) : HUNCH_OK);
        HN_TRY(drop(store, key, error));
    }
}

static hunch_status adopt_next(hn_store *store, const hunch_model *model, int64_t *key,
                               hn_adopter *adopt, void *context, hunch_error *error) {
    sqlite3_stmt *row = NULL;
    sqlite3_stmt *image = NULL;
    HN_TRY(claim_next(store, model, key, &row, error));
    if (!row) {
        return HUNCH_OK;
    }
    HN_TRY(hn_sql(store, "SELECT file FROM images WHERE key = ?", HN_VALUES(HN_INTEGER(*key)),
                  &image, error));
    const void *file = sqlite3_column_blob(image, 0);
    const hn_open_case c = {.key = *key,
                            .id = hn_sql_text(row, 2),
                            .name = hn_sql_text(row, 3),
                            .image = file,
                            .image_size = (size_t)sqlite3_column_bytes(image, 0),
                            .revision = sqlite3_column_int64(row, 4),
                            .given = sqlite3_column_int64(row, 5),
                            .recorded = sqlite3_column_int(row, 6),
                            .record = hn_sql_text(row, 7)};
    return c.id && c.name && (c.image || c.image_size == 0) ? adopt(context, &c, error)
                                                            : hn_out_of_memory(error);
}

hunch_status hn_store_adopt(hn_store *store, const hunch_model *model, size_t most,
                            hn_adopter *adopt, void *context, hunch_error *error) {
    int64_t key = 0;
    for (size_t i = 0; i < most; i++) {
        HN_TRY(hn_store_begin(store, error));
        HN_TRY(hn_store_end(store, adopt_next(store, model, &key, adopt, context, error), error));
    }
    return HUNCH_OK;
}

static hunch_status take_up(hn_store *store, const hunch_model *model, int64_t key,
                            hn_adopter *adopt, void *context, hunch_error *error) {
    HN_TRY(hn_sql(store, "DELETE FROM handovers WHERE key = ?", HN_VALUES(HN_INTEGER(key)), NULL,
                  error));
    if (sqlite3_changes(store->database) == 0 || !claim(store, key, F_WRLCK)) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "someone else has taken this case up");
    }
    const hunch_status status =
        adopt_next(store, model, &(int64_t){key - 1}, adopt, context, error);
    if (status != HUNCH_OK) {
        hn_store_let_go(store, key);
    }
    return status;
}

hunch_status hn_store_take_up(hn_store *store, const hunch_model *model, int64_t key,
                              hn_adopter *adopt, void *context, hunch_error *error) {
    HN_TRY(hn_store_begin(store, error));
    return hn_store_end(store, take_up(store, model, key, adopt, context, error), error);
}
