#include "core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static hunch_status too_large(const char *path, size_t limit, hunch_error *error) {
    return hn_fail(error, HUNCH_ERROR_LIMIT, "%s: larger than the limit of %zu MiB", path,
                   limit / HN_MIB);
}

hunch_status hn_stream_read(FILE *stream, const char *name, size_t limit, hn_bytes *bytes,
                            hunch_error *error) {
    struct stat info;
    const bool sized = fstat(fileno(stream), &info) == 0 && S_ISREG(info.st_mode);
    if (sized && (uintmax_t)info.st_size > limit) {
        return too_large(name, limit, error);
    }
    hn_bytes read = {0};
    size_t capacity = sized ? (size_t)info.st_size + 1 : HN_MIB / 16;
    for (;; capacity = capacity > limit / 2 ? limit + 1 : capacity * 2) {
        unsigned char *grown = realloc(read.data, capacity);
        if (!grown) {
            free(read.data);
            return hn_within(name, hn_out_of_memory(error), error);
        }
        read.data = grown;
        hn_expect_to_fill(grown, sized ? capacity : 0);
        read.size += fread(read.data + read.size, 1, capacity - read.size, stream);
        if (read.size < capacity || read.size > limit) {
            break;
        }
    }
    if (ferror(stream) || read.size > limit) {
        const hunch_status status =
            ferror(stream) ? hn_fail_errno(error, name) : too_large(name, limit, error);
        free(read.data);
        return status;
    }
    read.data[read.size] = 0;
    *bytes = read;
    return HUNCH_OK;
}

hunch_status hn_file_read(const char *path, size_t limit, hn_bytes *bytes, hunch_error *error) {
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        return hn_fail_errno(error, path);
    }
    const hunch_status status = hn_stream_read(stream, path, limit, bytes, error);
    fclose(stream);
    return status;
}

// Zeroed pages for a regular file and its slack, even where the file ends exactly on a page.
static hunch_status make_room(int file, const char *path, size_t limit, int protection,
                              hn_mapping *mapping, hunch_error *error) {
    struct stat info;
    if (fstat(file, &info) != 0) {
        return hn_fail_errno(error, path);
    }
    if (!S_ISREG(info.st_mode)) {
        return hn_fail(error, HUNCH_ERROR_IO, "%s: %s", path,
                       S_ISDIR(info.st_mode) ? "is a folder, not a file" : "not a regular file");
    }
    if ((uintmax_t)info.st_size > limit) {
        return too_large(path, limit, error);
    }
    const size_t size = (size_t)info.st_size;
    void *base = mmap(NULL, size + HN_SLACK, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED) {
        return hn_fail_errno(error, path);
    }
    *mapping = (hn_mapping){.data = base, .size = size};
    return HUNCH_OK;
}

static hunch_status give_up(hunch_status status, hn_mapping *mapping) {
    hn_file_unmap(mapping);
    return status;
}

hunch_status hn_descriptor_map(int file, const char *path, size_t limit, hn_mapping *mapping,
                               hunch_error *error) {
    HN_TRY(make_room(file, path, limit, PROT_READ, mapping, error));
    return mapping->size == 0 || mmap((void *)mapping->data, mapping->size, PROT_READ,
                                      MAP_PRIVATE | MAP_FIXED, file, 0) != MAP_FAILED
               ? HUNCH_OK
               : give_up(hn_fail_errno(error, path), mapping);
}

static hunch_status copy(int file, const char *path, size_t limit, hn_mapping *mapping,
                         hunch_error *error) {
    HN_TRY(make_room(file, path, limit, PROT_READ | PROT_WRITE, mapping, error));
    unsigned char *to = (unsigned char *)mapping->data;
    hn_expect_to_fill(to, mapping->size);
    for (size_t done = 0; done < mapping->size;) {
        const ssize_t count = TEMP_FAILURE_RETRY(read(file, to + done, mapping->size - done));
        if (count <= 0) {
            return give_up(count < 0 ? hn_fail_errno(error, path)
                                     : hn_invalid(error, "%s: changed while it was read", path),
                           mapping);
        }
        done += (size_t)count;
    }
    mprotect(to, mapping->size + HN_SLACK, PROT_READ);
    return HUNCH_OK;
}

