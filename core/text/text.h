// Names and numbers in text, whatever locale the host program has set.
#ifndef HUNCH_CORE_TEXT_TEXT_H
#define HUNCH_CORE_TEXT_TEXT_H

#include "core/text/unicode.h"

// Parses all of `text` as a finite number with a decimal point.
bool hn_parse_number(const char *text, double *value);

typedef struct hn_number_text {
    char text[32];
} hn_number_text;

// As "%.*g" in the C locale. With 0 digits, the fewest that read back as the same number.
hn_number_text hn_format_number(double value, int digits);

// A view of the names in an array of strings, or of structures that hold one each.
typedef struct hn_names {
    const char *const *first;
    size_t count;
    size_t stride; // Bytes.
} hn_names;

#define HN_NAMES(strings, count) ((hn_names){(strings), (count), sizeof(const char *)})
#define HN_FIELD_NAMES(items, count, field) ((hn_names){&(items)->field, (count), sizeof *(items)})

// The index of `name`, or else of the only name that hn_text_matches it. Otherwise gives
// HUNCH_NOT_FOUND and the message: unknown WHAT "name"; did you mean "nearest"?
size_t hn_names_find(hn_names names, const char *name, const char *what, hunch_error *error);

// A name in lower case without its apostrophes, with "grey" for "gray", and with a space before
// each word. A long one is cut short.
typedef struct hn_words {
    char text[256];
} hn_words;

hn_words hn_text_words(const char *name);

// Levenshtein's, ignoring letter case. SIZE_MAX for a long text.
size_t hn_edit_distance(const char *a, const char *b);

// The name that `name` is most likely a misspelling of, or NULL.
const char *hn_names_nearest(hn_names names, const char *name);

// Fails with: WHAT "name" is listed twice.
hunch_status hn_names_check_unique(hn_names names, const char *what, hunch_error *error);

#endif
