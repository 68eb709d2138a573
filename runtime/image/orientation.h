// Which way up a photo is, from where Pillow takes it, since models are trained on its pixels.
#ifndef HUNCH_RUNTIME_IMAGE_ORIENTATION_H
#define HUNCH_RUNTIME_IMAGE_ORIENTATION_H

#include "core/error.h"

// What begins EXIF data in a JPEG file, before its TIFF header, with the string's own zero.
#define HN_EXIF_MARK "Exif\0"

typedef struct hn_view {
    const unsigned char *data; // NULL if there is none.
    size_t size;
} hn_view;

typedef struct hn_metadata {
    hn_view exif; // With or without its mark.
    hn_view xmp;  // It counts only if `exif` has no orientation.
} hn_metadata;

// Gives 0 where the data has none, or is damaged, as viewers do.
hunch_status hn_metadata_orientation(hn_metadata metadata, unsigned *orientation,
                                     hunch_error *error);

// Notes a chunk of a PNG file in `chunks` if it could hold either. Set `chunks` to zeros first.
typedef struct hn_png_chunks {
    hn_view exif;
    struct hn_png_text {
        hn_view body;
        bool deflated;
    } texts[3];
} hn_png_chunks;

void hn_png_note_chunk(hn_png_chunks *chunks, const char *type, hn_view data);

hunch_status hn_png_orientation(const hn_png_chunks *chunks, unsigned *orientation,
                                hunch_error *error);

#endif
