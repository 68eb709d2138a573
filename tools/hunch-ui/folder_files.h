// One file in a watched folder. `directory` is the folder, open.
#ifndef HUNCH_TOOLS_HUNCH_UI_FOLDER_FILES_H
#define HUNCH_TOOLS_HUNCH_UI_FOLDER_FILES_H

#include <sys/stat.h>

#include "tools/hunch-ui/message.h"

// False unless it is a regular file that holds something, with a name that an image may have.
bool ui_file_is_candidate(int directory, const char *name, struct stat *info);

// Whether it has lain still for a while, and no one is known to have it open for writing.
bool ui_file_has_settled(int directory, const char *name, const struct stat *info);

hunch_status ui_file_read(int directory, const char *name, ui_bytes *file, hunch_error *error);

#endif
