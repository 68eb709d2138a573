// Linux tells of each file as it comes, and of whether its writer has finished: silence alone
// proves nothing, since a detector can stall halfway for any time. The folder itself is read
// whenever something may have gone untold.
#include "tools/common/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <time.h>
#include <unistd.h>

#include "core/text/json.h"
#include "tools/common/folder_files.h"

enum {
    EVENTS = IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_MOVED_FROM | IN_MOVED_TO | IN_DELETE,
    RESCAN_SECONDS = 3, // For a folder that another machine writes to, of which nothing is told.
};

typedef enum phase {
    WRITING = 1,
    ARRIVED,
    WHOLE, // When it was last looked at.
} phase;

struct hn_folder {
    char path[PATH_MAX];
    hn_store *store;
    hn_backlog backlog;
    pthread_mutex_t lock; // Of all that follows.
    int events, watch, directory;
    json_t *queue; // The phase of each file by its name, oldest first.
    bool stale;    // The queue may lack some.
    time_t scanned;
    struct timespec modified; // The folder's time then.
    uint32_t move;            // The last renaming, and the name that the file had.
    char moved[NAME_MAX + 1];
};

static int64_t nanoseconds(struct timespec time) {
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static hn_file_state state_of(const hn_folder *f, const char *name, const struct stat *info) {
    return (hn_file_state){f->path, name, info->st_size, nanoseconds(info->st_mtim)};
}

static void enqueue(hn_folder *f, const char *name, phase p) {
    json_object_del(f->queue, name);
    f->stale |= json_object_set_new_nocheck(f->queue, name, json_integer(p)) != 0;
}

// A hard link is only created. A file that is being written is also modified.
static hunch_status note(hn_folder *f, const struct inotify_event *event, hunch_error *error) {
    if (event->mask & IN_Q_OVERFLOW) {
        json_object_clear(f->queue);
        f->stale = true;
    }
    if (!event->len || event->wd != f->watch) {
        return HUNCH_OK;
    }
    if (event->mask & (IN_DELETE | IN_MOVED_FROM)) {
        json_object_del(f->queue, event->name);
        f->move = event->cookie;
        snprintf(f->moved, sizeof f->moved, "%s", event->name);
        return event->cookie ? HUNCH_OK
                             : hn_store_move_seen(f->store, f->path, event->name, NULL, error);
    }
    enqueue(f, event->name, event->mask & IN_MODIFY ? WRITING : ARRIVED);
    return event->cookie && event->cookie == f->move
               ? hn_store_move_seen(f->store, f->path, f->moved, event->name, error)
               : HUNCH_OK;
}

static hunch_status read_events(hn_folder *f, hunch_error *error) {
    _Alignas(struct inotify_event) char buffer[4096];
    for (ssize_t size; (size = read(f->events, buffer, sizeof buffer)) > 0;) {
        struct stat info;
        f->modified = fstat(f->directory, &info) == 0 ? info.st_mtim : f->modified; // As was told.
        for (const char *at = buffer; at < buffer + size;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            HN_TRY(note(f, event, error));
            at += sizeof *event + event->len;
        }
    }
    return HUNCH_OK;
}

// Follows the path to a folder that has been made again, or mounted over. While there is none, the
// descriptor is -1.
static void follow_path(hn_folder *f) {
    struct stat named = {0};
    struct stat held = {0};
    if (stat(f->path, &named) == 0 && fstat(f->directory, &held) == 0 &&
        named.st_dev == held.st_dev && named.st_ino == held.st_ino) {
        f->stale |= nanoseconds(named.st_mtim) != nanoseconds(f->modified) &&
                    fabs(difftime(time(NULL), f->scanned)) >= RESCAN_SECONDS;
        return;
    }
    inotify_rm_watch(f->events, f->watch);
    close(f->directory);
    json_object_clear(f->queue);
    f->directory = open(f->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    f->watch = inotify_add_watch(f->events, f->path, EVENTS);
    f->stale = true;
}

typedef struct entry {
    const char *name;
    int64_t time;
} entry;

static int oldest_first(const void *a, const void *b) {
    const int64_t first = ((const entry *)a)->time;
    const int64_t second = ((const entry *)b)->time;
    return first != second ? (first > second) - (first < second)
                           : strverscmp(((const entry *)a)->name, ((const entry *)b)->name);
}

// Queues the files that are not there yet, or with `passes_over` makes them seen.
static hunch_status add_entries(hn_folder *f, struct dirent **names, size_t count, entry *entries,
                                bool passes_over, hunch_error *error) {
    entry *end = entries;
    for (size_t i = 0; i < count; i++) {
        bool seen = false;
        struct stat info;
        end->name = names[i]->d_name;
        if (!json_object_get(f->queue, end->name) &&
            hn_folder_file_is_candidate(f->directory, end->name, &info)) {
            const hn_file_state state = state_of(f, end->name, &info);
            HN_TRY(passes_over ? hn_store_see(f->store, state, error)
                               : hn_store_has_seen(f->store, state, &seen, error));
            end->time = nanoseconds(f->backlog == HN_BACKLOG_TAKEN ? info.st_mtim : info.st_ctim);
            end += !seen && !passes_over;
        }
    }
    qsort(entries, (size_t)(end - entries), sizeof *entries, oldest_first);
    for (const entry *e = entries; e < end; e++) {
        enqueue(f, e->name, ARRIVED);
    }
    return HUNCH_OK;
}

static hunch_status scan(hn_folder *f, bool passes_over, hunch_error *error) {
    struct stat info;
    struct dirent **names = NULL;
    const int count =
        fstat(f->directory, &info) == 0 ? scandirat(f->directory, ".", &names, NULL, NULL) : -1;
    if (count < 0) {
        return HUNCH_OK; // It is gone for now, and stays stale.
    }
    f->stale = false;
    f->scanned = time(NULL);
    f->modified = info.st_mtim;
    entry *entries = calloc((size_t)count + 1, sizeof *entries);
    const hunch_status status =
        entries ? add_entries(f, names, (size_t)count, entries, passes_over, error)
                : hn_out_of_memory(error);
    for (int i = 0; i < count; i++) {
        free(names[i]);
    }
    free((void *)names);
    free(entries);
    return status;
}

// Gives the file its phase, or 0 if it should leave the queue.
static hunch_status look_at(hn_folder *f, const char *name, json_t *value, struct stat *info,
                            hunch_error *error) {
    bool seen = !hn_folder_file_is_candidate(f->directory, name, info);
    HN_TRY(seen ? HUNCH_OK : hn_store_has_seen(f->store, state_of(f, name, info), &seen, error));
    json_integer_set(value, seen                                                   ? 0
                            : hn_folder_file_has_settled(f->directory, name, info) ? WHOLE
                                                                                   : ARRIVED);
    return HUNCH_OK;
}

// Counts the files that are whole. Given `first`, it stops at one, and makes sure of that. If
// that has a name already, no other will do.
static hunch_status survey(hn_folder *f, size_t *count, hn_arrival *first, hunch_error *error) {
    HN_TRY(read_events(f, error));
    follow_path(f);
    HN_TRY(f->stale ? scan(f, false, error) : HUNCH_OK);
    const char *name = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_object_foreach_safe(f->queue, next, name, value) {
        struct stat info = {0};
        if (first && *first->name && strcmp(first->name, name) != 0) {
            continue;
        }
        if (json_integer_value(value) == ARRIVED || (first && json_integer_value(value) == WHOLE)) {
            HN_TRY(look_at(f, name, value, &info, error));
        }
        *count += json_integer_value(value) == WHOLE;
        if (first && *count) {
            snprintf(first->name, sizeof first->name, "%s", name);
            first->state = state_of(f, first->name, &info);
            break;
        }
        if (json_integer_value(value) == 0) {
            json_object_del(f->queue, name);
        }
    }
    return HUNCH_OK;
}

static hunch_status update(hn_folder *f, size_t *count, hn_arrival *first, hunch_error *error) {
    *count = 0;
    HN_TRY(hn_store_begin(f->store, error));
    const hunch_status status = hn_store_end(f->store, survey(f, count, first, error), error);
    if (status != HUNCH_OK) { // Events may have been read and not noted.
        json_object_clear(f->queue);
        f->stale = true;
    }
    return status;
}

hunch_status hn_folder_open(const char *path, hn_store *store, hn_backlog backlog,
                            hn_folder **folder, hunch_error *error) {
    hn_folder *f = *folder = malloc(sizeof *f);
    if (!f) {
        return hn_out_of_memory(error);
    }
    *f = (hn_folder){.store = store,
                     .backlog = backlog,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .watch = -1,
                     .directory = -1,
                     .events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
                     .queue = json_object()};
    if (f->events >= 0 && f->queue && realpath(path, f->path)) {
        follow_path(f);
    }
    if (f->directory < 0 || f->watch < 0) {
        return hn_fail_errno(error, path);
    }
    if (faccessat(f->directory, HN_PACS_MARK, F_OK, 0) == 0) {
        f->backlog = HN_BACKLOG_TAKEN;
    }
    bool first = false;
    HN_TRY(hn_store_begin(store, error));
    const hunch_status status = hn_store_watch(store, f->path, &first, error);
    return hn_store_end(
        store,
        status == HUNCH_OK ? scan(f, first && f->backlog == HN_BACKLOG_IGNORED, error) : status,
        error);
}

void hn_folder_free(hn_folder *folder) {
    if (folder) {
        close(folder->events);
        close(folder->directory);
        json_decref(folder->queue);
        free(folder);
    }
}

hunch_status hn_folder_waiting(hn_folder *folder, size_t *count, hunch_error *error) {
    pthread_mutex_lock(&folder->lock);
    const hunch_status status = update(folder, count, NULL, error);
    pthread_mutex_unlock(&folder->lock);
    return status;
}

hunch_status hn_folder_list(hn_folder *folder, hn_folder_visitor *visit, void *context,
                            hunch_error *error) {
    pthread_mutex_lock(&folder->lock);
    const hunch_status status = update(folder, &(size_t){0}, NULL, error);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(folder->queue, name, value) {
        struct stat info;
        if (json_integer_value(value) == WHOLE &&
            hn_folder_file_is_candidate(folder->directory, name, &info)) {
            visit(context, state_of(folder, name, &info), folder->directory);
        }
    }
    pthread_mutex_unlock(&folder->lock);
    return status;
}

const char *hn_folder_path(const hn_folder *folder) {
    return folder->path;
}

hunch_status hn_folder_look(hn_folder *folder, hn_folder_outlook *outlook, hunch_error *error) {
    size_t count = 0;
    pthread_mutex_lock(&folder->lock);
    const hunch_status status = update(folder, &count, &(hn_arrival){0}, error);
    *outlook = (hn_folder_outlook){count > 0, count == 0 && json_object_size(folder->queue) > 0};
    pthread_mutex_unlock(&folder->lock);
    return status;
}

// Nothing tells of a file that settles, or of one that another machine writes.
void hn_folder_sleep(hn_folder *folder, double seconds, const sigset_t *mask) {
    seconds = json_object_size(folder->queue) ? fmin(seconds, 0.25) : seconds;
    struct pollfd events = {folder->events, POLLIN, 0};
    do {
        const double nap = fmax(fmin(seconds, RESCAN_SECONDS), 0);
        const struct timespec limit = {(time_t)nap, (long)(fmod(nap, 1) * 1e9)};
        seconds = ppoll(&events, 1, &limit, mask) == 0 ? seconds - nap : 0;
        follow_path(folder);
    } while (seconds > 0 && !folder->stale);
}

hunch_status hn_folder_take(hn_folder *folder, const char *name, hn_arrival *arrival,
                            hunch_error *error) {
    size_t count = 0;
    snprintf(arrival->name, sizeof arrival->name, "%s", name ? name : "");
    pthread_mutex_lock(&folder->lock);
    hunch_status status = update(folder, &count, arrival, error);
    if (status != HUNCH_OK || count == 0) {
        pthread_mutex_unlock(&folder->lock);
        return status != HUNCH_OK
                   ? status
                   : hn_fail(error, HUNCH_ERROR_ARGUMENT, "no image is waiting in the folder");
    }
    status = hn_folder_file_read(folder->directory, arrival->name, &arrival->file, error);
    if (status != HUNCH_OK) {
        hn_folder_finish(folder, arrival, HUNCH_ERROR_INVALID);
    }
    return status;
}

void hn_folder_finish(hn_folder *folder, const hn_arrival *arrival, hunch_status opened) {
    const bool our_fault = opened == HUNCH_ERROR_IO || opened == HUNCH_ERROR_MEMORY;
    if (opened == HUNCH_OK ||
        (!our_fault && hn_store_see(folder->store, arrival->state, NULL) == HUNCH_OK)) {
        json_object_del(folder->queue, arrival->name);
    } else {
        enqueue(folder, arrival->name, ARRIVED); // At the back, in case the trouble is its own.
    }
    pthread_mutex_unlock(&folder->lock);
}