static hunch_status view(const char *path, bool copied, size_t limit, hn_mapping *mapping,
                         hunch_error *error) {
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        return hn_fail_errno(error, path);
    }
    const hunch_status status =
        (copied ? copy : hn_descriptor_map)(file, path, limit, mapping, error);
    close(file);
    return status;
}

hunch_status hn_file_map(const char *path, size_t limit, hn_mapping *mapping, hunch_error *error) {
    return view(path, false, limit, mapping, error);
}

hunch_status hn_file_load(const char *path, size_t limit, hn_mapping *mapping, hunch_error *error) {
    return view(path, true, limit, mapping, error);
}

hunch_status hn_mapping_keep(hn_mapping *mapping, hn_arena *arena, hunch_error *error) {
    unsigned char *kept = NULL;
    HN_TRY(HN_ALLOC(arena, kept, mapping->size + 1, error));
    mapping->data = mapping->size ? memcpy(kept, mapping->data, mapping->size) : kept;
    return HUNCH_OK;
}

void hn_file_unmap(hn_mapping *mapping) {
    if (mapping->data) {
        munmap((void *)mapping->data, mapping->size + HN_SLACK);
    }
    *mapping = (hn_mapping){0};
}

// Runs the writer, gets its bytes to the disk, and closes the stream.
static hunch_status write_and_close(FILE *stream, const char *path, hn_writer *writer,
                                    const void *context, hunch_error *error) {
    hunch_status status = writer(stream, context, error);
    if (status == HUNCH_OK && (fflush(stream) != 0 || ferror(stream) ||
                               (fsync(fileno(stream)) != 0 && errno != EINVAL))) {
        status = hn_fail_errno(error, path);
    }
    if (fclose(stream) != 0 && status == HUNCH_OK) {
        status = hn_fail_errno(error, path);
    }
    return status;
}

// Creates a file beside `target` and puts its name in `name`. Unlike mkstemp, it obeys the umask.
static FILE *create_beside(const char *target, char *name, size_t capacity) {
    FILE *stream = NULL;
    int attempt = 0;
    do {
        snprintf(name, capacity, "%s.%d-%d.tmp", target, (int)getpid(), attempt++);
        stream = fopen(name, "wbxe");
    } while (!stream && errno == EEXIST);
    return stream;
}

void hn_sync_folder_of(const char *path) {
    char resolved[PATH_MAX];
    const int folder =
        realpath(path, resolved) ? open(dirname(resolved), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

hunch_status hn_file_replace(const char *path, hn_writer *writer, const void *context,
                             hunch_error *error) {
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        FILE *stream = fopen(path, "wbe");
        return stream ? write_and_close(stream, path, writer, context, error)
                      : hn_fail_errno(error, path);
    }
    char resolved[PATH_MAX];
    const char *target = realpath(path, resolved) ? resolved : path;
    char temporary[PATH_MAX + 32];
    FILE *stream = create_beside(target, temporary, sizeof temporary);
    if (!stream) {
        return hn_fail_errno(error, path);
    }
    if (exists) {
        fchmod(fileno(stream), old.st_mode & ACCESSPERMS);
    }
    hunch_status status = write_and_close(stream, path, writer, context, error);
    if (status == HUNCH_OK && rename(temporary, target) != 0) {
        status = hn_fail_errno(error, path);
    }
    if (status == HUNCH_OK) {
        hn_sync_folder_of(target);
    } else {
        unlink(temporary);
    }
    return status;
}

hunch_status hn_write_to_text(hn_writer *writer, const void *context, hn_arena *arena,
                              const char **text, hunch_error *error) {
    char *buffer = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&buffer, &size);
    if (!stream) {
        return hn_out_of_memory(error);
    }
    const hunch_status status = writer(stream, context, error);
    const bool whole = !ferror(stream);
    const char *kept =
        fclose(stream) == 0 && whole && buffer ? hn_arena_printf(arena, "%s", buffer) : NULL;
    free(buffer);
    HN_TRY(status);
    if (!kept) {
        return hn_out_of_memory(error);
    }
    *text = kept;
    return HUNCH_OK;
}

char *hn_path_beside(hn_arena *arena, const char *path, const char *name) {
    const char *slash = strrchr(path, '/');
    const int folder_length = name[0] == '/' || !slash ? 0 : (int)(slash - path) + 1;
    return hn_arena_printf(arena, "%.*s%s", folder_length, path, name);
}
