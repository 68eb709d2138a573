// What the formats share.
#ifndef HUNCH_TOOLS_COMMON_EXPORT_FORMATS_H
#define HUNCH_TOOLS_COMMON_EXPORT_FORMATS_H

#include "core/text/csv.h"
#include "tools/common/current.h"
#include "tools/common/export/export.h"

// A finished case that names a species.
typedef struct hn_observation {
    const hunch_record *record;
    const char *name, *scientific_name;
    hunch_origin origin; // Its time may be just a date, or "".
} hn_observation;

typedef hunch_status hn_observer_of(void *context, const hn_observation *seen, hunch_error *error);

hunch_status hn_visit_observations(const hn_export *export, hn_observer_of *observe, void *context,
                                   hunch_error *error);

// Warns of so many records, if there are any.
void hn_export_warn(const hn_export *export, size_t count, const char *what);

hunch_status hn_export_table(hn_csv_writer *w, const hn_export *export, hunch_error *error);
hunch_status hn_export_ebird(hn_csv_writer *w, const hn_export *export, hunch_error *error);
hunch_status hn_export_darwin_core(hn_csv_writer *w, const hn_export *export, hunch_error *error);

#endif
