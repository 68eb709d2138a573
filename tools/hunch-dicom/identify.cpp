// Whose film it is, and of which study.
#include <jansson.h>

#include "tools/hunch-dicom/program.h"

std::string identify(const gdcm::DataSet &set) {
    json_t *json = json_object();
    for (const char *keyword :
         {"PatientName", "PatientID", "IssuerOfPatientID", "PatientBirthDate", "PatientSex",
          "StudyInstanceUID", "StudyDate", "StudyTime", "StudyID", "StudyDescription",
          "AccessionNumber", "ReferringPhysicianName", "SeriesInstanceUID", "SOPClassUID",
          "SOPInstanceUID", "ViewPosition"}) {
        json_object_set_new(json, keyword,
                            json_string(utf8_of(set, attribute_named(keyword)).c_str()));
    }
    char *text = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    if (!text) {
        throw std::bad_alloc();
    }
    const std::string result = text;
    free(text);
    return result;
}
