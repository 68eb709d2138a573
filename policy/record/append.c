// Adding a record to a file, so that no failure leaves it worse than it was.
//
// Writers take turns by a lock on the file. Each cuts off the torn line that a killed one may have
// left, so the file stays valid for any reader of JSON lines. Nothing else is ever removed.
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/text/json.h"
#include "policy/record/record.h"
#include "policy/session/session.h"

bool hn_record_is_torn(const char *bytes, size_t length) {
    static const char opening[] = "{\"" HN_RECORD_KEY "\"";
    if (memcmp(bytes, opening, length < strlen(opening) ? length : strlen(opening)) != 0) {
        return false;
    }
    json_error_t problem;
    json_t *whole = hn_json_load(bytes, length, JSON_DISABLE_EOF_CHECK, &problem);
    json_decref(whole);
    // A tear is sound up to its last character, of up to four bytes. Other damage is for a person.
    return !whole && problem.text[0] && json_error_code(&problem) != json_error_out_of_memory &&
           (size_t)problem.position + 4 > length;
}

// How a file ends.
typedef struct ending {
    off_t size;
    size_t torn;  // How many of its last bytes an interrupted append left,
    bool unended; // and whether what comes before them lacks a line break.
} ending;

// Whether the last `length` bytes of the file show that it holds records, or nothing yet.
static bool inspect(const char *bytes, size_t length, ending *end) {
    const bool whole = (off_t)length == end->size;
    size_t written = length;
    while (written > 0 && bytes[written - 1] == '\0') {
        written--; // After a power cut, a file can be longer than what reached the disk.
    }
    const char *line_break = memrchr(bytes, '\n', written);
    const size_t last = line_break ? (size_t)(line_break + 1 - bytes) : 0;
    const size_t kept = hn_record_is_torn(bytes + last, written - last) ? last : written;
    end->torn = length - kept;
    end->unended = kept > last;
    if (whole && strspn(bytes, " \t\r\n\xef\xbb\xbf") >= kept) {
        return true;
    }
    return (whole || line_break) &&
           memmem(bytes, length, "\"" HN_RECORD_KEY "\"", strlen(HN_RECORD_KEY) + 2);
}

// Looks further and further back, though the first look is enough for all but huge records.
static hunch_status find_ending(int file, const char *path, ending *end, hunch_error *error) {
    struct stat info;
    if (fstat(file, &info) != 0) {
        return hn_fail_errno(error, path);
    }
    if (!S_ISREG(info.st_mode)) {
        return hn_fail(error, HUNCH_ERROR_IO, "%s: not a regular file", path);
    }
    end->size = info.st_size;
    for (size_t window = HN_MIB / 64; window <= 4 * HN_MAX_RECORD_SIZE; window *= 4) {
        const size_t length = (off_t)window < end->size ? window : (size_t)end->size;
        char *bytes = calloc(length + 1, 1);
        if (!bytes) {
            return hn_out_of_memory(error);
        }
        const ssize_t count = pread(file, bytes, length, end->size - (off_t)length);
        const bool known = count == (ssize_t)length && inspect(bytes, length, end);
        const hunch_status status = count < 0 ? hn_fail_errno(error, path) : HUNCH_OK;
        free(bytes);
        if (known || status != HUNCH_OK) {
            return status;
        }
    }
    return hn_invalid(error, "%s: holds something other than Hunch records", path);
}

static hunch_status lock(int file, int kind, const char *path, hunch_error *error) {
    while (flock(file, kind) != 0) {
        if (errno != EINTR) {
            return hn_fail_errno(error, path);
        }
    }
    return HUNCH_OK;
}

hunch_status hn_records_recognise(int file, const char *path, off_t *end, hunch_error *error) {
    ending found = {0};
    HN_TRY(lock(file, LOCK_SH, path, error));
    const hunch_status status = find_ending(file, path, &found, error);
    flock(file, LOCK_UN);
    *end = found.size - (off_t)found.torn;
    return status;
}

static bool write_all(int file, const char *bytes, size_t length) {
    while (length > 0) {
        const ssize_t count = write(file, bytes, length);
        if (count < 0 && errno != EINTR) {
            return false;
        }
        bytes += count > 0 ? count : 0;
        length -= count > 0 ? (size_t)count : 0;
    }
    return true;
}

static hunch_status append_line(int file, const char *path, const char *line, hunch_error *error) {
    ending end = {0};
    HN_TRY(find_ending(file, path, &end, error));
    // A file that is marked append-only cannot be cut, and there the torn line is ended instead.
    if (end.torn > 0 && ftruncate(file, end.size - (off_t)end.torn) == 0) {
        end.size -= (off_t)end.torn;
        end.torn = 0;
    }
    if (write_all(file, "\n", end.unended || end.torn > 0) && write_all(file, line, strlen(line)) &&
        fsync(file) == 0) {
        hn_sync_folder_of(path); // Every time, since whoever created the file may have been killed.
        return HUNCH_OK;
    }
    const hunch_status status = hn_fail_errno(error, path);
    if (ftruncate(file, end.size) == 0) {
        fsync(file);
    }
    return status;
}

// With a NULL line, only checks the file.
static hunch_status open_and_append(const char *path, const char *line, hunch_error *error) {
    const int file = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600);
    if (file < 0) {
        return hn_fail_errno(error, path);
    }
    hunch_status status = line ? lock(file, LOCK_EX, path, error)
                               : hn_records_recognise(file, path, &(off_t){0}, error);
    if (line && status == HUNCH_OK) {
        status = append_line(file, path, line, error);
        flock(file, LOCK_UN); // Closing would not do if another thread has forked meanwhile.
    }
    close(file);
    return status;
}

hunch_status hunch_records_create(const char *path, hunch_error *error) {
    return open_and_append(path, NULL, error);
}

hunch_status hn_records_append_text(const char *path, const char *text, hunch_error *error) {
    char *line = NULL;
    const int length = asprintf(&line, "%s\n", text);
    if (length < 0) {
        return hn_out_of_memory(error);
    }
    const hunch_status status =
        (size_t)length > HN_MAX_RECORD_SIZE
            ? hn_fail(error, HUNCH_ERROR_LIMIT, "%s: the record is past the limit of %zu MiB", path,
                      HN_MAX_RECORD_SIZE / HN_MIB)
            : open_and_append(path, line, error);
    free(line);
    return status;
}

hunch_status hn_record_write(hunch_session *session, hunch_case_state state, char **text,
                             hunch_error *error) {
    if (!hn_session_has_case(session)) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "no case has been started");
    }
    json_t *json = hn_record_describe(session, state);
    *text = hn_json_write(json, JSON_REAL_PRECISION(9)); // Enough for any float.
    json_decref(json);
    return *text ? HUNCH_OK : hn_out_of_memory(error);
}

hunch_status hunch_records_append(const char *path, hunch_session *session, hunch_case_state state,
                                  hunch_error *error) {
    char *text = NULL;
    HN_TRY(hn_record_write(session, state, &text, error));
    const hunch_status status = hn_records_append_text(path, text, error);
    free(text);
    return status;
}
