// hunch-tiff. Grey and RGB samples keep their depth. libtiff makes 8-bit RGB of any other kind.
#include <stdio.h>
#include <tiffio.h>
#include <unistd.h>

#include "tools/decoders/picture.h"

typedef struct layout {
    uint32_t width, height;
    uint16_t bits, samples, photometric, planar, format, orientation;
    uint16_t alpha; // EXTRASAMPLE_*, of the sample after the colours.
} layout;

static char complaint[160] = "its contents make no sense";

static void on_error(const char *module, const char *format, va_list values) {
    (void)module;
    vsnprintf(complaint, sizeof complaint, format, values);
}

// Some codecs only warn where they make pixels up.
static bool made_up;

static void on_warning(const char *module, const char *format, va_list values) {
    if (module && strcmp(module, "JPEGLib") == 0) {
        on_error(module, format, values);
        made_up |= strstr(complaint, "remature end") != NULL;
    } else if (module && (strncmp(module, "Fax", 3) == 0 || strncmp(module, "PackBits", 8) == 0)) {
        on_error(module, format, values);
        made_up = true;
    }
}

static void require(bool sound) {
    if (!sound || made_up) {
        decoder_refuse(HUNCH_ERROR_INVALID, "the TIFF image is truncated or damaged: %s",
                       complaint);
    }
}

static layout read_layout(TIFF *tiff) {
    layout l = {.photometric = PHOTOMETRIC_MINISBLACK};
    uint16_t extras = 0;
    uint16_t *kinds = NULL;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &l.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &l.height);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &l.photometric);
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &l.orientation);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &l.bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &l.samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &l.planar);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &l.format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    l.alpha = extras ? kinds[0] : EXTRASAMPLE_UNSPECIFIED;
    return l;
}

// A camera's RAW file is a TIFF file whose first image is a thumbnail, or is the sensor's mosaic.
static void check_kind(TIFF *tiff, layout l) {
    uint32_t kind = 0;
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind);
    if (kind & FILETYPE_REDUCEDIMAGE || l.photometric == PHOTOMETRIC_CFA ||
        TIFFGetField(tiff, TIFFTAG_DNGVERSION, &(uint8_t *){NULL})) {
        decoder_refuse(HUNCH_ERROR_UNSUPPORTED,
                       "this is a camera RAW file (DNG, NEF, ARW); save it as JPEG or PNG");
    }
    if (l.bits > 16 || (l.format != SAMPLEFORMAT_UINT && l.format != SAMPLEFORMAT_VOID)) {
        decoder_refuse(HUNCH_ERROR_UNSUPPORTED,
                       "the TIFF image has signed, floating-point or 32-bit samples, which do not "
                       "say what is white; save it with 8 or 16 bits");
    }
    if (TIFFReadDirectory(tiff) &&
        read_layout(tiff).width > (l.width + 1) / 2) { // Not a thumbnail.
        decoder_refuse(HUNCH_ERROR_UNSUPPORTED, "the TIFF file has several pages; save one alone");
    }
    require(TIFFSetDirectory(tiff, 0));
}

static hn_picture make_picture(layout l, size_t channels, size_t samples, size_t sample_size) {
    const size_t pixel_size = samples * sample_size;
    decoder_expect(l.width, l.height, pixel_size);
    return (hn_picture){.data = decoder_alloc((size_t)l.width * l.height, pixel_size),
                        .width = l.width,
                        .height = l.height,
                        .x_step = (ptrdiff_t)pixel_size,
                        .y_step = (ptrdiff_t)(pixel_size * l.width),
                        .channels = channels,
                        .sample_size = sample_size};
}

// Samples of other sizes than 8 and 16 bits are packed, with the highest bit first.
static uint32_t sample_at(const unsigned char *row, size_t index, unsigned bits) {
    if (bits % 8 == 0) {
        return hn_sample_get(row, index, bits / 8);
    }
    uint32_t value = 0;
    for (size_t bit = index * bits; bit < (index + 1) * bits; bit++) {
        value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    }
    return value * hn_sample_white(bits > 8 ? 2 : 1) / ((1U << bits) - 1);
}

// A strip or a tile, which holds `samples` of each pixel, from the one at `plane`.
typedef struct block {
    unsigned char *data;
    uint32_t width, height;
    size_t row_size, samples;
    uint32_t x, y;
    uint16_t plane;
} block;

