#include "core/text/unicode.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

enum {
    MOST_FOLDED = 2048, // Characters. A concept's name is two ids of up to 1,000 bytes.
};

typedef struct character {
    int32_t code; // Negative for a byte that is not UTF-8.
    size_t size;
} character;

static character character_at(const char *text) {
    int32_t code = 0;
    const ptrdiff_t size = utf8proc_iterate((const uint8_t *)text, strnlen(text, 4), &code);
    return size > 0 ? (character){code, (size_t)size} : (character){-1, 1};
}

static bool is_control(int32_t code) {
    return code >= 0 && utf8proc_category(code) == UTF8PROC_CATEGORY_CC;
}

static bool is_hazard(int32_t code) {
    return (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) ||
           code == 0xfffe || code == 0xffff;
}

bool hn_text_is_utf8(const char *text) {
    for (character c; *text && (c = character_at(text)).code >= 0;) {
        text += c.size;
    }
    return !*text;
}

char *hn_text_mend(const char *text) {
    char *mended = calloc(strlen(text) + 1, 3);
    for (char *end = mended; end && *text;) {
        const character c = character_at(text);
        end += utf8proc_encode_char(c.code < 0 ? 0xfffd : c.code, (uint8_t *)end);
        text += c.size;
    }
    return mended;
}

bool hn_text_is_plain(const char *text) {
    for (character c; *text && !is_control((c = character_at(text)).code);) {
        text += c.size;
    }
    return !*text;
}

unsigned hn_text_hazard(const char *text) {
    const int32_t code = character_at(text).code;
    return is_hazard(code) ? (unsigned)code : 0;
}

void hn_text_make_plain(char *text) {
    while (*text) {
        const character c = character_at(text);
        memset(text, '?', is_control(c.code) || is_hazard(c.code) ? c.size : 0);
        text += c.size;
    }
}

// What keyboards and word processors put for an apostrophe or a hyphen.
static int32_t plain_form(int32_t code, void *gap) {
    switch (code) {
    case '`':
    case 0x00b4:
    case 0x02bb: // The Hawaiian okina.
    case 0x02bc:
    case 0x2018:
    case 0x2019:
    case 0x2032:
        return '\'';
    case 0x2010:
    case 0x2011:
    case 0x2013:
    case 0x2014:
    case 0x2212:
        return '-';
    default:
        return code == *(char *)gap ? ' ' : code;
    }
}

static int32_t fold_ascii(char c, char gap) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : plain_form(c, &gap);
}

// Ends the codes with 0. False if the text is too long, or is not UTF-8.
static bool fold(const char *text, char gap, int32_t codes[MOST_FOLDED]) {
    const utf8proc_option_t options = UTF8PROC_NULLTERM | UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT |
                                      UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;
    const ptrdiff_t count = utf8proc_decompose_custom((const uint8_t *)text, 0, codes, MOST_FOLDED,
                                                      options, plain_form, &gap);
    if (count < 0 || count >= MOST_FOLDED) {
        return false;
    }
    codes[count] = 0;
    for (int32_t *c = codes; c + 4 <= codes + count; c++) {
        c[2] = c[0] == 'g' && c[1] == 'r' && c[2] == 'a' && c[3] == 'y' ? 'e' : c[2];
    }
    return true;
}

static int compare_beyond_ascii(const char *a, const char *b, char gap) {
    int32_t first[MOST_FOLDED];
    int32_t second[MOST_FOLDED];
    if (!fold(a, gap, first) || !fold(b, gap, second)) {
        return strcmp(a, b);
    }
    size_t i = 0;
    while (first[i] && first[i] == second[i]) {
        i++;
    }
    return first[i] - second[i];
}

// The character at `place`, with "gray" spelled as "grey".
static int32_t fold_at(const char *text, size_t place, char gap) {
    const int32_t code = fold_ascii(text[place], gap);
    return code == 'a' && place >= 2 && strncasecmp(text + place - 2, "gray", 4) == 0 ? 'e' : code;
}

// No form moves a mark across an ASCII character, so those can be settled one at a time.
int hn_text_compare(const char *a, const char *b, char gap) {
    size_t i = 0;
    for (; (unsigned char)(a[i] | b[i]) < 0x80; i++) {
        const int order = fold_at(a, i, gap) - fold_at(b, i, gap);
        if (order || !a[i]) {
            return order;
        }
    }
    return compare_beyond_ascii(a + i, b + i, gap);
}
