// A DICOM display shutter, which hides what lies outside the collimator.
#ifndef HUNCH_RUNTIME_IMAGE_SHUTTER_H
#define HUNCH_RUNTIME_IMAGE_SHUTTER_H

#include "runtime/image/dicom_reply.h"
#include "runtime/image/picture.h"

// `picture` is the part of the image whose top left pixel is `origin`.
void hn_shutter_apply(const hn_dicom_shutter *shutter, hn_dicom_point origin, hn_picture picture);

#endif
