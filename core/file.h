// Reading whole files, and replacing them whole. Every message here begins with the path.
#ifndef HUNCH_CORE_FILE_H
#define HUNCH_CORE_FILE_H

#include <stdio.h>

#include "core/arena.h"

#define HN_MIB ((size_t)1 << 20)

// A copy in memory, followed by a zero byte. The caller frees `data`.
typedef struct hn_bytes {
    unsigned char *data;
    size_t size;
} hn_bytes;

// These refuse more than `limit` bytes, and also read pipes.
hunch_status hn_file_read(const char *path, size_t limit, hn_bytes *bytes, hunch_error *error);
hunch_status hn_stream_read(FILE *stream, const char *name, size_t limit, hn_bytes *bytes,
                            hunch_error *error);

// A read-only view of a regular file, with HN_SLACK readable bytes after it.
typedef struct hn_mapping {
    const unsigned char *data;
    size_t size;
} hn_mapping;

// The view follows the file. Reading it is fatal where someone has cut the file short.
hunch_status hn_file_map(const char *path, size_t limit, hn_mapping *mapping, hunch_error *error);
hunch_status hn_descriptor_map(int file, const char *path, size_t limit, hn_mapping *mapping,
                               hunch_error *error);

// The view is a copy, which nothing that happens to the file can change.
hunch_status hn_file_load(const char *path, size_t limit, hn_mapping *mapping, hunch_error *error);

// Points a view of any memory at a copy in the arena, which is aligned and ends in a zero byte.
hunch_status hn_mapping_keep(hn_mapping *mapping, hn_arena *arena, hunch_error *error);

// Accepts a zeroed mapping.
void hn_file_unmap(hn_mapping *mapping);

// Writes a file's contents. It need not check its writes: the stream remembers a failure.
typedef hunch_status hn_writer(FILE *stream, const void *context, hunch_error *error);

// Replaces `path` with what `writer` writes. After a failure, a kill or a power cut, the path holds
// the old file or the new one, whole. A device or a pipe is written to directly.
hunch_status hn_file_replace(const char *path, hn_writer *writer, const void *context,
                             hunch_error *error);

// What `writer` writes, as text in the arena.
hunch_status hn_write_to_text(hn_writer *writer, const void *context, hn_arena *arena,
                              const char **text, hunch_error *error);

// Makes a file's name last through a power cut, on file systems that can.
void hn_sync_folder_of(const char *path);

// The path of `name`, which the file at `path` gives relative to itself. NULL if out of memory.
char *hn_path_beside(hn_arena *arena, const char *path, const char *name);

#endif
