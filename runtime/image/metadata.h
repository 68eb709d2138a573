// What a photo says of itself: which way up it is, and when and where it was taken.
#ifndef HUNCH_RUNTIME_IMAGE_METADATA_H
#define HUNCH_RUNTIME_IMAGE_METADATA_H

#include "core/origin.h"

// What begins EXIF data in a JPEG file, before its TIFF header, with the string's own zero.
#define HN_EXIF_MARK "Exif\0"

typedef struct hn_chunk {
    const unsigned char *data; // NULL if there is none.
    size_t size;
} hn_chunk;

typedef struct hn_metadata {
    hn_chunk exif; // With or without its mark.
    hn_chunk xmp;  // It counts only if `exif` has no orientation.
} hn_metadata;

// Each is zero where the data has none, or is damaged, as viewers have it.
typedef struct hn_photo_facts {
    unsigned orientation; // From where Pillow takes it, since models are trained on its pixels.
    hunch_origin origin;
} hn_photo_facts;

hunch_status hn_metadata_read(hn_metadata metadata, hn_photo_facts *facts, hunch_error *error);

// Notes a chunk of a PNG file in `chunks` if it could hold either. Set `chunks` to zeros first.
typedef struct hn_png_chunks {
    hn_chunk exif;
    struct hn_png_text {
        hn_chunk body;
        bool deflated;
    } texts[3];
} hn_png_chunks;

void hn_png_note_chunk(hn_png_chunks *chunks, const char *type, hn_chunk data);

hunch_status hn_png_facts(const hn_png_chunks *chunks, hn_photo_facts *facts, hunch_error *error);

#endif
