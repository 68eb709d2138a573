// One record, between a session and a line of JSON.
#ifndef HUNCH_POLICY_RECORD_RECORD_H
#define HUNCH_POLICY_RECORD_RECORD_H

#include <jansson.h>
#include <sys/types.h>

#include "core/file.h"
#include "policy/record/identity.h"

// Every line that Hunch writes begins with this key, whose value is the format's version. A case
// with one view and no correction is written in version 1.
#define HN_RECORD_KEY "hunch_record"
#define HN_RECORD_VERSION 2
#define HN_MAX_RECORD_SIZE (4 * HN_MIB)

// One view of a parsed record. It points into the record.
typedef struct hn_recorded_view {
    hn_identity identity;
    hunch_region box;
    json_t *outputs, *visible, *where; // Unchecked, and the last two may be NULL.
} hn_recorded_view;

// Index 0 of a description gives just the identity of any image that it had.
hunch_status hn_record_view(const json_t *json, size_t index, hn_recorded_view *view,
                            hunch_error *error);

// The record of the case that the session has, as it stands. NULL if memory runs out.
json_t *hn_record_describe(hunch_session *session, hunch_case_state state);

// The line that hunch_records_append would add, without its line break, for the caller to free.
hunch_status hn_record_write(hunch_session *session, hunch_case_state state, char **text,
                             hunch_error *error);

// As hunch_records_append, for a record that has been written as text, without a line break.
hunch_status hn_records_append_text(const char *path, const char *text, hunch_error *error);

// Checks what needs no model. `record` points into `line` and into `json`, which the caller
// releases whether or not this succeeds.
hunch_status hn_record_parse(const char *line, size_t length, json_t **json, hunch_record *record,
                             hunch_error *error);

// Fails if an open file holds something other than records. `end` is where its last whole record
// ends, before which no writer will change anything.
hunch_status hn_records_recognise(int file, const char *path, off_t *end, hunch_error *error);

// Whether these bytes, which no line break follows, are what an interrupted append leaves.
bool hn_record_is_torn(const char *bytes, size_t length);

// Where the last line that hunch_records_next read lies in the file.
typedef struct hn_line_place {
    size_t line;
    off_t start, end; // The end is past its line break.
} hn_line_place;

hn_line_place hn_records_place(const hunch_records *records);

// Where the file ended when it was opened. 0 for a pipe.
off_t hn_records_size(const hunch_records *records);

// Makes the reader of a file go on from after that place. With `skims`, its records have
// no outputs, and are read several times as fast.
hunch_status hn_records_skip(hunch_records *records, hn_line_place after, bool skims,
                             hunch_error *error);

// Whether hunch_records_next, having reached the end, passed over a torn line.
bool hn_records_were_torn(const hunch_records *records);

#endif
