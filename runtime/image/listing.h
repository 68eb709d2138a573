// The images in a folder and in all beneath it.
#ifndef HUNCH_RUNTIME_IMAGE_LISTING_H
#define HUNCH_RUNTIME_IMAGE_LISTING_H

#include "core/arena.h"
#include "core/progress.h"

typedef struct hn_paths {
    const char **paths;
    size_t count;
} hn_paths;

bool hn_is_folder(const char *path);

// In the order of their names, each beginning with `folder`. It warns of the files that are no
// images, and fails if all are.
hunch_status hn_list_images(const char *folder, hn_arena *arena, hn_progress progress,
                            hn_paths *all, hunch_error *error);

#endif