static void read_block(TIFF *tiff, block b, unsigned bits, hn_picture picture) {
    const size_t rows = hn_least(b.height, picture.height - b.y);
    const size_t kept = (size_t)picture.x_step / picture.sample_size;
    const tmsize_t size =
        TIFFIsTiled(tiff)
            ? TIFFReadTile(tiff, b.data, b.x, b.y, 0, b.plane)
            : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, b.y, b.plane), b.data, -1);
    require(size >= (tmsize_t)(rows * b.row_size));
    for (size_t y = 0; y < rows; y++) {
        for (size_t x = 0; x < hn_least(b.width, picture.width - b.x); x++) {
            for (size_t s = 0; s < b.samples && b.plane + s < kept; s++) {
                hn_sample_set(hn_picture_at(picture, b.x + x, b.y + y), b.plane + s,
                              picture.sample_size,
                              sample_at(b.data + y * b.row_size, x * b.samples + s, bits));
            }
        }
    }
}

static void read_blocks(TIFF *tiff, layout l, hn_picture picture) {
    block b = {.width = l.width, .samples = l.planar == PLANARCONFIG_CONTIG ? l.samples : 1};
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &b.height);
    b.height = (uint32_t)hn_least(b.height, l.height);
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &b.width);
    TIFFGetField(tiff, TIFFTAG_TILELENGTH, &b.height);
    require(b.width && b.height && b.width <= HN_MAX_IMAGE_SIDE && b.height <= HN_MAX_IMAGE_SIDE);
    b.row_size = (b.width * b.samples * l.bits + 7) / 8;
    b.data = decoder_alloc(b.height, b.row_size);
    for (b.plane = 0; b.plane * picture.sample_size < (size_t)picture.x_step;
         b.plane += b.samples) {
        for (b.y = 0; b.y < l.height; b.y += b.height) {
            for (b.x = 0; b.x < l.width; b.x += b.width) {
                read_block(tiff, b, l.bits, picture);
            }
        }
    }
}

static hn_picture read_plain(TIFF *tiff, layout l, size_t channels) {
    const bool alpha = l.samples > channels && l.alpha != EXTRASAMPLE_UNSPECIFIED;
    const hn_picture picture = make_picture(l, channels, channels + alpha, l.bits > 8 ? 2 : 1);
    read_blocks(tiff, l, picture);
    hn_depth depth = {0};
    hn_depth_note(&depth, l.bits == 16 ? picture : (hn_picture){0});
    hn_depth_stretch(depth, picture);
    for (size_t i = 0; l.photometric == PHOTOMETRIC_MINISWHITE && i < (size_t)l.width * l.height;
         i++) {
        unsigned char *pixel = picture.data + i * (size_t)picture.x_step;
        hn_sample_set(pixel, 0, picture.sample_size, ~hn_sample_get(pixel, 0, picture.sample_size));
    }
    hn_picture_lay_on_white(picture, l.alpha == EXTRASAMPLE_ASSOCALPHA);
    return picture;
}

// libtiff can mirror but not turn, so it is asked for the orientation that the file has.
static hn_picture read_converted(TIFF *tiff, layout l) {
    char reason[1024];
    if (!TIFFRGBAImageOK(tiff, reason)) {
        decoder_refuse(HUNCH_ERROR_UNSUPPORTED, "this kind of TIFF image cannot be read: %.180s",
                       reason);
    }
    const hn_picture picture = make_picture(l, 3, 4, 1);
    require(TIFFReadRGBAImageOriented(tiff, l.width, l.height, (uint32_t *)picture.data,
                                      l.orientation ? l.orientation : ORIENTATION_TOPLEFT, true));
    hn_picture_lay_on_white(picture, true);
    return picture;
}

int main(int argc, char **argv) {
    hn_metadata metadata = {0}; // EXIF data is laid out as a TIFF file is.
    metadata.exif.data = decoder_open(argc, argv, &metadata.exif.size);
    TIFFSetErrorHandler(on_error);
    TIFFSetWarningHandler(on_warning);
    lseek(STDIN_FILENO, 0, SEEK_SET);
    TIFF *tiff = TIFFFdOpen(STDIN_FILENO, "file", "r");
    require(tiff != NULL);
    const layout l = read_layout(tiff);
    check_kind(tiff, l);
    uint32_t size = 0;
    TIFFGetField(tiff, TIFFTAG_XMLPACKET, &size, &metadata.xmp.data);
    metadata.xmp.size = size;
    hn_photo_facts facts = decoder_facts(metadata);
    facts.orientation = l.orientation ? l.orientation : facts.orientation;
    const size_t channels = l.photometric == PHOTOMETRIC_RGB ? 3 : 1;
    const bool plain = l.photometric <= PHOTOMETRIC_RGB && l.samples >= channels && l.bits;
    decoder_reply_picture(plain ? read_plain(tiff, l, channels) : read_converted(tiff, l), facts);
}
