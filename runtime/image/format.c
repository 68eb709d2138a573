#include "runtime/image/format.h"

typedef struct format {
    const char *name; // Completes "this is ...".
    size_t offset;
    const char *signature;
    size_t signature_size;
    hn_decoder *decode; // NULL for one that is known only so that its refusal can name it.
} format;

#define AT(offset, signature) (offset), (signature), sizeof(signature) - 1

// The first match wins.
static const format formats[] = {
    {"a DICOM file", AT(128, "DICM"), hn_dicom_decode}, // What comes before may look like anything.
    {"a JPEG image", AT(0, "\xff\xd8\xff"), hn_jpeg_decode},
    {"a PNG image", AT(0, "\x89PNG"), hn_png_decode},
    // Without its header, a DICOM file begins with a tag of group 2 or 8, in either byte order.
    {"a DICOM file", AT(0, "DICM"), hn_dicom_decode},
    {"a DICOM file", AT(0, "\2\0"), hn_dicom_decode},
    {"a DICOM file", AT(0, "\10\0"), hn_dicom_decode},
    {"a DICOM file", AT(0, "\0\10\0"), hn_dicom_decode},
    {"a HEIC image", AT(4, "ftyphe"), hn_heif_decode},
    {"a HEIF image", AT(4, "ftypmif"), hn_heif_decode},
    {"an AVIF image", AT(4, "ftypavi"), hn_heif_decode},
    {"a camera RAW file (CR3)", AT(4, "ftypcrx "), NULL},
    {"a video", AT(4, "ftyp"), NULL},
    {"a WebP image", AT(8, "WEBP"), hn_webp_decode},
    {"a GIF image", AT(0, "GIF8"), NULL},
    {"a camera RAW file (CR2)", AT(0, "II*\0\x10\0\0\0CR"), NULL},
    {"a camera RAW file (RAF)", AT(0, "FUJIFILMCCD-RAW"), NULL},
    {"a camera RAW file (ORF)", AT(0, "IIR"), NULL},
    {"a camera RAW file (RW2)", AT(0, "IIU\0"), NULL},
    {"a TIFF image", AT(0, "II*\0"), hn_tiff_decode},
    {"a TIFF image", AT(0, "MM\0*"), hn_tiff_decode},
    {"a BigTIFF image", AT(0, "II+\0"), hn_tiff_decode},
    {"a BigTIFF image", AT(0, "MM\0+"), hn_tiff_decode},
    {"a JPEG 2000 image", AT(4, "jP  "), NULL},
    {"a JPEG 2000 image", AT(0, "\xff\x4f\xff\x51"), NULL},
    {"a JPEG XL image", AT(4, "JXL "), NULL},
    {"a JPEG XL image", AT(0, "\xff\x0a"), NULL},
    {"a BMP image", AT(0, "BM"), NULL},
    {"a PGM image", AT(0, "P5\n"), NULL},
    {"a PPM image", AT(0, "P6\n"), NULL},
    {"a Photoshop file", AT(0, "8BPS"), NULL},
    {"a PDF document", AT(0, "%PDF"), NULL},
    {"a web page or an SVG drawing", AT(0, "<"), NULL},
};

static const format *format_of(const unsigned char *data, size_t size) {
    for (const format *f = formats; f < formats + HN_COUNT(formats); f++) {
        if (size >= f->offset + f->signature_size &&
            memcmp(data + f->offset, f->signature, f->signature_size) == 0) {
            return f;
        }
    }
    return NULL;
}

bool hn_has_decoder(const unsigned char *data, size_t size) {
    const format *f = format_of(data, size);
    return f && f->decode;
}

bool hn_is_dicom(const unsigned char *data, size_t size) {
    const format *f = format_of(data, size);
    return f && f->decode == hn_dicom_decode;
}

hunch_status hn_decode_by_content(const unsigned char *data, size_t size, hn_image_job *job,
                                  hunch_error *error) {
    if (size == 0) {
        return hn_invalid(error, "is empty");
    }
    if (size > HN_MAX_IMAGE_BYTES) {
        return hn_fail(error, HUNCH_ERROR_LIMIT, "larger than the limit of %zu MiB",
                       HN_MAX_IMAGE_BYTES / HN_MIB);
    }
    const format *f = format_of(data, size);
    if (!f) {
        return hn_invalid(error, "not a JPEG, PNG or DICOM image, or any other that Hunch knows");
    }
    return f->decode ? f->decode(data, size, job, error)
                     : hn_unsupported(error, "this is %s; save it as JPEG or PNG", f->name);
}
