#include "tools/common/lettering.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum {
    ROWS = 7,
    PITCH = 6, // From one letter to the next, in dots.
    LEADING = 4,
    DOT = 2, // Pixels on a side.
    MARGIN = 12,
    A_LINE = 16, // Of the shapes below.
};

static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.,:-()%/'?;!";

// clang-format off
static const char *const shapes[][ROWS] = {
    {".###. ####. .#### ####. ##### ##### .#### #...# ##### ....# #...# #.... #...# #...# .###. ####.",
     "#...# #...# #.... #...# #.... #.... #.... #...# ..#.. ....# #..#. #.... ##.## ##..# #...# #...#",
     "#...# #...# #.... #...# #.... #.... #.... #...# ..#.. ....# #.#.. #.... #.#.# ##..# #...# #...#",
     "##### ####. #.... #...# ####. ####. #..## ##### ..#.. ....# ##... #.... #...# #.#.# #...# ####.",
     "#...# #...# #.... #...# #.... #.... #...# #...# ..#.. ....# #.#.. #.... #...# #..## #...# #....",
     "#...# #...# #.... #...# #.... #.... #...# #...# ..#.. #...# #..#. #.... #...# #..## #...# #....",
     "#...# ####. .#### ####. ##### #.... .#### #...# ##### .###. #...# ##### #...# #...# .###. #...."},
    {".###. ####. .#### ##### #...# #...# #...# #...# #...# ##### .###. ..#.. ####. ####. #...# #####",
     "#...# #...# #.... ..#.. #...# #...# #...# #...# #...# ....# #...# .##.. ....# ....# #...# #....",
     "#...# #...# #.... ..#.. #...# #...# #...# .#.#. .#.#. ...#. #..## ..#.. ....# ....# #...# #....",
     "#...# ####. .###. ..#.. #...# #...# #...# ..#.. ..#.. ..#.. #.#.# ..#.. .###. .###. ##### ####.",
     "#.#.# #..#. ....# ..#.. #...# .#.#. #.#.# .#.#. ..#.. .#... ##..# ..#.. #.... ....# ....# ....#",
     "#..#. #...# ....# ..#.. #...# .#.#. ##.## #...# ..#.. #.... #...# ..#.. #.... ....# ....# ....#",
     ".##.# #...# ####. ..#.. .###. ..#.. #...# #...# ..#.. ##### .###. .###. ##### ####. ....# ####."},
    {".###. ##### .###. .###. ..... ..... ..... ..... ...#. .#... ##..# ....# ..#.. .###. ..... ..#..",
     "#.... ....# #...# #...# ..... ..... .#... ..... ..#.. ..#.. ##..# ....# ..#.. #...# .#... ..#..",
     "#.... ...#. #...# #...# ..... ..... ..... ..... .#... ...#. ...#. ...#. ..... ....# ..... ..#..",
     "####. ...#. .###. .#### ..... ..... ..... .###. .#... ...#. ..#.. ..#.. ..... ..##. ..... ..#..",
     "#...# ..#.. #...# ....# ..... ..... ..... ..... .#... ...#. .#... .#... ..... ..#.. ..... ..#..",
     "#...# ..#.. #...# ....# ..... .#... .#... ..... ..#.. ..#.. #..## #.... ..... ..... .#... .....",
     ".###. ..#.. .###. .###. .#... #.... ..... ..... ...#. .#... #..## #.... ..... ..#.. #.... ..#.."},
};
// clang-format on

static void draw(const hn_slate *slate, size_t left, char letter, hn_colour colour) {
    const char *known =
        strchr(letters, letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
    const size_t index = (size_t)((known ? known : strchr(letters, '?')) - letters);
    for (size_t y = 0; y < (size_t)ROWS * DOT; y++) {
        const char *dots = shapes[index / A_LINE][y / DOT] + index % A_LINE * PITCH;
        for (size_t x = 0; x < (size_t)(PITCH - 1) * DOT; x++) {
            if (dots[x / DOT] == '#') {
                memcpy(slate->rgb + 3 * ((slate->y + y) * slate->width + left + x), colour.rgb, 3);
            }
        }
    }
}

void hn_letter(hn_slate *slate, const char *text, hn_colour colour) {
    const size_t room = (slate->width - (size_t)2 * MARGIN) / ((size_t)PITCH * DOT);
    utf8proc_uint8_t *bare = NULL;
    utf8proc_map((const utf8proc_uint8_t *)text, 0, &bare,
                 UTF8PROC_NULLTERM | UTF8PROC_DECOMPOSE | UTF8PROC_STRIPMARK | UTF8PROC_LUMP);
    for (const char *rest = bare ? (const char *)bare : text; *rest; rest += *rest == ' ') {
        const char *space = strlen(rest) > room ? memrchr(rest, ' ', room + 1) : NULL;
        const size_t length = space ? (size_t)(space - rest) : strnlen(rest, room);
        for (size_t i = 0; slate->rgb && i < length; i++) {
            if (!strchr(" _", rest[i]) && (rest[i] & 0xc0) != 0x80) {
                draw(slate, MARGIN + i * PITCH * DOT, rest[i], colour);
            }
        }
        slate->y += (size_t)(ROWS + LEADING) * DOT;
        rest += length;
    }
    free(bare);
}
