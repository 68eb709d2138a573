// For reading and writing numbers, whatever locale the host program has set.
#ifndef HUNCH_CORE_TEXT_C_LOCALE_H
#define HUNCH_CORE_TEXT_C_LOCALE_H

#include <locale.h>

// The C library keeps this one ready: getting it allocates nothing and cannot fail.
static inline locale_t hn_c_locale(void) {
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

#endif
