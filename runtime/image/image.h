// From any image to the tensor that a backbone takes. All of it is safe on any thread.
#ifndef HUNCH_RUNTIME_IMAGE_IMAGE_H
#define HUNCH_RUNTIME_IMAGE_IMAGE_H

#include "core/model/model.h"
#include "hunch/image.h"
#include "runtime/image/metadata.h"
#include "runtime/image/plan.h"

// Decodes the image, turns it upright, resizes, crops and normalises it into `tensor`, which holds
// [height][width][channels] floats. Messages begin with the image's name.
hunch_status hn_image_to_tensor(const hunch_image *image, const hn_preprocessing *preprocessing,
                                float *tensor, hunch_error *error);

// The same in stages, for those who time or show them. Set the fields before `plan`, call the
// stages in order, and free the arena whether or not they succeed.
typedef struct hn_image_job {
    const hunch_image *image;
    const hn_preprocessing *preprocessing; // NULL gives no tensor, and the whole region,
    hn_size bounds;                        // shrunk to fit these. 0 is no bound.
    bool first_framing;    // As Hunch 0.1 did, to replay its records. See HN_FRAMING.
    uint64_t *fingerprint; // If set, decoding gives only this, and no picture.
    uint64_t patient;      // Decoding sets it, as for a hunch_subject.
    hn_photo_facts facts;  // Likewise.
    hn_plan plan;
    hn_picture picture; // After decoding, the plan's window. After resizing, the result.
    bool resized;       // A large image is resized as it is decoded.
    hn_arena arena;
} hn_image_job;

hunch_status hn_image_decode(hn_image_job *job, hunch_error *error);

// Leaves an allocated picture, red first.
hunch_status hn_image_resize(hn_image_job *job, hunch_error *error);

void hn_image_normalise(const hn_image_job *job, float *tensor);

// All three.
hunch_status hn_image_run(hn_image_job *job, float *tensor, hunch_error *error);

// Checks that the image has exactly one source, and nothing reserved. Accepts NULL.
hunch_status hn_image_check(const hunch_image *image, hunch_error *error);

// What messages call it.
static inline const char *hn_image_name(const hunch_image *image) {
    return image->path ? image->path : "image";
}

// An hn_writer of a PNG file. Its context is a preview's hunch_pixels.
hunch_status hn_png_write(FILE *stream, const void *pixels, hunch_error *error);

#endif
