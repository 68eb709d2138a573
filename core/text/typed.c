#include "core/text/typed.h"

#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

static hunch_status copy_text(hn_arena *arena, hn_bytes bytes, char **text, hunch_error *error) {
    const char *from = (const char *)bytes.data;
    if (strlen(from) != bytes.size) {
        return hn_invalid(error, "not UTF-8 text; save it as UTF-8, in plain text or CSV");
    }
    HN_TRY(HN_ALLOC(arena, *text, bytes.size + 1, error));
    from += strncmp(from, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    for (char *to = *text; *from; from++) {
        if (*from != '\r') {
            *to++ = *from;
        } else if (from[1] != '\n') {
            *to++ = '\n';
        }
    }
    return HUNCH_OK;
}

hunch_status hn_file_read_text(hn_arena *arena, const char *path, size_t limit, char **text,
                               hunch_error *error) {
    hn_bytes bytes;
    HN_TRY(hn_file_read(path, limit, &bytes, error));
    const hunch_status status = copy_text(arena, bytes, text, error);
    free(bytes.data);
    return hn_within(path, status, error);
}

// The length of the space at `text`, or 0.
static size_t space_length(const char *text) {
    if (*text == ' ' || *text == '\t' || *text == '\n' || *text == '\r') {
        return 1;
    }
    return text[0] == NO_BREAK_SPACE[0] && text[1] == NO_BREAK_SPACE[1] ? 2 : 0;
}

char *hn_text_trim(char *text) {
    while (space_length(text)) {
        text += space_length(text);
    }
    char *end = text;
    for (char *at = text; *at;) {
        const size_t space = space_length(at);
        at += space ? space : 1;
        end = space ? end : at;
    }
    *end = 0;
    return text;
}

void hn_path_normalise(char *path) {
    while ((path = strchr(path, '\\')) != NULL) {
        *path = '/';
    }
}

char *hn_path_typed_beside(hn_arena *arena, const char *path, const char *name) {
    char *joined = hn_path_beside(arena, path, name);
    if (joined) {
        hn_path_normalise(joined + strlen(joined) - strlen(name));
    }
    return joined;
}
