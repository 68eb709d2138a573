// Which stored pixels a result needs, worked out from an image's header before any is decoded.
//
//     stored ─▶ upright ─▶ region, framed ─▶ flip ─▶ resize ─▶ central crop, padded
//
// That is the meaning. The plan runs it backwards, from the crop to a window of the stored image.
#ifndef HUNCH_RUNTIME_IMAGE_PLAN_H
#define HUNCH_RUNTIME_IMAGE_PLAN_H

#include "runtime/image/limits.h"
#include "runtime/image/resize.h"

typedef struct hn_size {
    size_t width, height;
} hn_size;

typedef struct hn_image_header {
    size_t width, height;  // As stored.
    unsigned orientation;  // EXIF's 1 to 8. Anything else is upright.
    size_t most_reduction; // The decoder can shrink by any power of two up to this, by averaging.
} hn_image_header;

// Where the result lies along an axis of the upright image, in pixels. A flip makes `length`
// negative.
typedef struct hn_stretch {
    double start, length;
} hn_stretch;

typedef struct hn_plan {
    hn_size upright; // The whole image's.
    hn_stretch across, down;

    size_t reduction;    // The decoder is to shrink the image by this,
    hunch_region window; // and give these pixels of what that leaves.

    bool transposed, mirror_x, mirror_y; // These, in order, turn the window upright and flip it.
    hn_axis x, y;                        // These resize it,
    hunch_region placed;                 // into this part
    size_t width, height;                // of the result, whose other pixels are black.
} hn_plan;

hunch_status hn_plan_check_size(size_t width, size_t height, hunch_error *error);

typedef struct hn_goal {
    const hn_preprocessing *preprocessing; // With none, the result is the whole region,
    hn_size bounds;                        // shrunk to fit each of these that is not 0.
    bool
        crops_region; // Treats a region as an image. Otherwise all of it is squeezed into the crop.
} hn_goal;

// Checks the size and the image's region.
hunch_status hn_plan_make(hn_image_header header, const hunch_image *image, hn_goal goal,
                          hn_arena *arena, hn_plan *plan, hunch_error *error);

#endif
