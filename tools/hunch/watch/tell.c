// The end of a visit: its picture, its record and its line. A kill can come between any two, so
// each is done in a way that can be done again.
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "policy/record/record.h"
#include "tools/common/output.h"
#include "tools/common/terminal.h"
#include "tools/common/visits.h"
#include "tools/hunch/case/prediction.h"
#include "tools/hunch/watch/watch.h"

static hunch_status make_picture_folder(const cli_watch *w, hunch_error *error) {
    const hn_picture_path folder = hn_store_picture_path(w->store, "");
    return mkdir(folder.text, 0700) == 0 || errno == EEXIST ? HUNCH_OK
                                                            : hn_fail_errno(error, folder.text);
}

hunch_status cli_watch_claim(cli_watch *w, hunch_error *error) {
    const char *folder = hn_folder_path(w->folder);
    char name[32];
    snprintf(name, sizeof name, ".watch-%016" PRIx64, XXH3_64bits(folder, strlen(folder)));
    const hn_picture_path path = hn_store_picture_path(w->store, name);
    HN_TRY(make_picture_folder(w, error));
    w->marker = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (w->marker < 0) {
        return hn_fail_errno(error, path.text);
    }
    return flock(w->marker, LOCK_EX | LOCK_NB) == 0
               ? HUNCH_OK
               : hn_fail(error, HUNCH_ERROR_IO, "%s: is already being watched for %s", folder,
                         w->records);
}

static hunch_status write_bytes(FILE *stream, const void *context, hunch_error *error) {
    const hn_mapping *bytes = context;
    (void)error;
    fwrite(bytes->data, 1, bytes->size, stream);
    return HUNCH_OK;
}

// The marker is written straight after the line, where the store would wait for the disk first.
static hunch_status announce(const cli_watch *w, const hunch_record *record, const char *picture,
                             hunch_error *error) {
    const uint64_t id = XXH3_64bits(record->case_id, strlen(record->case_id));
    uint64_t last = 0;
    if (pread(w->marker, &last, sizeof last, 0) == sizeof last && last == id) {
        return HUNCH_OK;
    }
    json_t *line = hn_describe_visit(record);
    cli_json_set(&line, "picture", hn_json_text(picture));
    cli_json_set(&line, "region", hn_describe_region(hn_record_box(record)));
    cli_json_add_notice(&line, w->inputs.model);
    cli_progress_clear();
    HN_TRY(cli_json_print(line, error));
    return pwrite(w->marker, &id, sizeof id, 0) == sizeof id ? HUNCH_OK
                                                             : hn_fail_errno(error, w->records);
}

static hunch_status publish(cli_watch *w, const cli_stay *stay, const hunch_record *record,
                            hunch_error *error) {
    if (!record->case_id || !record->visit_picture) {
        return hn_invalid(error, "%s: an open visit is damaged", w->records);
    }
    const hn_picture_path path = hn_store_picture_path(w->store, record->visit_picture);
    bool recorded = false;
    HN_TRY(cli_stay_is_recorded(w->store, record->case_id, &recorded, error));
    if (!recorded) {
        hn_mapping picture;
        HN_TRY(make_picture_folder(w, error));
        HN_TRY(cli_stay_picture(w->store, stay, &picture, error));
        HN_TRY(hn_file_replace(path.text, write_bytes, &picture, error));
        HN_TRY(hn_records_append_text(w->records, record->json, error));
    }
    return announce(w, record, path.text, error);
}

static hunch_status tell(cli_watch *w, cli_stay *stay, json_t **json, hunch_error *error) {
    const char *text = NULL;
    hunch_record record;
    HN_TRY(cli_stay_record(w->store, stay, &text, error));
    HN_TRY(hn_record_parse(text, strlen(text), json, &record, error));
    HN_TRY(record.absent ? HUNCH_OK : publish(w, stay, &record, error));
    stay->told = true;
    return cli_stay_keep(w->store, hn_folder_path(w->folder), stay, NULL, (hn_mapping){0}, error);
}

hunch_status cli_watch_tell(cli_watch *w, cli_stay *stay, hunch_error *error) {
    if (stay->told) {
        return HUNCH_OK;
    }
    json_t *json = NULL;
    HN_TRY(hn_store_begin(w->store, error));
    const hunch_status status = hn_store_end(w->store, tell(w, stay, &json, error), error);
    json_decref(json);
    return status;
}
