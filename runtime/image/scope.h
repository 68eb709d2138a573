// Whether an image is of what a model is for, as far as its tags and pixels show without the model.
#ifndef HUNCH_RUNTIME_IMAGE_SCOPE_H
#define HUNCH_RUNTIME_IMAGE_SCOPE_H

#include "runtime/image/dicom_reply.h"
#include "runtime/image/image.h"

// Both fail with HUNCH_ERROR_MISMATCH. A file that does not say cannot disagree.
hunch_status hn_check_tags(const hn_dicom_reply *tags, const hn_preprocessing *expected,
                           hunch_error *error);

// For a job that has been resized. A model that states no scope may be for an even texture, so it
// refuses only a picture of one shade, and only if it has two labels. One with more can say for
// itself that an image is unfamiliar.
hunch_status hn_check_picture(const hn_image_job *job, const hunch_model *model,
                              hunch_error *error);

// The EXIF orientation that turns a DICOM image the way that it is hung for reading.
unsigned hn_dicom_orientation(const hn_dicom_reply *tags);

#endif
