// Opening a store, and what its database holds.
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/database.h"

enum {
    VERSION = 3,
    PATIENCE_MS = 120000, // Another program may be indexing a large file for the first time.
};

// A deleted case is overwritten, and leaves no room in the file that its picture could lie in.
static const char settings[] = "PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA;"
                               "PRAGMA temp_store = MEMORY;";

// Each takes the database from one version to the next.
static const char *const schema[VERSION] = {
    "CREATE TABLE indexed(inode, modified, line, start, end, hash);"
    "CREATE TABLE records(line INTEGER PRIMARY KEY, start, readable, waits, id, model, checksum,"
    "                     fingerprint, view);"
    "CREATE INDEX by_id ON records(id);"
    "CREATE INDEX by_checksum ON records(checksum);"
    "CREATE INDEX by_fingerprint ON records(fingerprint);"
    "CREATE TABLE cases(key INTEGER PRIMARY KEY AUTOINCREMENT, model, id, name, revision, given,"
    "                   recorded, record, saving, saving_from);"
    "CREATE TABLE images(key INTEGER PRIMARY KEY, file);"
    "CREATE TABLE further(key, place, name, file, PRIMARY KEY(key, place));"
    "CREATE TABLE folders(folder PRIMARY KEY);"
    "CREATE TABLE seen(folder, name, size, modified, PRIMARY KEY(folder, name)) WITHOUT ROWID;"
    "PRAGMA user_version = 1;",

    "CREATE TABLE stays(key INTEGER PRIMARY KEY, folder, told, track, record);"
    "CREATE TABLE stay_pictures(key INTEGER PRIMARY KEY, file);"
    "CREATE TABLE visits(id PRIMARY KEY, line, day, label, worth, summary);"
    "CREATE INDEX by_line ON visits(line);"
    "CREATE INDEX by_day ON visits(day);"
    "CREATE INDEX waiting ON visits(label, worth) WHERE worth > 0;"
    "PRAGMA user_version = 2;",

    "CREATE TABLE handovers(key INTEGER PRIMARY KEY, summary); PRAGMA user_version = 3;",
};

static hunch_status check_schema(hn_store *store, hunch_error *error) {
    int64_t version = 0;
    HN_TRY(hn_sql_number(store, "PRAGMA user_version", NULL, &version, error));
    if (version > VERSION) {
        return hn_unsupported(error, "%s: is from a newer Hunch than %s", store->path,
                              HUNCH_VERSION);
    }
    for (int64_t step = version > 0 ? version : 0; step < VERSION; step++) {
        HN_TRY(hn_sql_script(store, schema[step], error));
    }
    return hn_store_recover(store, error);
}

static hunch_status connect_to(hn_store *store, const char *path, bool is_new, hunch_error *error) {
    if (sqlite3_open(path, &store->database) != SQLITE_OK) {
        return hn_sql_failure(store, error);
    }
    sqlite3_busy_timeout(store->database, PATIENCE_MS);
    HN_TRY(hn_sql_script(store, settings, error));
    HN_TRY(is_new ? hn_sql_script(store, "PRAGMA auto_vacuum = FULL", error) : HUNCH_OK);
    HN_TRY(hn_store_begin(store, error));
    const hunch_status status = check_schema(store, error);
    return hn_store_end(store, status == HUNCH_OK ? hn_index_update(store, error) : status, error);
}

static void disconnect(hn_store *store) {
    for (size_t i = 0; i < HN_STORE_STATEMENTS; i++) {
        sqlite3_finalize(store->prepared[i].statement);
        store->prepared[i] = (struct hn_prepared){0};
    }
    sqlite3_close(store->database);
    store->database = NULL;
    close(store->claims); // Last, since closing the file drops SQLite's own locks on it.
    store->claims = -1;
}

// SQLite would create the file for all to read. Its journal takes the file's permissions.
static hunch_status open_file(hn_store *store, hunch_error *error) {
    struct stat info;
    store->claims = open(store->path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
    if (store->claims < 0 || fstat(store->claims, &info) != 0) {
        return hn_fail_errno(error, store->path);
    }
    if (info.st_uid != geteuid()) {
        return hn_fail(error, HUNCH_ERROR_IO,
                       "%s: open cases are kept here, and it must be a file of your own",
                       store->path);
    }
    return connect_to(store, store->path, info.st_size == 0, error);
}

hunch_status hn_store_open(hn_store_options options, hn_store **store, hunch_error *error) {
    hn_store *s = *store = malloc(sizeof *s);
    if (!s) {
        return hn_out_of_memory(error);
    }
    *s = (hn_store){.records = options.records,
                    .progress = options.progress,
                    .claims = -1,
                    .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
    char real[PATH_MAX];
    HN_TRY(hunch_records_create(s->records, error));
    if (!realpath(s->records, real)) {
        return hn_fail_errno(error, s->records);
    }
    if (!(s->path = hn_arena_printf(&s->arena, "%s.state", real))) {
        return hn_out_of_memory(error);
    }
    if (!(s->pictures = hn_arena_printf(&s->arena, "%s.pictures", real))) {
        return hn_out_of_memory(error);
    }
    hunch_error why;
    const hunch_status status = open_file(s, options.may_forget ? &why : error);
    if (status == HUNCH_OK || !options.may_forget) {
        return status;
    }
    disconnect(s);
    HN_TRY(connect_to(s, ":memory:", true, error));
    hn_error_prefix(&why, "answers will reach the disk only when the case is saved");
    hn_progress_warn(s->progress, why.message);
    return HUNCH_OK;
}

void hn_store_free(hn_store *store) {
    if (store) {
        disconnect(store);
        hn_arena_free(&store->arena);
        free(store);
    }
}
