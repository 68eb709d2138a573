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
