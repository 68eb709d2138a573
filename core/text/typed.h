// Text files and paths as people type and save them.
#ifndef HUNCH_CORE_TEXT_TYPED_H
#define HUNCH_CORE_TEXT_TYPED_H

#include "core/file.h"
#include "core/text/unicode.h"

// Reads a file of at most `limit` bytes into the arena, without its byte-order mark and with '\n'
// for each kind of line ending. Refuses a file with a zero byte, as UTF-16 has.
hunch_status hn_file_read_text(hn_arena *arena, const char *path, size_t limit, char **text,
                               hunch_error *error);

// Drops white space and no-break spaces from both ends, in place.
char *hn_text_trim(char *text);

// Turns a path's backslashes into slashes, in place.
void hn_path_normalise(char *path);

// As hn_path_beside, for a name that may have been typed on Windows.
char *hn_path_typed_beside(hn_arena *arena, const char *path, const char *name);

#endif
