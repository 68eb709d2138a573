#include "runtime/image/orientation.h"

#include <ctype.h>
#include <libexif/exif-data.h>
#include <stdlib.h>
#include <string.h>

static void read_orientation(ExifData *exif, unsigned *orientation) {
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    const ExifByteOrder order = exif_data_get_byte_order(exif);
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2) {
        *orientation = exif_get_short(entry->data, order);
    } else if (entry && entry->format == EXIF_FORMAT_LONG && entry->size >= 4) {
        *orientation = exif_get_long(entry->data, order); // Against the standard, but it occurs.
    }
}

static hunch_status from_exif(const unsigned char *data, size_t size, unsigned *orientation,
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

// It is an attribute or an element.
static unsigned from_xmp(const char *text, const char *end) {
    static const char name[] = "tiff:Orientation";
    while ((text = memmem(text, (size_t)(end - text), name, strlen(name)))) {
        text += strlen(name);
        const ptrdiff_t gap = end - text > 2 && memcmp(text, "=\"", 2) == 0 ? 2 : 1;
        if (end - text > gap && (gap == 2 || *text == '>') && isdigit((unsigned char)text[gap])) {
            return (unsigned)(text[gap] - '0');
        }
    }
    return 0;
}

hunch_status hn_metadata_orientation(hn_metadata metadata, unsigned *orientation,
                                     hunch_error *error) {
    const char *xmp = (const char *)metadata.xmp.data;
    *orientation = xmp ? from_xmp(xmp, xmp + metadata.xmp.size) : 0;
    return metadata.exif.data
               ? from_exif(metadata.exif.data, metadata.exif.size, orientation, error)
               : HUNCH_OK;
}
