#include "tools/common/folder_files.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_MIB = 64,
};

// Seconds that a file must lie unchanged, for writers that open it again for each piece.
static const double SETTLING_TIME = 0.5;

// Names that programs give to unfinished files, and to the notes that they leave beside an image.
static bool is_ignored(const char *name) {
    return fnmatch(
               "@(.*|*~|*.@(tmp|part|partial|filepart|crdownload|txt|xml|xmp|json|jsonl|log|state|state-journal|csv|mp4|mkv|avi|mov|h264|thumb))",
               name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool hn_folder_file_is_candidate(int directory, const char *name, struct stat *info) {
    return !is_ignored(name) && fstatat(directory, name, info, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISREG(info->st_mode) && info->st_size > 0;
}

// Never follows a link out of the folder, or waits on a pipe.
static int open_file(int directory, const char *name) {
    return openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
}

// A file can be renamed while it is open. Its owner can tell, by being refused a lease on it.
static bool has_writer(int directory, const char *name) {
    const int file = open_file(directory, name);
    if (file < 0) {
        return false;
    }
    const bool refused = fcntl(file, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
    close(file);
    return refused;
}

bool hn_folder_file_has_settled(int directory, const char *name, const struct stat *info) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const double age = difftime(now.tv_sec, info->st_ctim.tv_sec) +
                       (double)(now.tv_nsec - info->st_ctim.tv_nsec) * 1e-9;
    return fabs(age) >= SETTLING_TIME && !has_writer(directory, name);
}

static hunch_status read_whole(int input, const char *name, hn_bytes *file, hunch_error *error) {
    struct stat info;
    if (fstat(input, &info) != 0) {
        return hn_fail_errno(error, name);
    }
    if ((uint64_t)info.st_size > MOST_MIB * HN_MIB) {
        return hn_fail(error, HUNCH_ERROR_LIMIT, "%s: is larger than %d MiB", name, MOST_MIB);
    }
    const size_t size = (size_t)info.st_size;
    unsigned char *data = malloc(size + 1);
    if (!data || read(input, data, size + 1) != info.st_size) {
        free(data);
        return hn_fail(error, HUNCH_ERROR_IO, "%s: could not be read whole", name);
    }
    *file = (hn_bytes){data, size};
    return HUNCH_OK;
}

hunch_status hn_folder_file_read(int directory, const char *name, hn_bytes *file,
                                 hunch_error *error) {
    const int input = open_file(directory, name);
    if (input < 0) {
        return hn_fail_errno(error, name);
    }
    const hunch_status status = read_whole(input, name, file, error);
    close(input);
    return status;
}
