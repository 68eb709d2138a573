// UTF-8, through utf8proc.
#ifndef HUNCH_CORE_TEXT_UNICODE_H
#define HUNCH_CORE_TEXT_UNICODE_H

#include "core/error.h"

bool hn_text_is_utf8(const char *text);

// A copy in which each byte that is not UTF-8 has become U+FFFD, for the caller to free. Or NULL.
char *hn_text_mend(const char *text);

// Whether `text` is free of control characters, and so safe to show on one line of a terminal.
bool hn_text_is_plain(const char *text);

// The code of the character at `text` if it is one that reverses the text after it, or that XML
// forbids. Otherwise 0. Each takes HN_HAZARD_SIZE bytes. Names may hold them, and output may not.
#define HN_HAZARD_SIZE 3
unsigned hn_text_hazard(const char *text);

// Replaces each byte of a control character or a hazard with '?'.
void hn_text_make_plain(char *text);

// As strcmp, but blind to letter case, to Unicode's forms, and to the style of an apostrophe or a
// hyphen, and taking "gray" for "grey". `gap` is an ASCII character that counts as a space.
int hn_text_compare(const char *a, const char *b, char gap);

static inline bool hn_text_matches(const char *a, const char *b) {
    return hn_text_compare(a, b, ' ') == 0;
}

#endif
