#include <libexif/exif-data.h>
#include <stdlib.h>

#include "runtime/image/format.h"

static void read_orientation(ExifData *exif, unsigned *orientation) {
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    const ExifByteOrder order = exif_data_get_byte_order(exif);
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2) {
        *orientation = exif_get_short(entry->data, order);
    } else if (entry && entry->format == EXIF_FORMAT_LONG && entry->size >= 4) {
        *orientation = exif_get_long(entry->data, order); // Against the standard, but it occurs.
    }
}

hunch_status hn_exif_orientation(const unsigned char *data, size_t size, unsigned *orientation,
                                 hunch_error *error) {
    const size_t mark = sizeof HN_EXIF_MARK;
    const size_t skipped = size >= mark && memcmp(data, HN_EXIF_MARK, mark) == 0 ? mark : 0;
    const size_t length = size - skipped < UINT16_MAX ? size - skipped : UINT16_MAX;
    unsigned char *marked = malloc(mark + length);
    ExifData *exif = marked ? exif_data_new() : NULL;
    if (!exif) {
        free(marked);
        return hn_out_of_memory(error);
    }
    memcpy(mempcpy(marked, HN_EXIF_MARK, mark), data + skipped, length);
    exif_data_unset_option(exif, EXIF_DATA_OPTION_FOLLOW_SPECIFICATION); // Or it invents tags.
    exif_data_load_data(exif, marked, (unsigned)(mark + length));
    read_orientation(exif, orientation);
    exif_data_unref(exif);
    free(marked);
    return HUNCH_OK;
}
