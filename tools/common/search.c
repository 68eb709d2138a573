// Finding records through the index.
#include <string.h>

#include "core/model/model.h"
#include "policy/record/identity.h"
#include "policy/record/record.h"
#include "policy/session/session.h"
#include "tools/common/database.h"

// Every query here takes ?1 the checksum, ?2 the fingerprint, ?3 the id and ?4 the view. Only its
// id tells one description from another.
#define SAME_IMAGE "(checksum = ?1 OR fingerprint = ?2 OR id = ?3 AND ?1 = '' AND checksum IS NULL)"

hunch_status hn_case_name_image(hn_case_name *name, const hunch_image *image, hunch_error *error) {
    name->region = image->region;
    name->flip = image->flip;
    HN_TRY(hunch_image_checksum(image, name->checksum, error));
    return hunch_image_fingerprint(image, name->fingerprint, error);
}

hunch_status hn_case_name_view(const hn_case_name *name, const hunch_image *image,
                               hunch_session *session, hunch_error *error) {
    HN_TRY(hunch_session_set_image(session, name->checksum, image, error));
    return hunch_session_set_fingerprint(session, name->fingerprint, error);
}

void hn_case_rename(const hn_case_name *name, hunch_session *session) {
    hn_identity *first = &session->views[0].identity;
    if (*name->checksum && hn_identity_is_of(first, name->checksum, name->fingerprint)) {
        memcpy(first->image.text, name->checksum, sizeof name->checksum);
        memcpy(first->pixels.text, name->fingerprint, sizeof name->fingerprint);
    }
}

void hn_found_free(hn_found *found) {
    hunch_records_free(found->reader);
    *found = (hn_found){0};
}

typedef struct search {
    hn_store *store;
    const hunch_model *model;
    hn_case_name name;
    hn_view_text view;
    size_t line;
    hn_found *found;
    hn_listing *listing;
} search;

static hunch_status query(const search *s, const char *sql, sqlite3_stmt **row,
                          hunch_error *error) {
    return hn_sql(s->store, sql,
                  HN_VALUES(HN_TEXT(s->name.checksum), HN_TEXT(s->name.fingerprint),
                            HN_TEXT(s->name.id), HN_TEXT(s->view.text)),
                  row, error);
}

// The row begins with a line and its start.
static hunch_status fetch(const search *s, sqlite3_stmt *row, hn_found *found, hunch_error *error) {
    const hn_line_place before = {(size_t)sqlite3_column_int64(row, 0) - 1,
                                  .end = sqlite3_column_int64(row, 1)};
    HN_TRY(found->reader ? HUNCH_OK : hunch_records_open(s->store->records, &found->reader, error));
    HN_TRY(hn_records_skip(found->reader, before, s->listing, error));
    if (!hunch_records_next(found->reader, &found->record, error)) {
        return hn_invalid(error, "%s: changed while it was read", s->store->records);
    }
    return found->record ? HUNCH_OK : HUNCH_ERROR_INVALID;
}

static hunch_status run(hunch_status (*find)(const search *, hunch_error *), search s,
                        hunch_error *error) {
    s.view = hn_index_view(s.name.region, s.name.flip);
    HN_TRY(hn_store_begin(s.store, error));
    const hunch_status status = hn_index_update(s.store, error);
    return hn_store_end(s.store, status == HUNCH_OK ? find(&s, error) : status, error);
}

static hunch_status check_id(const search *s, hunch_error *error) {
    sqlite3_stmt *row = NULL;
    HN_TRY(query(s,
                 "SELECT max(line), iif(checksum IS NULL, 'no', iif(?1 = '', 'an', 'another')) "
                 "FROM records WHERE id = ?3 AND (readable OR checksum NOT NULL) GROUP BY id "
                 "HAVING total(" SAME_IMAGE ") = 0",
                 &row, error));
    return row ? hn_invalid(
                     error,
                     "%s:%s: case \"%s\" was recorded with %s image; give this one an id of its own",
                     s->store->records, hn_sql_text(row, 0), s->name.id, hn_sql_text(row, 1))
               : HUNCH_OK;
}

hunch_status hn_store_check_id(hn_store *store, const hn_case_name *name, hunch_error *error) {
    return run(check_id, (search){store, .name = *name}, error);
}

// A damaged line may have been the one that is wanted.
static hunch_status warn_of_damage(const search *s, hunch_error *error) {
    sqlite3_stmt *row = NULL;
    HN_TRY(query(s,
                 "SELECT line, start FROM records WHERE checksum IS NULL AND NOT readable LIMIT 10",
                 &row, error));
    while (row) {
        hn_found found = {0};
        hunch_error why = {0};
        if (fetch(s, row, &found, &why) != HUNCH_OK) {
            hn_progress_warn(s->store->progress, why.message);
        }
        hn_found_free(&found);
        HN_TRY(hn_sql_next(s->store, &row, error));
    }
    return HUNCH_OK;
}

