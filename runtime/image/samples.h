// From a file's samples to those that are shown: transparency, and depth.
#ifndef HUNCH_RUNTIME_IMAGE_SAMPLES_H
#define HUNCH_RUNTIME_IMAGE_SAMPLES_H

#include "core/sizes.h"
#include "runtime/image/picture.h"

// Each pixel's alpha, if it has any, follows its channels.
void hn_picture_lay_on_white(hn_picture picture, bool premultiplied);

// Exporters put a film's 10 to 15 bits in the low end of 16, and do not say so. This gathers the
// signs of that. Set it to zeros first.
typedef struct hn_depth {
    uint32_t used; // The bits that any sample has set.
    unsigned
        unlike; // A bit for 8, 10 and 12, if the picture cannot have been scaled up from so many.
    bool grey;
} hn_depth;

void hn_depth_note(hn_depth *depth, hn_picture rows);

// Once every row has been noted, scales samples that are in the low bits up to all 16.
void hn_depth_stretch(hn_depth depth, hn_picture picture);

#endif
