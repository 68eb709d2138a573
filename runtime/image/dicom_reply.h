// What hunch-dicom tells the library: a file's stored samples, and what says how to show them.
//
// With a second argument it does something else, and a bare hn_reply comes before the result.
// Attributes are a JSON object, by their keywords in the standard, with a list for a sequence.
//
//     identify:  DICOM file                    ─▶  the attributes of its patient and study
//     encode:    attributes │ 0 │ pixel data   ─▶  DICOM file
#ifndef HUNCH_RUNTIME_IMAGE_DICOM_REPLY_H
#define HUNCH_RUNTIME_IMAGE_DICOM_REPLY_H

#include "runtime/image/reply.h"

enum {
    HN_DICOM_MOST_CORNERS = 1024,
    HN_DICOM_MOST_ENTRIES = 65536,
};

// One value of an attribute, without its padding. Empty if there is none.
typedef struct hn_dicom_text {
    char text[68];
} hn_dicom_text;

// What a file says in a plain attribute, and in the code that may go with it or stand for it.
typedef struct hn_dicom_term {
    hn_dicom_text plain, code, meaning;
} hn_dicom_term;

typedef struct hn_dicom_lut {
    uint32_t count, bits;
    int32_t first;
    uint16_t entries[HN_DICOM_MOST_ENTRIES];
} hn_dicom_lut;

// In pixels from the top left, which is 0, 0.
typedef struct hn_dicom_point {
    int32_t x, y;
} hn_dicom_point;

// A pixel shows if it is within, or on the edge of, each shape that is there (PS3.3 C.7.6.11).
typedef struct hn_dicom_shutter {
    hn_dicom_point first, last; // A rectangle, if `last.x` is above `first.x`.
    hn_dicom_point centre;      // A circle, if its radius is above 0.
    int32_t radius;
    uint32_t corner_count; // A polygon, if there are any.
    hn_dicom_point corners[HN_DICOM_MOST_CORNERS];
    uint32_t shade; // Of what is hidden, out of 65,535.
} hn_dicom_shutter;

typedef struct hn_dicom_reply {
    hn_reply head;  // Colour is RGB, with every bit in use, and needs no greyscale.
    uint32_t place; // Where the samples lie in the DICOM file, ready for use. If 0, they follow.

    hn_dicom_term modality, body_part, view;
    hn_dicom_text across, down; // Patient Orientation: where the rows run, and the columns.
    uint64_t patient;           // A hash of the Patient ID, or 0 if there is none.
    double age;                 // In years. NaN if the file does not say.
    hn_dicom_shutter shutter;

    // As in hn_greyscale.
    uint32_t bits, low_bit, range_bits, is_signed, inverted;
    int32_t first_padding;
    uint32_t padding_count;
    double slope, intercept;
    hn_dicom_text window_function; // Empty if there is no window.
    double window_center, window_width;
    hn_dicom_lut modality_lut, voi_lut;
} hn_dicom_reply;

#endif
