// The files that arrive in a folder, in order, each once it is whole, and once only: the store
// remembers those that have been offered. Safe on any thread.
#ifndef HUNCH_TOOLS_COMMON_FOLDER_H
#define HUNCH_TOOLS_COMMON_FOLDER_H

#include <limits.h>
#include <signal.h>

#include "core/file.h"
#include "tools/common/store.h"

typedef struct hn_folder hn_folder;

// What becomes of the files that are there when a folder is first ever watched.
typedef enum hn_backlog {
    HN_BACKLOG_IGNORED,
    HN_BACKLOG_TAKEN, // In the order in which they were written, which copying may have kept.
} hn_backlog;

// hunch-pacs leaves this file in its folder, all of whose films have been promised a reader.
#define HN_PACS_MARK ".hunch-pacs"

// Free the folder whether or not this succeeds. The program must ignore SIGIO.
hunch_status hn_folder_open(const char *path, hn_store *store, hn_backlog backlog,
                            hn_folder **folder, hunch_error *error);

// Accepts NULL.
void hn_folder_free(hn_folder *folder);

hunch_status hn_folder_waiting(hn_folder *folder, size_t *count, hunch_error *error);

// Shows each of those, oldest first. The visitor may read it from `directory`, but not call the
// folder.
typedef void hn_folder_visitor(void *context, hn_file_state file, int directory);
hunch_status hn_folder_list(hn_folder *folder, hn_folder_visitor *visit, void *context,
                            hunch_error *error);

// The folder's real path.
const char *hn_folder_path(const hn_folder *folder);

// Whether a file is waiting, and else whether any is still being written. It is as quick however
// many there are.
typedef struct hn_folder_outlook {
    bool ready, coming;
} hn_folder_outlook;

hunch_status hn_folder_look(hn_folder *folder, hn_folder_outlook *outlook, hunch_error *error);

// Sleeps until something may have come, or for so many seconds, or until a signal that `mask` lets
// through. Only for a folder that one thread has to itself.
void hn_folder_sleep(hn_folder *folder, double seconds, const sigset_t *mask);

typedef struct hn_arrival {
    char name[NAME_MAX + 1];
    hn_file_state state;
    hn_bytes file;
} hn_arrival;

// Reads the one with this name, or with NULL the oldest that is waiting. One that cannot be read
// has been offered all the same. After a success the folder is the caller's alone, until
// hn_folder_finish.
hunch_status hn_folder_take(hn_folder *folder, const char *name, hn_arrival *arrival,
                            hunch_error *error);

// Takes the status of opening it as a case, which on success has made it seen. A bad image waits no
// more. After a failure of the machine, such as a full disk, it waits on.
void hn_folder_finish(hn_folder *folder, const hn_arrival *arrival, hunch_status opened);

#endif
