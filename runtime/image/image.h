// From any image to the tensor that a backbone takes.
#ifndef HUNCH_RUNTIME_IMAGE_IMAGE_H
#define HUNCH_RUNTIME_IMAGE_IMAGE_H

#include "core/model.h"
#include "hunch/image.h"

#define HN_MAX_IMAGE_BYTES (512 * HN_MIB)

// Decodes the image, turns it upright, resizes, crops and normalises it into `tensor`, which holds
// [height][width][channels] floats. Messages begin with the image's name. Safe on any thread.
hunch_status hn_image_to_tensor(const hunch_image *image, const hn_preprocessing *preprocessing,
                                float *tensor, hunch_error *error);

#endif
