// What the program hunch-dicom tells the library. Its one argument is HUNCH_VERSION, and its
// standard input is a file in memory. It replaces that file's contents and exits with 0:
//
//     DICOM file  ─▶  hn_dicom_reply │ stored samples, row by row, with a pixel's together
#ifndef HUNCH_RUNTIME_IMAGE_GDCM_REPLY_H
#define HUNCH_RUNTIME_IMAGE_GDCM_REPLY_H

#include "hunch/base.h"
#include "runtime/image/limits.h"

#define HN_DICOM_PROGRAM "hunch-dicom"

enum {
    HN_DICOM_EXIT_USAGE = 2,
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

typedef struct hn_dicom_reply {
    uint32_t status; // A hunch_status. After a failure, only the message counts.
    char message[256];

    hn_dicom_term modality, body_part, view;
    hn_dicom_text across, down; // Patient Orientation: where the rows run, and the columns.
    double age;                 // In years. NaN if the file does not say.
    uint32_t width, height;
    uint32_t channels, sample_size; // Colour is 8-bit RGB, and needs no greyscale.
    uint32_t place; // Where the samples lie in the DICOM file, ready for use. If 0, they follow.

    // As in hn_greyscale.
    uint32_t bits, low_bit, is_signed, inverted;
    double slope, intercept;
    hn_dicom_text window_function; // Empty if there is no window.
    double window_center, window_width;
    hn_dicom_lut modality_lut, voi_lut;
} hn_dicom_reply;

#endif
