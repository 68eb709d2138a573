// The EXIF and XMP data that programs put in a PNG file's text chunks.
#include <ctype.h>
#include <string.h>
#include <zlib.h>

#include "core/arena.h"
#include "runtime/image/metadata.h"

#define MOST_TEXT ((size_t)1 << 20) // Once inflated, as in Pillow.

enum {
    EXIF,
    EXIF_IN_HEXADECIMAL, // As ImageMagick writes it.
    XMP,
};

static const char *const keys[] = {"exif", "Raw profile type exif", "XML:com.adobe.xmp"};

// What follows the next `byte`, or nothing.
static hn_chunk after(hn_chunk text, int byte) {
    const unsigned char *at = text.size ? memchr(text.data, byte, text.size) : NULL;
    return at ? (hn_chunk){at + 1, text.size - (size_t)(at + 1 - text.data)} : (hn_chunk){0};
}

static hn_chunk skip(hn_chunk text, size_t count) {
    return text.size > count ? (hn_chunk){text.data + count, text.size - count} : (hn_chunk){0};
}

//     tEXt: key 0 text
//     zTXt: key 0 method text
//     iTXt: key 0 is-deflated method language 0 translated-key 0 text
void hn_png_note_chunk(hn_png_chunks *chunks, const char *type, hn_chunk data) {
    if (memcmp(type, "eXIf", 4) == 0 && !chunks->exif.data) {
        chunks->exif = data;
    }
    for (size_t i = 0; i < HN_COUNT(keys); i++) {
        if (data.size <= strlen(keys[i]) + 1 ||
            memcmp(data.data, keys[i], strlen(keys[i]) + 1) != 0) {
            continue;
        }
        const hn_chunk rest = after(data, 0);
        if (memcmp(type, "tEXt", 4) == 0) {
            chunks->texts[i] = (struct hn_png_text){rest, false};
        } else if (memcmp(type, "zTXt", 4) == 0) {
            chunks->texts[i] = (struct hn_png_text){skip(rest, 1), true};
        } else if (memcmp(type, "iTXt", 4) == 0 && rest.size) {
            chunks->texts[i] = (struct hn_png_text){after(after(skip(rest, 2), 0), 0), *rest.data};
        }
    }
}

// A text that is damaged or too long gives as much as it can.
static hunch_status read_text(struct hn_png_text text, hn_arena *arena, hn_chunk *plain,
                              hunch_error *error) {
    *plain = text.body;
    if (!text.deflated || !text.body.data) {
        return HUNCH_OK;
    }
    unsigned char *room = NULL;
    uLongf size = MOST_TEXT;
    HN_TRY(HN_ALLOC(arena, room, size, error));
    const int result = uncompress(room, &size, text.body.data, text.body.size);
    *plain = (hn_chunk){room, size};
    return result == Z_MEM_ERROR ? hn_out_of_memory(error) : HUNCH_OK;
}

// After an empty line, one with a name and one with the length.
static hunch_status from_hexadecimal(hn_chunk text, hn_arena *arena, hn_chunk *bytes,
                                     hunch_error *error) {
    text = after(after(after(text, '\n'), '\n'), '\n');
    unsigned char *room = NULL;
    HN_TRY(HN_ALLOC(arena, room, text.size / 2 + 1, error));
    size_t digits = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (isxdigit(text.data[i])) {
            const int digit = isdigit(text.data[i]) ? text.data[i] - '0' : (text.data[i] & 7) + 9;
            room[digits / 2] = (unsigned char)(room[digits / 2] << 4 | digit);
            digits++;
        }
    }
    *bytes = (hn_chunk){room, digits / 2};
    return HUNCH_OK;
}

static hunch_status gather(const hn_png_chunks *chunks, hn_arena *arena, hn_metadata *metadata,
                           hunch_error *error) {
    hn_chunk texts[HN_COUNT(keys)];
    for (size_t i = 0; i < HN_COUNT(keys); i++) {
        HN_TRY(read_text(chunks->texts[i], arena, &texts[i], error));
    }
    *metadata = (hn_metadata){chunks->exif.data ? chunks->exif : texts[EXIF], texts[XMP]};
    return !metadata->exif.data && texts[EXIF_IN_HEXADECIMAL].data
               ? from_hexadecimal(texts[EXIF_IN_HEXADECIMAL], arena, &metadata->exif, error)
               : HUNCH_OK;
}

hunch_status hn_png_facts(const hn_png_chunks *chunks, hn_photo_facts *facts, hunch_error *error) {
    hn_arena arena = {0};
    hn_metadata metadata = {0};
    hunch_status status = gather(chunks, &arena, &metadata, error);
    if (status == HUNCH_OK) {
        status = hn_metadata_read(metadata, facts, error);
    }
    hn_arena_free(&arena);
    return status;
}
