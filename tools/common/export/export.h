// Records as a table: for a spreadsheet, for eBird, or in Darwin Core.
#ifndef HUNCH_TOOLS_COMMON_EXPORT_EXPORT_H
#define HUNCH_TOOLS_COMMON_EXPORT_EXPORT_H

#include "core/file.h"
#include "core/progress.h"
#include "hunch/model.h"

typedef enum hn_export_format {
    HN_EXPORT_CSV,
    HN_EXPORT_EBIRD,
    HN_EXPORT_DARWIN_CORE,
    HN_EXPORT_FORMAT_COUNT,
} hn_export_format;

extern const char *const hn_export_format_names[HN_EXPORT_FORMAT_COUNT];

typedef struct hn_export {
    const char *records;
    hn_export_format format;
    // Each of the next three may be NULL.
    const hunch_model *model; // Its catalogue names the species of records that lack their names.
    const char *location;     // What the place is called.
    const char *date;         // Such as "2026-03-14", for photos that have none.
    hn_progress progress;
} hn_export;

// Its context is an hn_export.
hn_writer hn_export_write;

#endif
