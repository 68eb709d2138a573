// One record, between a session and a line of JSON.
#ifndef HUNCH_POLICY_RECORD_RECORD_H
#define HUNCH_POLICY_RECORD_RECORD_H

#include <jansson.h>
#include <sys/types.h>

#include "core/file.h"
#include "policy/record/identity.h"

// Every line that Hunch writes begins with this key, whose value is the format's version.
#define HN_RECORD_KEY "hunch_record"
#define HN_RECORD_VERSION 1
#define HN_MAX_RECORD_SIZE (4 * HN_MIB)

// Where a step came from.
typedef enum hn_source {
    HN_SOURCE_ASKED,   // An answer, paid for under the record's policy.
    HN_SOURCE_RESUMED, // An answer given under another.
    HN_SOURCE_SET,     // An intervention.
    HN_SOURCE_COUNT,
} hn_source;

extern const char *const hn_source_names[HN_SOURCE_COUNT];

// A list of option ids, or null for "cannot tell".
json_t *hn_answer_describe(const hunch_question *question, hunch_answer answer);

// The record of the session's case as it stands. Release `json` afterwards.
hunch_status hn_record_describe(hunch_session *session, hunch_case_state state, json_t **json,
                                hunch_error *error);

// Checks what needs no model. `record` points into `line` and into `json`, which the caller
// releases whether or not this succeeds.
hunch_status hn_record_parse(const char *line, size_t length, json_t **json, hunch_record *record,
                             hunch_error *error);

// Fails if an open file holds something other than records. `end` is where its last whole record
// ends, before which no writer will change anything.
hunch_status hn_records_recognise(int file, const char *path, off_t *end, hunch_error *error);

// Whether these bytes, which no line break follows, are what an interrupted append leaves.
bool hn_record_is_torn(const char *bytes, size_t length);

// Whether hunch_records_next, having reached the end, passed over a torn line.
bool hn_records_were_torn(const hunch_records *records);

#endif
