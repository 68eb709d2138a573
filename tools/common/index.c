// The index has a row for each line of the records. It follows the file as that grows, and is made
// again if the file has been changed in any other way.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "policy/record/record.h"
#include "tools/common/database.h"

hn_view_text hn_index_view(hunch_region region, bool flip) {
    hn_view_text view;
    snprintf(view.text, sizeof view.text, "%zu,%zu,%zu,%zu,%d", region.x, region.y, region.width,
             region.height, flip);
    return view;
}

// The file, up to a place in it.
typedef struct extent {
    int64_t inode, modified;
    hn_line_place place;
    int64_t hash; // Of the last bytes before that.
} extent;

static int64_t hash_before(int file, off_t end) {
    char bytes[4096];
    const off_t length = end < (off_t)sizeof bytes ? end : (off_t)sizeof bytes;
    const ssize_t count = pread(file, bytes, (size_t)length, end - length);
    return (int64_t)(XXH3_64bits(bytes, count > 0 ? (size_t)count : 0) >> 1);
}

static hunch_status read_extent(hn_store *store, extent *e, hunch_error *error) {
    sqlite3_stmt *row = NULL;
    HN_TRY(hn_sql(store, "SELECT inode, modified, line, start, end, hash FROM indexed", NULL, &row,
                  error));
    if (row) {
        *e = (extent){sqlite3_column_int64(row, 0),
                      sqlite3_column_int64(row, 1),
                      {(size_t)sqlite3_column_int64(row, 2), sqlite3_column_int64(row, 3),
                       sqlite3_column_int64(row, 4)},
                      sqlite3_column_int64(row, 5)};
    }
    return HUNCH_OK;
}

static hunch_status add_row(hn_store *store, hn_line_place place, const hunch_record *record,
                            hunch_error *error) {
    const hunch_record r = record ? *record : (hunch_record){0};
    const hn_view_text view = hn_index_view(r.region, r.flip);
    HN_TRY(r.visit_frames && r.case_id && r.label ? hn_index_visit(store, record, error)
                                                  : HUNCH_OK);
    return hn_sql(store, "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  HN_VALUES(HN_INTEGER(place.line), HN_INTEGER(place.start),
                            HN_INTEGER(record != NULL),
                            HN_INTEGER(r.state == HUNCH_CASE_UNFINISHED && r.step_count > 0),
                            HN_TEXT(r.case_id), HN_TEXT(r.model_root), HN_TEXT(r.image_checksum),
                            HN_TEXT(r.image_fingerprint), HN_TEXT(view.text)),
                  NULL, error);
}

// The last line is read again, since it may have lacked its line break.
static hunch_status add_rows(hn_store *store, hunch_records *reader, hn_line_place *last,
                             hunch_error *error) {
    const hn_line_place before = {last->line ? last->line - 1 : 0, .end = last->start};
    HN_TRY(hn_sql(store, "DELETE FROM records WHERE line > ?", HN_VALUES(HN_INTEGER(before.line)),
                  NULL, error));
    HN_TRY(hn_sql(store, "DELETE FROM visits WHERE line > ?", HN_VALUES(HN_INTEGER(before.line)),
                  NULL, error));
    HN_TRY(hn_records_skip(reader, before, true, error));
    const size_t total = (size_t)hn_records_size(reader) / HN_MIB;
    hunch_error why;
    for (const hunch_record *record; hunch_records_next(reader, &record, &why);) {
        if (!record && (why.status == HUNCH_ERROR_IO || why.status == HUNCH_ERROR_MEMORY)) {
            return hn_fail(error, why.status, "%s", why.message);
        }
        *last = hn_records_place(reader);
        hn_progress_step(store->progress, "Indexing the records, in MiB",
                         (size_t)last->end / HN_MIB, total);
        HN_TRY(add_row(store, *last, record, error));
    }
    last->end = hn_records_size(reader);
    return HUNCH_OK;
}

static hunch_status update(hn_store *store, int file, hunch_records **reader, hunch_error *error) {
    struct stat info;
    extent old = {0};
    HN_TRY(hunch_records_open(store->records, reader, error));
    if (file < 0 || fstat(file, &info) != 0) {
        return hn_fail_errno(error, store->records);
    }
    HN_TRY(read_extent(store, &old, error));
    extent now = {(int64_t)info.st_ino, info.st_mtim.tv_sec * 1000000000 + info.st_mtim.tv_nsec,
                  old.place, hash_before(file, old.place.end)};
    const bool same_file = now.inode == old.inode && now.hash == old.hash;
    if (same_file && hn_records_size(*reader) == old.place.end && now.modified == old.modified) {
        return HUNCH_OK;
    }
    if (!same_file || hn_records_size(*reader) <= old.place.end) {
        now.place = (hn_line_place){0};
    }
    HN_TRY(add_rows(store, *reader, &now.place, error));
    return hn_sql(
        store,
        "REPLACE INTO indexed(rowid, inode, modified, line, start, end, hash) VALUES (1, ?, ?, ?, ?, ?, ?)",
        HN_VALUES(HN_INTEGER(now.inode), HN_INTEGER(now.modified), HN_INTEGER(now.place.line),
                  HN_INTEGER(now.place.start), HN_INTEGER(now.place.end),
                  HN_INTEGER(hash_before(file, now.place.end))),
        NULL, error);
}

hunch_status hn_index_update(hn_store *store, hunch_error *error) {
    HN_TRY(hunch_records_create(store->records, error)); // It may have been moved away.
    hunch_records *reader = NULL;
    const int file = open(store->records, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const hunch_status status = update(store, file, &reader, error);
    hunch_records_free(reader);
    close(file);
    return status;
}
