#include "core/text/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/text/c_locale.h"
#include "hunch/model.h"

enum {
    LONGEST_COMPARED = 64, // Longer names get no suggestion.
    MOST_LISTED = 8,       // With more names than this, a message does not list them all.
};

static int lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool hn_parse_number(const char *text, double *value) {
    char *end = NULL;
    *value = strtod_l(text, &end, hn_c_locale());
    return end != text && !*end && isfinite(*value);
}

hn_number_text hn_format_number(double value, int digits) {
    hn_number_text number;
    locale_t host = uselocale(hn_c_locale());
    int tried = digits ? digits : 15;
    do {
        snprintf(number.text, sizeof number.text, "%.*g", tried, value);
    } while (!digits && ++tried <= 17 && strtod(number.text, NULL) != value);
    uselocale(host);
    return number;
}

static const char *name_at(hn_names names, size_t index) {
    return *(const char *const *)((const char *)names.first + index * names.stride);
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

size_t hn_edit_distance(const char *a, const char *b) {
    const size_t length = strlen(b);
    if (length > LONGEST_COMPARED || strlen(a) > LONGEST_COMPARED) {
        return SIZE_MAX;
    }
    size_t row[LONGEST_COMPARED + 1] = {0};
    for (size_t j = 0; j <= length; j++) {
        row[j] = j;
    }
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t replaced = diagonal + (lower(*a) != lower(b[j - 1]));
            diagonal = row[j];
            row[j] = smaller(replaced, smaller(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const char *hn_names_nearest(hn_names names, const char *name) {
    const char *nearest = NULL;
    size_t best = strlen(name) / 3 + 2;
    for (size_t i = 0; i < names.count; i++) {
        const size_t distance = hn_edit_distance(name, name_at(names, i));
        if (distance < best && distance < strlen(name)) {
            best = distance;
            nearest = name_at(names, i);
        }
    }
    return nearest;
}

static void report_unknown(hn_names names, const char *name, const char *what, hunch_error *error) {
    char hint[sizeof error->message] = "";
    const char *nearest = hn_names_nearest(names, name);
    if (nearest) {
        snprintf(hint, sizeof hint, "; did you mean \"%s\"?", nearest);
    }
    const bool list = !hint[0] && names.count <= MOST_LISTED;
    for (size_t i = 0; list && i < names.count; i++) {
        const char *separator = i == 0 ? "; expected " : i + 1 == names.count ? " or " : ", ";
        const size_t used = strlen(hint);
        snprintf(hint + used, sizeof hint - used, "%s%s", separator, name_at(names, i));
    }
    hn_error_set(error, HUNCH_ERROR_INVALID, "unknown %s \"%.200s\"%s", what, name, hint);
}

size_t hn_names_find(hn_names names, const char *name, const char *what, hunch_error *error) {
    size_t match = HUNCH_NOT_FOUND;
    size_t matches = 0;
    for (size_t i = 0; i < names.count; i++) {
        if (hn_text_matches(name, name_at(names, i))) {
            if (strcmp(name, name_at(names, i)) == 0) {
                return i;
            }
            match = i;
            matches++;
        }
    }
    if (matches == 1) {
        return match;
    }
    if (matches) {
        hn_error_set(error, HUNCH_ERROR_INVALID,
                     "\"%.200s\" could be more than one %s; spell it exactly, as in \"%s\"", name,
                     what, name_at(names, match));
    } else if (error) {
        report_unknown(names, name, what, error);
    }
    return HUNCH_NOT_FOUND;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

hunch_status hn_names_check_unique(hn_names names, const char *what, hunch_error *error) {
    const char **sorted = calloc(names.count + 1, sizeof *sorted);
    if (!sorted) {
        return hn_out_of_memory(error);
    }
    for (size_t i = 0; i < names.count; i++) {
        sorted[i] = name_at(names, i);
    }
    qsort(sorted, names.count, sizeof *sorted, compare_names);
    hunch_status status = HUNCH_OK;
    for (size_t i = 1; i < names.count && status == HUNCH_OK; i++) {
        if (strcmp(sorted[i - 1], sorted[i]) == 0) {
            status = hn_invalid(error, "%s \"%s\" is listed twice", what, sorted[i]);
        }
    }
    free(sorted);
    return status;
}

hn_words hn_text_words(const char *name) {
    static const char curly[] = "\u2019";
    hn_words words = {0};
    size_t length = 0;
    for (bool begins = true; *name && length + 2 < sizeof words.text; name++) {
        const char lower = (char)(*name >= 'A' && *name <= 'Z' ? *name + 'a' - 'A' : *name);
        if (strncmp(name, curly, strlen(curly)) == 0) {
            name += strlen(curly) - 1;
        } else if (lower & 0x80 || (lower >= 'a' && lower <= 'z') ||
                   (lower >= '0' && lower <= '9')) {
            words.text[length] = ' ';
            length += begins;
            words.text[length++] = lower;
            begins = false;
        } else {
            begins |= lower != '\'';
        }
    }
    for (char *gray = words.text; (gray = strstr(gray, "gray"));) {
        gray[2] = 'e';
    }
    return words;
}
