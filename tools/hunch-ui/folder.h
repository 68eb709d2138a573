// The files that arrive in a folder, in order, each once it is whole. Safe on any thread.
#ifndef HUNCH_TOOLS_HUNCH_UI_FOLDER_H
#define HUNCH_TOOLS_HUNCH_UI_FOLDER_H

#include <limits.h>

#include "tools/hunch-ui/message.h"

typedef struct ui_folder ui_folder;

typedef struct ui_name {
    char text[NAME_MAX + 1];
} ui_name;

// Files that are there already do not count. Free the folder whether or not this succeeds. The
// program must ignore SIGIO.
hunch_status ui_folder_open(const char *path, ui_folder **folder, hunch_error *error);

// Accepts NULL.
void ui_folder_free(ui_folder *folder);

size_t ui_folder_waiting(ui_folder *folder);

// Reads the oldest that is waiting, which then waits no more, even if it cannot be read.
hunch_status ui_folder_take(ui_folder *folder, ui_name *name, ui_bytes *file, hunch_error *error);

#endif
