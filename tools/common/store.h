// The case store: a file of records, and beside it a SQLite database of working state. That holds
// an index of the records, the cases and visits that are open, and the files that have been
// offered.
//
// Any number of threads and programs may use one store. A call that changes it returns once the
// change is on the disk.
#ifndef HUNCH_TOOLS_COMMON_STORE_H
#define HUNCH_TOOLS_COMMON_STORE_H

#include <jansson.h>

#include "core/progress.h"
#include "hunch.h"

typedef struct hn_store hn_store;

typedef struct hn_store_options {
    const char *records;
    bool may_forget; // Keeps the state in memory if its file cannot be used, and warns.
    hn_progress progress;
} hn_store_options;

// Creates both files, for their owner alone, unless they exist. Free the store whether or not this
// succeeds.
hunch_status hn_store_open(hn_store_options options, hn_store **store, hunch_error *error);

// Accepts NULL.
void hn_store_free(hn_store *store);

// Records

// What a case is looked for by: its first image, or for a description checksums of "".
typedef struct hn_case_name {
    const char *id; // NULL for none.
    char checksum[17], fingerprint[17];
    hunch_region region;
    bool flip;
} hn_case_name;

// Fills in all but the id.
hunch_status hn_case_name_image(hn_case_name *name, const hunch_image *image, hunch_error *error);

// Gives the session's last view the checksums, and the region and flip of `image`.
hunch_status hn_case_name_view(const hn_case_name *name, const hunch_image *image,
                               hunch_session *session, hunch_error *error);

// Makes a resumed case name the file in hand, which may have been saved again since its record. A
// record of Hunch 0.1 gains the fingerprint.
void hn_case_rename(const hn_case_name *name, hunch_session *session);

// Starts zeroed. `record` is NULL if none was found, and lasts until the reader is freed.
typedef struct hn_found {
    const hunch_record *record;
    hunch_records *reader;
} hn_found;

void hn_found_free(hn_found *found);

// Fails if the id has records, and none of them has this image. So no slip of the keyboard can put
// one patient's answers beside another's image.
hunch_status hn_store_check_id(hn_store *store, const hn_case_name *name, hunch_error *error);

// The last record of this image and view, and of this id if there is one. It fails if there is
// none, or if several cases have the image.
hunch_status hn_store_find_last(hn_store *store, const hn_case_name *name, hn_found *found,
                                hunch_error *error);

// The newest record of this image, by this model or a forerunner, that has answers and still waits
// for someone. One with this view comes first. With an id, only one with that id, or with none,
// counts.
hunch_status hn_store_find_handover(hn_store *store, const hunch_model *model,
                                    const hn_case_name *name, hn_found *found, hunch_error *error);

hunch_status hn_store_find_line(hn_store *store, size_t line, hn_found *found, hunch_error *error);

typedef struct hn_listing {
    size_t most;
    void (*visit)(void *context, const hunch_record *record); // Newest first.
    void *context;
    size_t count, unreadable; // Of the whole file. Listing sets them.
} hn_listing;

hunch_status hn_store_list(hn_store *store, hn_listing *listing, hunch_error *error);

// Files in a watched folder

// A file that is written again is another file.
typedef struct hn_file_state {
    const char *folder, *name;
    int64_t size, modified;
} hn_file_state;

hunch_status hn_store_has_seen(hn_store *store, hn_file_state file, bool *seen, hunch_error *error);
hunch_status hn_store_see(hn_store *store, hn_file_state file, hunch_error *error);

// Follows a file that was seen to its new name, or forgets it if that is NULL.
hunch_status hn_store_move_seen(hn_store *store, const char *folder, const char *from,
                                const char *to, hunch_error *error);

// Sets `first` unless the folder has been watched before.
hunch_status hn_store_watch(hn_store *store, const char *folder, bool *first, hunch_error *error);

// Open cases

// A case belongs to the store that added or adopted it, until that is freed or its program dies.
typedef struct hn_open_case {
    int64_t key; // 0 until it is added.
    const char *id, *name;
    const void *image; // The file, empty for a description. With NULL, an orphan becomes an
                       // unfinished record.
    size_t image_size;
    int64_t revision, given;
    bool recorded;      // The records have it as it stands.
    const char *record; // HUNCH_PART_RECORD, or NULL if the case has not started.
} hn_open_case;

// Adds the case, or changes its last four fields. A new case's `origin`, if any, is seen at the
// same moment.
hunch_status hn_store_keep(hn_store *store, const hunch_model *model, hn_open_case *c,
                           const hn_file_state *origin, hunch_error *error);

// An open case's further image. Places only grow, so they keep the images in order. Those below 0
// are of images that the model did not read.
typedef struct hn_further_image {
    int64_t key, place;
    const char *name;
    const void *file;
    size_t size;
} hn_further_image;

// Adds it, or without a file overwrites the one in its place.
hunch_status hn_store_keep_further(hn_store *store, hn_further_image image, hunch_error *error);

// Moves `image` on to its case's next, which lasts until the store is next called. After the last,
// it has no file.
hunch_status hn_store_next_further(hn_store *store, hn_further_image *image, hunch_error *error);

// Adds the session's case to the records. If the program dies before it drops the open case `key`,
// that case is dropped later, and so is not saved twice. `key` may be 0.
hunch_status hn_store_save(hn_store *store, int64_t key, hunch_session *session,
                           hunch_case_state state, hunch_error *error);

// Overwrites the case and its images.
hunch_status hn_store_drop(hn_store *store, int64_t key, hunch_error *error);

// Hands over, oldest first, up to `most` of the cases of this model or a forerunner that belong to
// no one. A case lasts until `adopt` returns, and that may call the store.
typedef hunch_status hn_adopter(void *context, const hn_open_case *c, hunch_error *error);
hunch_status hn_store_adopt(hn_store *store, const hunch_model *model, size_t most,
                            hn_adopter *adopt, void *context, hunch_error *error);

// Sets a case down, where it waits for hn_store_take_up and is not adopted. The summary is an
// object for lists, and lasts only as long as the case's images do.
hunch_status hn_store_hand_over(hn_store *store, int64_t key, const json_t *summary,
                                hunch_error *error);

// Their summaries, oldest first, each with its "key". The caller releases them even on failure.
hunch_status hn_store_list_handovers(hn_store *store, const hunch_model *model, json_t **summaries,
                                     hunch_error *error);

// As hn_store_adopt, for one of those. It fails if someone else has been quicker.
hunch_status hn_store_take_up(hn_store *store, const hunch_model *model, int64_t key,
                              hn_adopter *adopt, void *context, hunch_error *error);

// The calls between these two change the store together, or not at all if `status` is a failure.
// Pairs may nest. Each begin that succeeds needs its end, which passes `status` on.
hunch_status hn_store_begin(hn_store *store, hunch_error *error);
hunch_status hn_store_end(hn_store *store, hunch_status status, hunch_error *error);

#endif