static hunch_status explain_absence(const search *s, hunch_error *error) {
    const char *path = s->store->records;
    sqlite3_stmt *row = NULL;
    HN_TRY(query(s, "SELECT 1 FROM records WHERE " SAME_IMAGE " AND (?3 IS NULL OR id = ?3)", &row,
                 error));
    if (row) {
        return hn_invalid(error, "%s: this image was recorded with another --region or --flip",
                          path);
    }
    HN_TRY(check_id(s, error));
    return s->name.id ? hn_invalid(error, "%s: case \"%s\" has no record", path, s->name.id)
                      : hn_invalid(error, "%s: no record has this image", path);
}

static hunch_status find_last(const search *s, hunch_error *error) {
    sqlite3_stmt *row = NULL;
    HN_TRY(warn_of_damage(s, error));
    HN_TRY(
        query(s,
              s->name.id
                  ? "SELECT line, start FROM records INDEXED BY by_id WHERE id = ?3 AND " SAME_IMAGE
                    " AND view = ?4 ORDER BY line DESC LIMIT 1"
                  : "SELECT max(line), start, coalesce(id, '') FROM records WHERE " SAME_IMAGE
                    " AND view = ?4 GROUP BY +id ORDER BY 1 DESC LIMIT 2",
              &row, error));
    if (!row) {
        return explain_absence(s, error);
    }
    HN_TRY(fetch(s, row, s->found, error));
    HN_TRY(hn_sql_next(s->store, &row, error));
    // A case that began without an id may have been given one since.
    const char *newest = s->found->record->case_id;
    return row && *hn_sql_text(row, 2)
               ? hn_invalid(error,
                            "%s: cases \"%s\" and \"%s\" both have this image; choose with --case",
                            s->store->records, hn_sql_text(row, 2), newest ? newest : "")
               : HUNCH_OK;
}

hunch_status hn_store_find_last(hn_store *store, const hn_case_name *name, hn_found *found,
                                hunch_error *error) {
    return run(find_last, (search){store, .name = *name, .found = found}, error);
}

// A record waits no more once its case has a later one. Without an id, its image and view are all
// that there is to know its case by.
static hunch_status find_handover(const search *s, hunch_error *error) {
    sqlite3_stmt *row = NULL;
    HN_TRY(query(
        s,
        "SELECT line, start, model FROM records AS r WHERE " SAME_IMAGE " AND waits "
        "AND (?3 IS NULL OR id IS NULL OR id = ?3) AND CASE WHEN id IS NULL "
        "THEN NOT EXISTS (SELECT 1 FROM records WHERE " SAME_IMAGE
        " AND line > r.line AND view = r.view) "
        "ELSE NOT EXISTS (SELECT 1 FROM records INDEXED BY by_id WHERE id = r.id AND line > r.line "
        "AND " SAME_IMAGE " AND view = r.view) END ORDER BY view = ?4 DESC, line DESC",
        &row, error));
    while (row && !hn_model_takes_up(s->model, hn_sql_text(row, 2))) {
        HN_TRY(hn_sql_next(s->store, &row, error));
    }
    return row ? fetch(s, row, s->found, error) : HUNCH_OK;
}

hunch_status hn_store_find_handover(hn_store *store, const hunch_model *model,
                                    const hn_case_name *name, hn_found *found, hunch_error *error) {
    return run(find_handover, (search){store, model, *name, .found = found}, error);
}

static hunch_status find_line(const search *s, hunch_error *error) {
    sqlite3_stmt *row = NULL;
    HN_TRY(hn_sql(s->store, "SELECT line, start FROM records WHERE line = ? AND readable",
                  HN_VALUES(HN_INTEGER(s->line)), &row, error));
    return row ? fetch(s, row, s->found, error) : HUNCH_OK;
}

hunch_status hn_store_find_line(hn_store *store, size_t line, hn_found *found, hunch_error *error) {
    return run(find_line, (search){store, .line = line, .found = found}, error);
}

static hunch_status list(const search *s, hunch_error *error) {
    sqlite3_stmt *row = NULL;
    int64_t lines = 0;
    int64_t unreadable = 0;
    HN_TRY(hn_sql_number(s->store, "SELECT count(*) FROM records", NULL, &lines, error));
    HN_TRY(hn_sql_number(s->store,
                         "SELECT count(*) FROM records WHERE checksum IS NULL AND NOT readable",
                         NULL, &unreadable, error));
    s->listing->count = (size_t)(lines - unreadable);
    s->listing->unreadable = (size_t)unreadable;
    HN_TRY(hn_sql(s->store,
                  "SELECT line, start FROM records WHERE readable ORDER BY line DESC LIMIT ?",
                  HN_VALUES(HN_INTEGER(s->listing->most)), &row, error));
    while (row) {
        HN_TRY(fetch(s, row, s->found, error));
        s->listing->visit(s->listing->context, s->found->record);
        HN_TRY(hn_sql_next(s->store, &row, error));
    }
    return HUNCH_OK;
}

hunch_status hn_store_list(hn_store *store, hn_listing *listing, hunch_error *error) {
    hn_found found = {0};
    const hunch_status status =
        run(list, (search){store, .found = &found, .listing = listing}, error);
    hn_found_free(&found);
    return status;
}
