// Reading a file of records, a line at a time.
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "policy/record/record.h"

struct hunch_records {
    char *path;
    FILE *stream;
    off_t size;
    hn_line_place place; // Its end is the next byte to read.
    bool piped, ended, torn, skims;
    bool overlong; // The rest of the last line is still to be passed over.
    json_t *json;  // Of the current record.
    hunch_record record;
    char line[]; // [HN_MAX_RECORD_SIZE + 1] Only the pages that are used take up memory.
};

static hunch_status open_stream(hunch_records *records, const char *path, hunch_error *error) {
    struct stat info;
    if (!(records->path = strdup(path))) {
        return hn_out_of_memory(error);
    }
    if (!(records->stream = fopen(path, "rbe")) || fstat(fileno(records->stream), &info) != 0) {
        return hn_fail_errno(error, path);
    }
    if (S_ISFIFO(info.st_mode)) {
        records->piped = true;
        records->size = LONG_MAX;
        return HUNCH_OK;
    }
    HN_TRY(hn_records_recognise(fileno(records->stream), path, &records->size, error));
    records->torn = records->size < info.st_size;
    return HUNCH_OK;
}

hunch_status hunch_records_open(const char *path, hunch_records **records, hunch_error *error) {
    *records = calloc(1, sizeof **records + HN_MAX_RECORD_SIZE + 1);
    const hunch_status status =
        *records ? open_stream(*records, path, error) : hn_out_of_memory(error);
    if (status != HUNCH_OK) {
        hunch_records_free(*records);
        *records = NULL;
    }
    return status;
}

void hunch_records_free(hunch_records *records) {
    if (records) {
        if (records->stream) {
            fclose(records->stream);
        }
        json_decref(records->json);
        free(records->path);
        free(records);
    }
}

static int next_byte(hunch_records *records) {
    const int byte = records->place.end < records->size ? getc_unlocked(records->stream) : EOF;
    records->place.end += byte != EOF;
    return byte;
}

// Gives the line without its ending. A pipe ends at a line that is too long, since it may be
// endless.
static hunch_status read_line(hunch_records *records, size_t *length, hunch_error *error) {
    int byte = 0;
    while (records->overlong) {
        records->overlong = (byte = next_byte(records)) != EOF && byte != '\n';
    }
    records->place.line++;
    records->place.start = records->place.end;
    records->ended = true;
    for (*length = 0; (byte = next_byte(records)) != EOF && byte != '\n';) {
        if (*length == HN_MAX_RECORD_SIZE) {
            records->overlong = true;
            records->ended = records->piped;
            return hn_fail(error, HUNCH_ERROR_LIMIT, "the line is past the limit of %zu MiB",
                           HN_MAX_RECORD_SIZE / HN_MIB);
        }
        records->line[(*length)++] = (char)byte;
    }
    if (ferror(records->stream)) {
        return hn_fail_errno(error, "cannot be read");
    }
    records->ended = byte == EOF;
    *length -= *length > 0 && records->line[*length - 1] == '\r';
    records->line[*length] = '\0';
    return HUNCH_OK;
}

// Empties the list of outputs, if the line ends with one, as those that Hunch writes do.
static size_t skim(char *line, size_t length) {
    static const char key[] = "\"outputs\": [";
    char *list = memrchr(line, '[', length);
    if (!list || (size_t)(++list - line) < strlen(key) ||
        strncmp(list - strlen(key), key, strlen(key)) != 0 ||
        list + strspn(list, "0123456789.,-+e ") + 2 != line + length ||
        strcmp(line + length - 2, "]}") != 0) {
        return length;
    }
    return (size_t)(stpcpy(list, "]}") - line);
}

// Leaves `record` NULL for a line that is blank or torn.
static hunch_status read_record(hunch_records *records, const hunch_record **record,
                                hunch_error *error) {
    size_t length = 0;
    HN_TRY(read_line(records, &length, error));
    const size_t skipped = strspn(records->line, " \t\xef\xbb\xbf"); // And a byte-order mark.
    if (skipped == length) {
        return HUNCH_OK;
    }
    if (records->ended && hn_record_is_torn(records->line, length)) {
        records->torn = true;
        return HUNCH_OK;
    }
    length = records->skims ? skim(records->line, length) : length;
    json_decref(records->json);
    HN_TRY(hn_record_parse(records->line + skipped, length - skipped, &records->json,
                           &records->record, error));
    records->record.line = records->place.line;
    *record = &records->record;
    return HUNCH_OK;
}

bool hunch_records_next(hunch_records *records, const hunch_record **record, hunch_error *error) {
    for (*record = NULL; !*record && !records->ended;) {
        if (read_record(records, record, error) != HUNCH_OK) {
            hn_error_prefix(error, "%s:%zu", records->path, records->place.line);
            return true;
        }
    }
    return *record != NULL;
}

hn_line_place hn_records_place(const hunch_records *records) {
    return records->place;
}

off_t hn_records_size(const hunch_records *records) {
    return records->piped ? 0 : records->size;
}

hunch_status hn_records_skip(hunch_records *records, hn_line_place after, bool skims,
                             hunch_error *error) {
    records->place = after;
    records->skims = skims;
    records->ended = records->overlong = false;
    return fseeko(records->stream, after.end, SEEK_SET) == 0 ? HUNCH_OK
                                                             : hn_fail_errno(error, records->path);
}

bool hn_records_were_torn(const hunch_records *records) {
    return records->torn;
}
