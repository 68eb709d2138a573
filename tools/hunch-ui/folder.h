// The files that arrive in a folder, in order, each once it is whole, and once only: the store
// remembers those that have been offered. Safe on any thread.
#ifndef HUNCH_TOOLS_HUNCH_UI_FOLDER_H
#define HUNCH_TOOLS_HUNCH_UI_FOLDER_H

#include <limits.h>

#include "tools/common/store.h"
#include "tools/hunch-ui/message.h"

typedef struct ui_folder ui_folder;

// Files that are there when a folder is first ever watched do not count. Free the folder whether or
// not this succeeds. The program must ignore SIGIO.
hunch_status ui_folder_open(const char *path, hn_store *store, ui_folder **folder,
                            hunch_error *error);

// Accepts NULL.
void ui_folder_free(ui_folder *folder);

hunch_status ui_folder_waiting(ui_folder *folder, size_t *count, hunch_error *error);

typedef struct ui_arrival {
    char name[NAME_MAX + 1];
    hn_file_state state;
    ui_bytes file;
} ui_arrival;

// Reads the oldest that is waiting. One that cannot be read has been offered all the same. After a
// success the folder is the caller's alone, until ui_folder_finish.
hunch_status ui_folder_take(ui_folder *folder, ui_arrival *arrival, hunch_error *error);

// Takes the status of opening it as a case, which on success has made it seen. A bad image waits no
// more. After a failure of the machine, such as a full disk, it waits on.
void ui_folder_finish(ui_folder *folder, const ui_arrival *arrival, hunch_status opened);

#endif
