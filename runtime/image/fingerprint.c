// What decoders add to an image's fingerprint. Records hold that, so it must never change.
#include <stdlib.h>
#include <xxhash.h>

#include "runtime/image/format.h"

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
