#include "tools/common/dicom/results.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "policy/session/session.h"
#include "runtime/image/listing.h"
#include "tools/common/dicom/report.h"
#include "tools/common/marked.h"

#define COMPREHENSIVE_SR "1.2.840.10008.5.1.4.1.1.88.33"
#define SECONDARY_CAPTURE "1.2.840.10008.5.1.4.1.1.7"

hunch_status hn_results_prepare(const char *folder, hunch_error *error) {
    if (mkdir(folder, S_IRWXU) != 0 && errno != EEXIST) {
        return hn_fail_errno(error, folder);
    }
    if (!hn_is_folder(folder)) {
        return hn_fail(error, HUNCH_ERROR_IO, "%s: is not a folder", folder);
    }
    hn_sync_folder_of(folder);
    return access(folder, W_OK) == 0 ? HUNCH_OK : hn_fail_errno(error, folder);
}

static hunch_status check_film(const hn_film *film, hunch_error *error) {
    static const char *const needed[] = {"StudyInstanceUID", "SeriesInstanceUID", "SOPClassUID",
                                         "SOPInstanceUID"};
    if (!film->attributes) {
        return hn_invalid(error, "%s: is no DICOM file, so there is no study to put results in",
                          film->image.path);
    }
    for (size_t i = 0; i < HN_COUNT(needed); i++) {
        if (!*hn_dicom_value(film->attributes, needed[i])) {
            return hn_invalid(error, "%s: has no %s, which DICOM results need", film->image.path,
                              needed[i]);
        }
    }
    return HUNCH_OK;
}

hunch_status hn_results_check(const hn_results *results, hunch_error *error) {
    const hn_film *films = results->films;
    if (results->film_count == 0) {
        return hn_invalid(error, "DICOM results need a film");
    }
    if (results->film_count < results->session->view_count) {
        return hn_invalid(error, "the case has %zu images, and DICOM results need them all",
                          results->session->view_count);
    }
    for (const hn_film *film = films; film < films + results->film_count; film++) {
        HN_TRY(check_film(film, error));
        if (!hn_dicom_same_study(films->attributes, film->attributes)) {
            return hn_invalid(error, "%s and %s are not of one study, which DICOM results need",
                              films->image.path, film->image.path);
        }
    }
    return HUNCH_OK;
}

typedef struct kind {
    const char *name, *sop_class, *modality, *series_number;
} kind;

// What every result has: the film's patient and study, and a series of its own.
static json_t *describe_object(const hn_results *r, kind k, hn_uid uid, size_t number) {
    static const char *const copied[] = {"PatientName",       "PatientID",
                                         "PatientBirthDate",  "PatientSex",
                                         "StudyInstanceUID",  "StudyDate",
                                         "StudyTime",         "StudyID",
                                         "AccessionNumber",   "ReferringPhysicianName",
                                         "IssuerOfPatientID", "StudyDescription"};
    const hunch_model *model = r->session->model;
    struct tm now = {0};
    char date[16];
    char clock[16];
    localtime_r(&(time_t){time(NULL)}, &now);
    strftime(date, sizeof date, "%Y%m%d", &now);
    strftime(clock, sizeof clock, "%H%M%S", &now);
    // clang-format off
    json_t *json = json_pack("{ss ss ss ss ss ss so so ss ss ss ss ss}",
        "SpecificCharacterSet", "ISO_IR 192",
        "SOPClassUID", k.sop_class,
        "SOPInstanceUID", uid.text,
        "Modality", k.modality,
        "SeriesInstanceUID", hn_uid_of(r->seed, k.name).text,
        "SeriesNumber", k.series_number,
        "SeriesDescription", json_sprintf("Hunch %s: %s", k.name, model->name),
        "InstanceNumber", json_sprintf("%zu", number),
        "ContentDate", date,
        "ContentTime", clock,
        "Manufacturer", "Hunch",
        "ManufacturerModelName", model->name,
        "SoftwareVersions", HUNCH_VERSION);
    // clang-format on
    for (size_t i = 0; i < HN_COUNT(copied); i++) {
        hn_json_merge(
            &json, json_pack("{ss}", copied[i], hn_dicom_value(r->films[0].attributes, copied[i])));
    }
    return json;
}

static hunch_status write_object(const hn_results *r, kind k, size_t number, json_t *own,
                                 const hunch_pixels *pixels, const char *folder,
                                 hunch_error *error) {
    char text[PATH_MAX];
    snprintf(text, sizeof text, "%s %zu", k.name, number);
    const hn_uid uid = hn_uid_of(r->seed, text);
    json_t *json = describe_object(r, k, uid, number);
    hn_json_merge(&json, own);
    snprintf(text, sizeof text, "%s/" HN_RESULT_PREFIX "%s-%s.dcm", folder, k.name, uid.text);
    return hn_dicom_write(text, json, pixels, error);
}

static json_t *describe_capture(const hunch_model *model, const hn_film *film,
                                hunch_pixels pixels) {
    // clang-format off
    return json_pack("{ss ss ss ss ss ss ss s[o] si ss si si si si si si si}",
        "ImageType", "DERIVED\\SECONDARY",
        "ConversionType", "WSD",
        "PatientOrientation", "",
        "Laterality", "",
        "BurnedInAnnotation", "NO", // That means text which identifies the patient.
        "ImageComments", model->notice ? model->notice : "",
        "DerivationDescription", "Reduced, with outlines where the model saw each finding",
        "SourceImageSequence", hn_dicom_reference(film),
        "SamplesPerPixel", 3,
        "PhotometricInterpretation", "RGB",
        "PlanarConfiguration", 0,
        "Rows", (int)pixels.height,
        "Columns", (int)pixels.width,
        "BitsAllocated", 8,
        "BitsStored", 8,
        "HighBit", 7,
        "PixelRepresentation", 0);
    // clang-format on
}

static hunch_status write_capture(const hn_results *r, size_t index, const char *folder,
                                  hunch_error *error) {
    static const kind capture = {"map", SECONDARY_CAPTURE, "OT", "9002"};
    const hn_film *film = &r->films[index];
    hn_arena arena = {0};
    hunch_pixels pixels = {0};
    hunch_status status =
        hn_mark_findings(r->engine, r->session, film->image, &arena, &pixels, error);
    if (status == HUNCH_OK) {
        status =
            write_object(r, capture, index + 1, describe_capture(r->session->model, film, pixels),
                         &pixels, folder, error);
    }
    hn_arena_free(&arena);
    return status;
}

// The report comes last, so whoever sees it can count on the pictures.
hunch_status hn_results_write(const hn_results *results, const char *folder, hunch_error *error) {
    static const kind report = {"report", COMPREHENSIVE_SR, "SR", "9001"};
    HN_TRY(hn_results_check(results, error));
    HN_TRY(hn_results_prepare(folder, error));
    for (size_t i = 0; i < results->film_count; i++) {
        HN_TRY(write_capture(results, i, folder, error));
    }
    return write_object(results, report, 1, hn_describe_report(results), NULL, folder, error);
}
