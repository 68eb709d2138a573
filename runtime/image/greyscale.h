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
    HN_WINDOW_NONE,
    HN_WINDOW_LINEAR,
    HN_WINDOW_LINEAR_EXACT,
    HN_WINDOW_SIGMOID,
} hn_window_function;

typedef struct hn_window {
    hn_window_function function;
    double center, width;
} hn_window;

// Of each pair of alternatives, a table wins. A VOI LUT or a window that leaves nearly all of the
// picture one shade is passed over, as viewers do. With neither, an image of up to 8 bits is shown
// as it is stored, and a deeper one from its lowest value to its highest.
typedef struct hn_greyscale {
    unsigned bits, low_bit; // Where the value lies in a sample.
    unsigned range_bits;    // Those that the detector filled. Lossy compression may overshoot them.
    bool is_signed;
    int32_t first_padding; // Stored values that are no part of the picture. They are black.
    uint32_t padding_count;
    bool unwindowed; // Only scales the stored values' range to white, and inverts.
    hn_lut modality_lut;
    double slope, intercept;
    hn_lut voi_lut;
    hn_window window;
    bool inverted;
} hn_greyscale;

// Whether the standard allows it.
bool hn_window_is_usable(hn_window window);

// Checks the description, and gives the brightness of `part` of the whole image `stored`.
hunch_status hn_greyscale_apply(const hn_greyscale *greyscale, hn_picture stored, hunch_region part,
                                hn_arena *arena, hn_picture *shown, hunch_error *error);

#endif
