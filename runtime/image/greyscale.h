// DICOM's greyscale pipeline (PS3.3 C.11), for files and for detectors' frames alike.
//
//     stored value ─▶ modality LUT or rescale ─▶ VOI LUT or window ─▶ inversion ─▶ 16-bit
//     brightness
#ifndef HUNCH_RUNTIME_IMAGE_GREYSCALE_H
#define HUNCH_RUNTIME_IMAGE_GREYSCALE_H

#include "runtime/image/picture.h"

typedef struct hn_lut {
    const uint16_t *entries;
    size_t count;  // 0 where there is no table.
    int32_t first; // The input that the first entry is for.
    unsigned bits; // Of an entry, 8 to 16.
} hn_lut;

typedef enum hn_window_function {
    HN_WINDOW_NONE, // From the image's lowest value to its highest.
    HN_WINDOW_LINEAR,
    HN_WINDOW_LINEAR_EXACT,
    HN_WINDOW_SIGMOID,
} hn_window_function;

typedef struct hn_window {
    hn_window_function function;
    double center, width;
} hn_window;

// Of each pair of alternatives, a table wins.
typedef struct hn_greyscale {
    unsigned bits, low_bit; // Where the value lies in a sample.
    bool is_signed;
    hn_lut modality_lut;
    double slope, intercept;
    hn_lut voi_lut;
    hn_window window;
    bool inverted;
} hn_greyscale;

// Checks the description, and gives the brightness of `part` of the whole image `stored`.
hunch_status hn_greyscale_apply(const hn_greyscale *greyscale, hn_picture stored, hunch_region part,
                                hn_arena *arena, hn_picture *shown, hunch_error *error);

#endif
