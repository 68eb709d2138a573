// What the decoders of finished pictures share.
#ifndef HUNCH_TOOLS_DECODERS_PICTURE_H
#define HUNCH_TOOLS_DECODERS_PICTURE_H

#include "runtime/image/metadata.h"
#include "runtime/image/samples.h"
#include "tools/decoders/exchange.h"

// Checks an image's size before it is decoded, and allows the memory and time for that.
void decoder_expect(size_t width, size_t height, size_t pixel_size);

// Zeroed memory.
void *decoder_alloc(size_t count, size_t size);

hn_photo_facts decoder_facts(hn_metadata metadata);

// Leaves out what lies between the picture's pixels and rows, moving them up to do so.
DECODER_ENDS void decoder_reply_picture(hn_picture picture, hn_photo_facts facts);

#endif
