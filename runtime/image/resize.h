// Pillow's antialiased resize, computed only for the pixels that the crop keeps.
#ifndef HUNCH_RUNTIME_IMAGE_RESIZE_H
#define HUNCH_RUNTIME_IMAGE_RESIZE_H

#include "core/model/model.h"
#include "core/sizes.h"
#include "runtime/image/picture.h"

// Weights have as many fractional bits as Pillow's, so that 8-bit results are the same to the bit.
enum {
    HN_WEIGHT_BITS = 22
};

// What makes one resized pixel: a run of source pixels, and a weight for each.
typedef struct hn_taps {
    hn_span source;
    const int32_t *weights;
} hn_taps;

// A resize along one axis, as it is asked for.
typedef struct hn_scaling {
    hn_filter filter;
    size_t length;        // How many source pixels there are.
    double start, extent; // The part of them that is stretched to the resized length.
    size_t reduction;     // Each of them is the mean of this many of the image's own.
    size_t resized;
    hn_span kept; // The resized pixels that are wanted.
} hn_scaling;

// The same, ready to run.
typedef struct hn_axis {
    hn_span source;      // The source pixels that are needed. Taps count from the first of them.
    size_t count;        // How many pixels it makes,
    const hn_taps *taps; // and from what. NULL if they are the source pixels themselves.
} hn_axis;

hunch_status hn_axis_prepare(const hn_scaling *scaling, hn_arena *arena, hn_axis *axis,
                             hunch_error *error);

// Whether a decoder may shrink `length` pixels by averaging before this filter takes them to
// `resized`, and still leave a result close to that of the filter alone.
bool hn_filter_allows_reduction(hn_filter kind, size_t length, size_t resized, size_t reduction);

// `from` is exactly the source pixels of the two axes, and `to` the pixels that they make. As in
// Pillow, x is resized first and rounded to whole samples before y.
hunch_status hn_resize(hn_picture from, const hn_axis *x, const hn_axis *y, hn_picture to,
                       hunch_error *error);

// Makes each row of `to` from the rows of `from` that its taps name. Both are allocated pictures.
void hn_blend_rows(hn_picture from, const hn_taps *taps, hn_picture to);

// What that falls back on where the processor offers no more than the build assumes.
void hn_blend_rows_baseline(hn_picture from, const hn_taps *taps, hn_picture to);

#endif
