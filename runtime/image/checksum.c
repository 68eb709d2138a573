// An image's checksum and fingerprint are XXH3, 64 bits. Records hold them, so what goes into them
// must never change.
#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

#include "runtime/image/format.h"

// The description as little-endian doubles, then each row, seeded with the hash so far.
static hunch_status hash_pixels(const hunch_pixels *pixels, uint64_t *hash, hunch_error *error) {
    hn_picture frame;
    HN_TRY(hn_pixels_view(pixels, &frame, error));
    const hunch_detector *d = &pixels->detector;
    const double description[] = {pixels->format, (double)frame.width, (double)frame.height,
                                  d->bits,        d->inverted,         d->window_center,
                                  d->window_width};
    *hash = XXH3_64bits(description, sizeof description);
    for (size_t y = 0; y < frame.height; y++) {
        *hash = XXH3_64bits_withSeed(hn_picture_at(frame, 0, y), frame.width * (size_t)frame.x_step,
                                     *hash);
    }
    return HUNCH_OK;
}

hunch_status hunch_image_checksum(const hunch_image *image, char checksum[17], hunch_error *error) {
    HN_TRY(hn_image_check(image, error));
    uint64_t hash = 0;
    if (image->pixels) {
        HN_TRY(hn_within(hn_image_name(image), hash_pixels(image->pixels, &hash, error), error));
    } else if (image->data) {
        hash = XXH3_64bits(image->data, image->size);
    } else {
        hn_bytes file;
        HN_TRY(hn_file_read(image->path, HN_MAX_IMAGE_BYTES, &file, error));
        hash = XXH3_64bits(file.data, file.size);
        free(file.data);
    }
    snprintf(checksum, 17, "%016" PRIx64, hash);
    return HUNCH_OK;
}

hunch_status hn_fingerprint_add(uint64_t *hash, hn_picture rows, unsigned low_bit, unsigned bits,
                                hunch_error *error) {
    uint16_t *samples = calloc(rows.width * rows.channels, sizeof *samples);
    if (!samples) {
        return hn_out_of_memory(error);
    }
    const uint32_t mask = (1U << bits) - 1;
    for (size_t y = 0; y < rows.height; y++) {
        uint16_t *next = samples;
        for (size_t x = 0; x < rows.width; x++) {
            for (size_t c = 0; c < rows.channels; c++) {
                const uint32_t sample =
                    hn_sample_get(hn_picture_at(rows, x, y), c, rows.sample_size);
                *next++ = (uint16_t)(sample >> low_bit & mask);
            }
        }
        *hash = XXH3_64bits_withSeed(samples, (size_t)(next - samples) * sizeof *samples, *hash);
    }
    free(samples);
    return HUNCH_OK;
}

// A segment is 0xff, its marker, and a length that counts itself. The first scan's header is
// followed by compressed data, in which 0xff 0xd9 can only be the end of the image.
uint64_t hn_fingerprint_jpeg(const unsigned char *data, size_t size) {
    enum {
        SCAN = 0xda,
        FIRST_APPLICATION = 0xe0, // From here up to the comment's, markers are of metadata.
    };
    uint64_t hash = 0;
    size_t at = 2;
    while (at + 4 <= size && data[at] == 0xff && data[at + 1] != SCAN) {
        const bool padding = data[at + 1] == 0xff;
        const size_t length =
            padding ? 1 : hn_least(2 + ((size_t)data[at + 2] << 8 | data[at + 3]), size - at);
        if (data[at + 1] < FIRST_APPLICATION) {
            hash = XXH3_64bits_withSeed(data + at, length, hash);
        }
        at += length;
    }
    const bool in_scan = at + 2 <= size && data[at] == 0xff && data[at + 1] == SCAN;
    const unsigned char *end = in_scan ? memmem(data + at, size - at, "\xff\xd9", 2) : NULL;
    return XXH3_64bits_withSeed(data + at, end ? (size_t)(end - data) - at : size - at, hash);
}

hunch_status hunch_image_fingerprint(const hunch_image *image, char fingerprint[17],
                                     hunch_error *error) {
    HN_TRY(hn_image_check(image, error));
    if (image->pixels) {
        return hunch_image_checksum(image, fingerprint, error);
    }
    uint64_t hash = 0;
    const hunch_image whole = {.path = image->path, .data = image->data, .size = image->size};
    hn_image_job job = {.image = &whole, .fingerprint = &hash};
    const hunch_status status = hn_image_decode(&job, error);
    hn_arena_free(&job.arena);
    HN_TRY(status);
    snprintf(fingerprint, 17, "%016" PRIx64, hash);
    return HUNCH_OK;
}
