// The ways to hand Hunch an image, and to get it back for display. Safe on any thread.
#ifndef HUNCH_IMAGE_H
#define HUNCH_IMAGE_H

#include "hunch/model.h"

// Channels in the order of their bytes in memory. X is a byte that is ignored.
typedef enum hunch_pixel_format {
    HUNCH_PIXELS_RGB8,
    HUNCH_PIXELS_BGR8,
    HUNCH_PIXELS_RGBX8,
    HUNCH_PIXELS_BGRX8,
    HUNCH_PIXELS_GREY8,
    HUNCH_PIXELS_GREY16, // A uint16_t a pixel.
} hunch_pixel_format;

// How a detector's values become brightness. Each field means what its DICOM attribute does.
typedef struct hunch_detector {
    unsigned bits; // Bits Stored: how many of a value's low bits count. The others are ignored.
    bool inverted; // MONOCHROME1: the lowest value is white.
    double window_center, window_width; // Both 0: from the frame's lowest value to its highest.
} hunch_detector;

// An upright frame, as a camera or a detector gives it.
typedef struct hunch_pixels {
    const void *data;
    hunch_pixel_format format;
    size_t width, height;
    size_t stride;           // Bytes from one row to the next. 0 means that the rows are packed.
    hunch_detector detector; // For a grey format. All zero if the values are brightness already.
    uint64_t reserved[4];    // Must be zero.
} hunch_pixels;

// A rectangle, in pixels from the top left of the upright image.
typedef struct hunch_region {
    size_t x, y, width, height;
} hunch_region;

// Set `pixels`, or `data` and `size`, or `path`, and leave the others zero. Nothing is kept after
// the call that takes it. An encoded image, such as a JPEG or DICOM file, is recognised by its
// content.
typedef struct hunch_image {
    const char *path; // A file. With `data` or `pixels`, only a name for messages.
    const void *data; // An encoded image in memory.
    size_t size;
    const hunch_pixels *pixels;
    // The part that the model sees, all of it. All zero means the image. A model with a finder
    // takes it for the subject's box, and also sees a little of what is around that.
    hunch_region region;
    bool flip;            // Mirrors that part left to right.
    bool force;           // Lets an engine run on an image that is a mismatch or has no subject.
    uint64_t reserved[4]; // Must be zero.
} hunch_image;

// Sixteen hexadecimal digits and a zero byte that identify an image: a file's bytes, whether named
// or in memory, or a frame's pixels and their description. The region and the flip are no part of
// it.
HUNCH_API hunch_status hunch_image_checksum(const hunch_image *image, char checksum[17],
                                            hunch_error *error);

// The same for the pixels alone, so it stays as it is when an archive or an editor saves the image
// again with other tags. It hashes a JPEG file's compressed data, and decodes any other kind.
HUNCH_API hunch_status hunch_image_fingerprint(const hunch_image *image, char fingerprint[17],
                                               hunch_error *error);

// An image as it should be shown: upright, windowed, cut to its region and flipped.
typedef struct hunch_preview {
    hunch_pixels pixels;            // Packed RGB8, or GREY8 for a grey image or model.
    size_t full_width, full_height; // Of the whole upright image, which a region is measured in.
} hunch_preview;

// Zero is the default for every field. Set the model or the bounds, not both.
typedef struct hunch_preview_options {
    // Resizes and crops the image as this model's engine would. It runs no finder: to see a subject
    // as the backbone does, give its region.
    const hunch_model *model;
    size_t max_width, max_height; // Shrinks a larger image to fit, keeping its shape.
    uint64_t reserved[4];         // Must be zero.
} hunch_preview_options;

// `options` may be NULL. A preview is never refused with HUNCH_ERROR_MISMATCH.
HUNCH_API hunch_status hunch_preview_create(const hunch_image *image,
                                            const hunch_preview_options *options,
                                            hunch_preview **preview, hunch_error *error);

// Accepts NULL.
HUNCH_API void hunch_preview_free(hunch_preview *preview);

#endif
