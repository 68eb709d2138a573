// DICOM attributes as JSON, by their keywords. hunch-dicom reads and writes the files.
#ifndef HUNCH_TOOLS_COMMON_DICOM_ATTRIBUTES_H
#define HUNCH_TOOLS_COMMON_DICOM_ATTRIBUTES_H

#include "core/text/json.h"
#include "hunch/image.h"

// Those of the patient, the study and the image itself, as text that is empty where the file has
// none. NULL for an image that is no DICOM file. The image must be in memory.
hunch_status hn_dicom_identify(const hunch_image *image, json_t **attributes, hunch_error *error);

// The same for a file in a watched folder, and NULL too if it cannot be read.
json_t *hn_dicom_identify_in(int directory, const char *name);

// "" if it is absent. Accepts NULL.
static inline const char *hn_dicom_value(const json_t *attributes, const char *keyword) {
    const char *text = json_string_value(json_object_get(attributes, keyword));
    return text ? text : "";
}

// Whether two films are of one study of one patient. Accepts NULL.
bool hn_dicom_same_study(const json_t *a, const json_t *b);

// Writes a file, for its owner alone, as hn_file_replace does. It takes the attributes over.
// `pixels` may be NULL.
hunch_status hn_dicom_write(const char *path, json_t *attributes, const hunch_pixels *pixels,
                            hunch_error *error);

// A UID that follows from the two texts alone.
typedef struct hn_uid {
    char text[65];
} hn_uid;

hn_uid hn_uid_of(const char *seed, const char *purpose);

#endif
