#include "runtime/image/listing.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>

#include "core/text/text.h"
#include "runtime/image/format.h"

enum {
    MOST_LISTED = 1 << 20,
};

// By its content, since DICOM files often have no ending. A DICOMDIR is only an index of them.
static bool is_image(const FTSENT *entry) {
    hn_mapping file = {0};
    const bool image = !hn_text_matches(entry->fts_name, "DICOMDIR") &&
                       hn_file_map(entry->fts_path, SIZE_MAX / 2, &file, NULL) == HUNCH_OK &&
                       hn_has_decoder(file.data, file.size);
    hn_file_unmap(&file);
    return image;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

// macOS leaves a "._photo.jpg" beside each photo, and a card has folders of the system's own.
static bool is_hidden(const char *name) {
    return name[0] == '.' || strcmp(name, "lost+found") == 0 ||
           strcmp(name, "System Volume Information") == 0 || strcmp(name, "$RECYCLE.BIN") == 0;
}

hunch_status hn_list_images(const char *folder, hn_arena *arena, hn_progress progress,
                            hn_paths *all, hunch_error *error) {
    all->count = 0;
    HN_TRY(HN_ALLOC(arena, all->paths, MOST_LISTED, error));
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!walk) {
        return hn_fail_errno(error, folder);
    }
    hunch_status status = HUNCH_OK;
    size_t strays = 0;
    char stray[512];
    for (FTSENT *entry; status == HUNCH_OK && (entry = fts_read(walk));) {
        if (entry->fts_level > 0 && is_hidden(entry->fts_name)) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_DNR) {
            errno = entry->fts_errno;
            status = hn_fail_errno(error, entry->fts_path);
        } else if (all->count == MOST_LISTED) {
            status = hn_fail(error, HUNCH_ERROR_LIMIT, "%s: past the limit of %d images", folder,
                             MOST_LISTED);
        } else if (entry->fts_info == FTS_F && is_image(entry)) {
            all->paths[all->count] = hn_arena_printf(arena, "%s", entry->fts_path);
            status = all->paths[all->count++] ? HUNCH_OK : hn_out_of_memory(error);
        } else if (entry->fts_info == FTS_F && strays++ == 0) {
            snprintf(stray, sizeof stray, "%s", entry->fts_path);
            hn_text_make_plain(stray);
        }
    }
    fts_close(walk);
    HN_TRY(status);
    if (all->count == 0) {
        return hn_invalid(error, "%s: it holds no images that Hunch reads", folder);
    }
    if (strays) {
        char warning[sizeof stray + 128];
        snprintf(warning, sizeof warning,
                 "files passed over as no image that Hunch reads: %zu, such as %s", strays, stray);
        hn_progress_warn(progress, warning);
    }
    return HUNCH_OK;
}

bool hn_is_folder(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}
