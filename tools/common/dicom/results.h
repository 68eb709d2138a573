// A finished case as DICOM files in its films' own study: a Structured Report, and a Secondary
// Capture of each film that the model read. docs/archive.md says what they hold.
#ifndef HUNCH_TOOLS_COMMON_DICOM_RESULTS_H
#define HUNCH_TOOLS_COMMON_DICOM_RESULTS_H

#include "hunch.h"
#include "tools/common/dicom/attributes.h"

// hunch-pacs sends the files that match, and no others.
#define HN_RESULT_PREFIX "hunch-"
#define HN_RESULT_PATTERN HN_RESULT_PREFIX "*.dcm"

typedef struct hn_film {
    hunch_image image; // In memory.
    const json_t *attributes;
} hn_film;

typedef struct hn_results {
    const hunch_session *session;
    hunch_engine *engine;
    const hn_film *films; // Those that the model read.
    size_t film_count;
    size_t given;     // The session's first steps were handed over by someone else.
    const char *seed; // Writing again with the same one gives the same UIDs, and so no duplicates.
} hn_results;

// Creates the folder, for its owner alone, unless it exists, and checks that it takes files.
hunch_status hn_results_prepare(const char *folder, hunch_error *error);

// Fails unless every view has its film, and they name one study and themselves. Otherwise a report
// would credit its findings to the wrong film.
hunch_status hn_results_check(const hn_results *results, hunch_error *error);

hunch_status hn_results_write(const hn_results *results, const char *folder, hunch_error *error);

#endif
