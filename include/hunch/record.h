// Records: a line of JSON for each case, in a file that only grows. docs/records.md has the format.
//
//     hunch_session_start(session, outputs, &error);
//     hunch_session_set_case_id(session, "A-1041", &error);
//     hunch_image_checksum(&image, checksum, &error);
//     hunch_session_set_image(session, checksum, &image, &error);
//     ...
//     hunch_records_append("cases.jsonl", session, HUNCH_CASE_FINISHED, &error);
//
// A record holds nothing of the image but checksums: no pixels, tags or file name. Only a model
// whose manifest has `keep_origin` also gets the file's name, and when and where it was taken.
#ifndef HUNCH_RECORD_H
#define HUNCH_RECORD_H

#include "hunch/decision.h"
#include "hunch/image.h"

// The longest case id, in bytes.
#define HUNCH_MAX_CASE_ID 256

typedef enum hunch_case_state {
    HUNCH_CASE_FINISHED,
    HUNCH_CASE_UNFINISHED, // Saved for someone to resume, and not yet a result.
} hunch_case_state;

// These three name the case in hand for its record. Starting a case forgets them, and resuming one
// restores them.

// Copies the id, which is UTF-8 without control characters. NULL or "" means none.
HUNCH_API hunch_status hunch_session_set_case_id(hunch_session *session, const char *id,
                                                 hunch_error *error);

// Takes what hunch_image_checksum gave. Of `image` it reads only `region`, `flip`, `force` and
// `path`, and NULL means the whole image as it is. It names the view that was added last.
HUNCH_API hunch_status hunch_session_set_image(hunch_session *session, const char *checksum,
                                               const hunch_image *image, hunch_error *error);

// Takes what hunch_image_fingerprint gave. Call it after hunch_session_set_image.
HUNCH_API hunch_status hunch_session_set_fingerprint(hunch_session *session,
                                                     const char *fingerprint, hunch_error *error);

// Names the person at this session, in the records of all its cases. The rules are a case id's.
HUNCH_API hunch_status hunch_session_set_author(hunch_session *session, const char *name,
                                                hunch_error *error);

// Creates the file, for its owner alone, unless it exists, and checks that it takes records.
// Calling it first is optional, and finds a wrong path before someone has answered questions.
HUNCH_API hunch_status hunch_records_create(const char *path, hunch_error *error);

// Adds the session's case to the file, which it creates if need be. On success the record is on
// the disk, and survives a kill or a power cut. On failure the earlier records are unharmed, and
// the call can be repeated. Any number of threads and processes may append to one file.
HUNCH_API hunch_status hunch_records_append(const char *path, hunch_session *session,
                                            hunch_case_state state, hunch_error *error);

// A record as read back. It needs no model, so one file can list the cases of several. Only the
// library makes one, and later versions may add fields at the end.
typedef struct hunch_record {
    size_t line;         // In its file, from 1.
    const char *json;    // The whole line. Resume it to get the steps and concepts in a session.
    const char *case_id; // NULL if it has none.
    hunch_case_state state;
    const char *time; // When it was saved, such as "2026-03-14T09:26:53Z".

    const char *model_name, *model_checksum;
    const char *notice;          // The model's, or NULL.
    const char *policy_checksum; // NULL if the session had no policy.
    const char *image_checksum;  // NULL if no image was named.
    hunch_region region;
    bool flip, force;

    const char *label;  // NULL for regression, or a description in which nothing was said.
    double probability; // NaN for regression, and if it is corrected.
    double value;       // For regression only.
    hunch_decision decision;
    bool provisional; // As hunch_session_is_provisional said.
    size_t step_count;
    double spent, budget;

    const char *version;           // Of the Hunch that wrote it. NULL for 0.1.
    const char *author;            // NULL if none was named.
    const char *image_fingerprint; // NULL if none was set.
    double familiarity;            // NaN if it was not checked.
    const char *excluded;          // The label of hunch_session_excluded, or NULL.
    size_t view_count;             // The fields about an image are of the first.

    const char *scientific_name, *code; // Of the label, or NULL.
    const char *rarity;                 // The label of hunch_session_rarity, or NULL.
    bool corrected;                     // The label is a person's.
    const char *predicted;              // The model's label in that case, or NULL.
    bool absent;                        // The label says that there is no subject.
    hunch_origin origin;
    const char *file; // The image's name, or NULL.

    // Zero unless `hunch watch` made the case. The last names a file in the folder
    // RECORDS.pictures.
    size_t visit_frames;
    double visit_seconds;
    const char *visit_picture;

    const char *model_root; // The model's checksum before it was ever packed or taught.
    const char *key;        // What a case with no image is known by, or NULL.
} hunch_record;

// Reads the records that a file held when it was opened, oldest first. Others may append meanwhile.
typedef struct hunch_records hunch_records;

HUNCH_API hunch_status hunch_records_open(const char *path, hunch_records **records,
                                          hunch_error *error);

// Accepts NULL.
HUNCH_API void hunch_records_free(hunch_records *records);

// Returns false at the end. Otherwise gives the next record, which lasts until the next call, or
// NULL and a message for a line that cannot be read. Carry on after that: it spoils no other. A
// torn last line was never reported as saved, and is passed over.
HUNCH_API bool hunch_records_next(hunch_records *records, const hunch_record **record,
                                  hunch_error *error);

// Starts the case of a record, finished or not, from its `json`. It allocates while it runs.
//
// The model must be the same, or taught from it, or else succeed it. In that last case the recorded
// outputs are of no use: first start the case from its image and call hunch_session_set_image, and
// it gets the answers.
//
// Under a policy with the same settings the steps and this case's budget are as they were left.
// Under another, the answers stand but cost nothing of the session's budget, and what the earlier
// person could not tell is open again.
HUNCH_API hunch_status hunch_session_resume(hunch_session *session, const char *json,
                                            hunch_error *error);

#endif
