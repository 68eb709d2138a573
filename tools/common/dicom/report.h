// A case as the content of a Structured Report, by the template TID 1500 (PS3.16).
#ifndef HUNCH_TOOLS_COMMON_DICOM_REPORT_H
#define HUNCH_TOOLS_COMMON_DICOM_REPORT_H

#include "tools/common/dicom/results.h"

// These give attributes, or NULL if memory runs out.
json_t *hn_describe_report(const hn_results *results);
json_t *hn_dicom_reference(const hn_film *film);

#endif
