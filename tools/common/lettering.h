// Capitals on a picture, for the few lines that must stay with it in any viewer.
#ifndef HUNCH_TOOLS_COMMON_LETTERING_H
#define HUNCH_TOOLS_COMMON_LETTERING_H

#include <stddef.h>

typedef struct hn_colour {
    unsigned char rgb[3];
} hn_colour;

// With no `rgb`, nothing is drawn, and the lines are only measured.
typedef struct hn_slate {
    unsigned char *rgb;
    size_t width;
    size_t y; // Where the next line begins.
} hn_slate;

// Breaks the text into lines between its words. Accents are dropped, and a character that has no
// shape here is a question mark.
void hn_letter(hn_slate *slate, const char *text, hn_colour colour);

#endif
