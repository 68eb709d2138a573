#include "runtime/image/metadata.h"

#include <ctype.h>
#include <libexif/exif-data.h>
#include <math.h>
#include <stdio.h>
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

static const char *read_text(ExifData *exif, ExifIfd ifd, ExifTag tag, size_t length) {
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[ifd], tag);
    return entry && entry->format == EXIF_FORMAT_ASCII && entry->size >= length
               ? (const char *)entry->data
               : NULL;
}

// EXIF has "2026:03:14 09:26:53", and a camera whose clock was never set has blanks or zeros.
static void read_time(ExifData *exif, hunch_origin *origin) {
    const char *t = read_text(exif, EXIF_IFD_EXIF, EXIF_TAG_DATE_TIME_ORIGINAL, 19);
    const char *zone = read_text(exif, EXIF_IFD_EXIF, EXIF_TAG_OFFSET_TIME_ORIGINAL, 6);
    for (int zoned = zone != NULL; t && zoned >= 0 && !*origin->time; zoned--) {
        hunch_origin found = {0};
        snprintf(found.time, sizeof found.time, "%.4s-%.2s-%.2sT%.8s%.6s", t, t + 5, t + 8, t + 11,
                 zoned ? zone : "");
        *origin = hn_origin_check(&found, NULL) == HUNCH_OK ? found : *origin;
    }
}

// Degrees, minutes and seconds, with the side of the globe under the tag before. NaN if absent.
static double read_angle(ExifData *exif, int tag, char negative) {
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_GPS], (ExifTag)tag);
    const char *side = read_text(exif, EXIF_IFD_GPS, (ExifTag)(tag - 1), 1);
    if (!side || !entry || entry->format != EXIF_FORMAT_RATIONAL || entry->size < 3 * 8) {
        return NAN;
    }
    double degrees = 0;
    for (size_t i = 3; i-- > 0;) {
        const ExifRational part =
            exif_get_rational(entry->data + 8 * i, exif_data_get_byte_order(exif));
        degrees = degrees / 60 + (part.numerator ? (double)part.numerator / part.denominator : 0);
    }
    return toupper((unsigned char)*side) == negative ? -degrees : degrees;
}

// Without a fix, cameras write zeros or call the measurement void.
static void read_place(ExifData *exif, hunch_origin *origin) {
    const double latitude = read_angle(exif, EXIF_TAG_GPS_LATITUDE, 'S');
    const double longitude = read_angle(exif, EXIF_TAG_GPS_LONGITUDE, 'W');
    const char *status = read_text(exif, EXIF_IFD_GPS, (ExifTag)EXIF_TAG_GPS_STATUS, 1);
    if ((latitude != 0 || longitude != 0) && !(status && *status == 'V')) {
        hn_origin_place(origin, latitude, longitude);
    }
}

static hunch_status from_exif(const unsigned char *data, size_t size, hn_photo_facts *facts,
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
    read_orientation(exif, &facts->orientation);
    read_time(exif, &facts->origin);
    read_place(exif, &facts->origin);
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

hunch_status hn_metadata_read(hn_metadata metadata, hn_photo_facts *facts, hunch_error *error) {
    const char *xmp = (const char *)metadata.xmp.data;
    *facts = (hn_photo_facts){.orientation = xmp ? from_xmp(xmp, xmp + metadata.xmp.size) : 0};
    return metadata.exif.data ? from_exif(metadata.exif.data, metadata.exif.size, facts, error)
                              : HUNCH_OK;
}
