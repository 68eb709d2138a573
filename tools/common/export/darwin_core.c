// Simple Darwin Core: a row for each occurrence, under the standard's own terms.
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "tools/common/export/formats.h"

typedef struct table {
    hn_csv_writer *w;
    const hn_export *export;
    size_t undated;
} table;

// It stays the same when the case is corrected, so that an archive can replace its row.
static uint64_t identify(const hunch_record *r) {
    const char *name = r->case_id          ? r->case_id
                       : r->image_checksum ? r->image_checksum
                       : r->key            ? r->key
                                           : r->json;
    const char *image = r->image_checksum ? r->image_checksum : "";
    const uint64_t view = r->visit_frames ? 0 : XXH3_64bits(&r->region, sizeof r->region);
    return XXH3_64bits_withSeed(name, strlen(name),
                                XXH3_64bits_withSeed(image, strlen(image), view));
}

static hunch_status write_row(void *context, const hn_observation *seen, hunch_error *error) {
    table *t = context;
    const hunch_record *r = seen->record;
    char id[32];
    char remarks[1200];
    snprintf(id, sizeof id, "hunch:%016" PRIx64, identify(r));
    if (r->corrected) {
        snprintf(remarks, sizeof remarks, "Named by a person");
    } else {
        snprintf(remarks, sizeof remarks, "Named by the Hunch model %s at %.0f%%%s", r->model_name,
                 fmin(100 * r->probability, 99),
                 r->familiarity < HUNCH_UNFAMILIAR ? " but flagged as unfamiliar" : "");
    }
    const char *const cells[] = {id,
                                 r->visit_frames ? "MachineObservation" : "HumanObservation",
                                 "present",
                                 seen->origin.time,
                                 seen->scientific_name,
                                 seen->name,
                                 r->corrected ? "verified" : "unverified",
                                 remarks,
                                 r->corrected ? r->author : NULL,
                                 t->export->location,
                                 seen->origin.placed ? "EPSG:4326" : NULL};
    for (size_t i = 0; i < HN_COUNT(cells); i++) {
        hn_csv_text(t->w, cells[i]);
    }
    hn_csv_number(t->w, seen->origin.placed ? seen->origin.latitude : NAN, 0);
    hn_csv_number(t->w, seen->origin.placed ? seen->origin.longitude : NAN, 0);
    t->undated += !*seen->origin.time;
    return hn_csv_end_row(t->w, error);
}

hunch_status hn_export_darwin_core(hn_csv_writer *w, const hn_export *export, hunch_error *error) {
    table t = {w, .export = export};
    hn_csv_names(w, "occurrenceID,basisOfRecord,occurrenceStatus,eventDate,scientificName,"
                    "vernacularName,identificationVerificationStatus,identificationRemarks,"
                    "identifiedBy,locality,geodeticDatum,decimalLatitude,decimalLongitude");
    HN_TRY(hn_csv_end_row(w, error));
    HN_TRY(hn_visit_observations(export, write_row, &t, error));
    hn_export_warn(export, t.undated, "without a date, which `hunch export --date` can give");
    return HUNCH_OK;
}
