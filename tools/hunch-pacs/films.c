// The folder of films. A film is named for its bytes, so one that is sent again is stored once, and
// no caller's text is in any name.
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <xxhash.h>

#include "tools/common/dicom/results.h"
#include "tools/common/folder.h"
#include "tools/common/output.h"
#include "tools/hunch-pacs/pacs.h"

#define MOST_BYTES (64 * HN_MIB)   // What hunch-ui takes.
#define SPARE_BYTES (256 * HN_MIB) // Of the disk, so that cases can still be saved.
#define DRAFT ".receiving-"

hunch_status pacs_claim_folder(const char *folder, int *claim, hunch_error *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" HN_PACS_MARK, folder);
    HN_TRY(hn_results_prepare(folder, error));
    *claim = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (*claim < 0) {
        return hn_fail_errno(error, path);
    }
    for (int tries = 0; flock(*claim, LOCK_EX | LOCK_NB) != 0; tries++) {
        if (tries == 20) { // The processes of one that was killed take a moment to end.
            return hn_fail(error, HUNCH_ERROR_IO,
                           "%s: is in use by another hunch-pacs, or as both --films and --results",
                           folder);
        }
        usleep(100000);
    }
    hn_sync_folder_of(path);
    return HUNCH_OK;
}

void pacs_clear_drafts(const char *films) {
    DIR *folder = opendir(films);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (strncmp(entry->d_name, DRAFT, strlen(DRAFT)) == 0) {
            unlinkat(dirfd(folder), entry->d_name, 0);
        }
    }
    if (folder) {
        closedir(folder);
    }
}

typedef struct call {
    const pacs_settings *settings;
    struct in_addr from;
    _Atomic bool *admitted;
    char draft[PATH_MAX];
} call;

static void warn(void *context, const char *message) {
    const call *c = context;
    cli_warn("%s: %s", inet_ntoa(c->from), message);
}

static bool admits(void *context, const char *title) {
    const call *c = context;
    for (size_t i = 0; i < c->settings->caller_count; i++) {
        const pacs_caller *caller = &c->settings->callers[i];
        if (strcmp(caller->title, title) == 0 && (caller->address.s_addr == htonl(INADDR_ANY) ||
                                                  caller->address.s_addr == c->from.s_addr)) {
            alarm(0);
            *c->admitted = true;
            return true;
        }
    }
    return false;
}

static bool keep_file(const call *c, int draft) {
    struct statvfs disk;
    hn_mapping bytes = {0};
    if (fstatvfs(draft, &disk) != 0 || (uint64_t)disk.f_bavail * disk.f_frsize < SPARE_BYTES ||
        fsync(draft) != 0 ||
        hn_descriptor_map(draft, c->draft, MOST_BYTES, &bytes, NULL) != HUNCH_OK) {
        return false;
    }
    const XXH128_hash_t hash = XXH3_128bits(bytes.data, bytes.size);
    hn_file_unmap(&bytes);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/film-%016" PRIx64 "%016" PRIx64 ".dcm", c->settings->films,
             hash.high64, hash.low64);
    if (access(path, F_OK) != 0 && rename(c->draft, path) != 0) {
        return false;
    }
    hn_sync_folder_of(path);
    return true;
}

static bool keep(void *context) {
    const call *c = context;
    const int draft = open(c->draft, O_RDONLY | O_CLOEXEC);
    const bool kept = draft >= 0 && keep_file(c, draft);
    close(draft);
    return kept;
}

void pacs_take_films(const pacs_settings *settings, int socket, struct in_addr from,
                     _Atomic bool *admitted) {
    call c = {settings, from, .admitted = admitted};
    snprintf(c.draft, sizeof c.draft, "%s/" DRAFT "%d", settings->films, (int)getpid());
    alarm(PACS_PATIENCE);  // For a caller to say who it is, however slowly its bytes come.
    struct stat log = {0}; // The limit holds for that too, if it is a file.
    fstat(STDERR_FILENO, &log);
    const rlim_t most = MOST_BYTES + (rlim_t)log.st_size;
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){most, most});
#ifndef __SANITIZE_ADDRESS__ // Its own tables are far past any such limit.
    setrlimit(RLIMIT_DATA, &(struct rlimit){8 * MOST_BYTES, 8 * MOST_BYTES});
#endif
    pacs_receive(
        socket, &(pacs_reception){settings->title, settings->tls, c.draft, &c, admits, keep, warn});
}
