// The largest image that Hunch takes.
#ifndef HUNCH_RUNTIME_IMAGE_LIMITS_H
#define HUNCH_RUNTIME_IMAGE_LIMITS_H

#include <stddef.h>

#define HN_MAX_IMAGE_BYTES ((size_t)512 << 20)

enum {
    HN_MAX_IMAGE_SIDE = 65535,
    HN_MAX_IMAGE_PIXELS = 250000000
};

#endif
