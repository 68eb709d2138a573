// The spare space in the public structures that callers fill in.
#ifndef HUNCH_CORE_RESERVED_H
#define HUNCH_CORE_RESERVED_H

#include "core/error.h"

// Refusing anything but zero now is what lets a later version give the space a meaning.
#define HN_CHECK_RESERVED(type, pointer, error)                                                    \
    hn_check_reserved(#type, (pointer)->reserved, HN_COUNT((pointer)->reserved), error)

static inline hunch_status hn_check_reserved(const char *type, const uint64_t *words, size_t count,
                                             hunch_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (words[i]) {
            return hn_fail(error, HUNCH_ERROR_ARGUMENT,
                           "%s: `reserved` is not zero; it is either uninitialised or holds a "
                           "field that is newer than Hunch %s",
                           type, HUNCH_VERSION);
        }
    }
    return HUNCH_OK;
}

#endif
