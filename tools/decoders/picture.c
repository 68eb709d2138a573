#include "tools/decoders/picture.h"

#include <stdlib.h>

void decoder_expect(size_t width, size_t height, size_t pixel_size) {
    decoder_check_size(width, height, pixel_size);
    decoder_allow(width * height * pixel_size);
}

void *decoder_alloc(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory) {
        decoder_refuse(HUNCH_ERROR_MEMORY, "out of memory");
    }
    return memory;
}

hn_photo_facts decoder_facts(hn_metadata metadata) {
    hn_photo_facts facts;
    if (hn_metadata_read(metadata, &facts, NULL) != HUNCH_OK) {
        decoder_refuse(HUNCH_ERROR_MEMORY, "out of memory");
    }
    return facts;
}

void decoder_reply_picture(hn_picture picture, hn_photo_facts facts) {
    const size_t pixel_size = picture.channels * picture.sample_size;
    unsigned char *end = picture.data;
    for (size_t y = 0; y < picture.height; y++) {
        for (size_t x = 0; x < picture.width; x++) {
            const unsigned char *pixel = hn_picture_at(picture, x, y);
            for (size_t i = 0; i < pixel_size; i++) {
                *end++ = pixel[i];
            }
        }
    }
    const hn_picture_reply reply = {{.width = (uint32_t)picture.width,
                                     .height = (uint32_t)picture.height,
                                     .channels = (uint32_t)picture.channels,
                                     .sample_size = (uint32_t)picture.sample_size},
                                    facts};
    decoder_reply(&reply, sizeof reply, picture.data, (size_t)(end - picture.data));
}
