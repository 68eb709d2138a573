// A file joins the queue when its writer closes it or renames it into place, and leaves if it is
// written to again. Silence alone proves nothing: a detector can stall halfway for any time.
#include "tools/hunch-ui/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_WAITING = 1024,
    ARRIVES = IN_CLOSE_WRITE | IN_MOVED_TO,
    LEAVES = IN_MODIFY | IN_MOVED_FROM | IN_DELETE,
};

// Seconds that a file must lie unchanged, for writers that open it again for each piece.
static const double SETTLING_TIME = 0.5;

struct ui_folder {
    int directory, events;
    pthread_mutex_t lock; // Of the queue.
    ui_name queue[MAX_WAITING];
    size_t count;
};

hunch_status ui_folder_open(const char *path, ui_folder **folder, hunch_error *error) {
    ui_folder *f = *folder = calloc(1, sizeof *f);
    if (!f) {
        return ui_out_of_memory(error);
    }
    pthread_mutex_init(&f->lock, NULL);
    f->events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    f->directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (f->events < 0 || f->directory < 0 ||
        inotify_add_watch(f->events, path, ARRIVES | LEAVES) < 0) {
        return ui_fail(error, HUNCH_ERROR_IO, "%s: %m", path);
    }
    return HUNCH_OK;
}

void ui_folder_free(ui_folder *folder) {
    if (folder) {
        close(folder->events);
        close(folder->directory);
        free(folder);
    }
}

// Names that programs give to unfinished files, and to the notes that they leave beside an image.
static bool is_ignored(const char *name) {
    return fnmatch("@(.*|*~|*.@(tmp|part|partial|filepart|crdownload|txt|xml|xmp|json|jsonl|log))",
                   name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static void remove_at(ui_folder *folder, size_t index) {
    ui_name *at = &folder->queue[index];
    memmove(at, at + 1, (--folder->count - index) * sizeof *at);
}

static void note(ui_folder *folder, const struct inotify_event *event) {
    for (size_t i = folder->count; i-- > 0;) {
        if (strcmp(folder->queue[i].text, event->name) == 0) {
            remove_at(folder, i);
        }
    }
    if (event->mask & ARRIVES && !is_ignored(event->name)) {
        if (folder->count == MAX_WAITING) {
            remove_at(folder, 0);
        }
        snprintf(folder->queue[folder->count++].text, sizeof(ui_name), "%s", event->name);
    }
}

static void catch_up(ui_folder *folder) {
    _Alignas(struct inotify_event) char buffer[4096];
    for (ssize_t size; (size = read(folder->events, buffer, sizeof buffer)) > 0;) {
        for (const char *at = buffer; at < buffer + size;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            if (event->len) {
                note(folder, event);
            }
            at += sizeof *event + event->len;
        }
    }
}

// Never follows a link out of the folder, or waits on a pipe.
static int open_file(const ui_folder *folder, const ui_name *name) {
    return openat(folder->directory, name->text, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
}

// A file can be renamed while it is open. Its owner can tell, by being refused a lease on it.
static bool has_writer(const ui_folder *folder, const ui_name *name) {
    const int file = open_file(folder, name);
    if (file < 0) {
        return false;
    }
    const bool refused = fcntl(file, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
    close(file);
    return refused;
}

static bool is_whole(const ui_folder *folder, const ui_name *name) {
    struct stat info;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (fstatat(folder->directory, name->text, &info, AT_SYMLINK_NOFOLLOW) != 0) {
        return false;
    }
    const double age = difftime(now.tv_sec, info.st_ctim.tv_sec) +
                       (double)(now.tv_nsec - info.st_ctim.tv_nsec) * 1e-9;
    return S_ISREG(info.st_mode) && info.st_size > 0 && fabs(age) >= SETTLING_TIME &&
           !has_writer(folder, name);
}

size_t ui_folder_waiting(ui_folder *folder) {
    size_t count = 0;
    pthread_mutex_lock(&folder->lock);
    catch_up(folder);
    for (size_t i = 0; i < folder->count; i++) {
        count += is_whole(folder, &folder->queue[i]);
    }
    pthread_mutex_unlock(&folder->lock);
    return count;
}

static hunch_status read_whole(int input, const char *name, ui_bytes *file, hunch_error *error) {
    struct stat info;
    if (fstat(input, &info) != 0) {
        return ui_fail(error, HUNCH_ERROR_IO, "%s: %m", name);
    }
    if ((uint64_t)info.st_size > UI_MAX_IMAGE_BYTES) {
        return ui_fail(error, HUNCH_ERROR_LIMIT, "%s: is larger than %d MiB", name,
                       UI_MAX_IMAGE_MIB);
    }
    const size_t size = (size_t)info.st_size;
    char *data = malloc(size + 1);
    if (!data || read(input, data, size + 1) != info.st_size) {
        free(data);
        return ui_fail(error, HUNCH_ERROR_IO, "%s: could not be read whole", name);
    }
    *file = (ui_bytes){data, size};
    return HUNCH_OK;
}

hunch_status ui_folder_take(ui_folder *folder, ui_name *name, ui_bytes *file, hunch_error *error) {
    bool found = false;
    pthread_mutex_lock(&folder->lock);
    catch_up(folder);
    for (size_t i = 0; !found && i < folder->count; i++) {
        found = is_whole(folder, &folder->queue[i]);
        if (found) {
            *name = folder->queue[i];
            remove_at(folder, i);
        }
    }
    pthread_mutex_unlock(&folder->lock);
    if (!found) {
        return ui_bad_request(error, "no image is waiting in the folder");
    }
    const int input = open_file(folder, name);
    if (input < 0) {
        return ui_fail(error, HUNCH_ERROR_IO, "%s: %m", name->text);
    }
    const hunch_status status = read_whole(input, name->text, file, error);
    close(input);
    return status;
}
