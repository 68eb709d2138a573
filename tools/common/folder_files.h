// One file in a watched folder. `directory` is the folder, open.
#ifndef HUNCH_TOOLS_COMMON_FOLDER_FILES_H
#define HUNCH_TOOLS_COMMON_FOLDER_FILES_H

#include <sys/stat.h>

#include "core/file.h"

// False unless it is a regular file that holds something, with a name that an image may have.
bool hn_folder_file_is_candidate(int directory, const char *name, struct stat *info);

// Whether it has lain still for a while, and no one is known to have it open for writing.
bool hn_folder_file_has_settled(int directory, const char *name, const struct stat *info);

hunch_status hn_folder_file_read(int directory, const char *name, hn_bytes *file,
                                 hunch_error *error);

#endif
