// Allocations that are freed together.
#ifndef HUNCH_CORE_ARENA_H
#define HUNCH_CORE_ARENA_H

#include "core/error.h"

// A zeroed arena is empty and ready.
typedef struct hn_arena {
    struct hn_block *blocks;
} hn_arena;

// Zeroed memory for `count` items, with HN_SLACK readable bytes after it. Returns NULL only when
// memory runs out or the size overflows.
void *hn_arena_alloc(hn_arena *arena, size_t count, size_t size);

// XNNPACK's kernels may read this far past the end of any tensor.
#define HN_SLACK 16

// Points `pointer` at `count` zeroed items and gives HUNCH_OK, or reports that memory ran out.
#define HN_ALLOC(arena, pointer, count, error)                                                     \
    (((pointer) = hn_arena_alloc(arena, count, sizeof *(pointer))) ? HUNCH_OK                      \
                                                                   : hn_out_of_memory(error))

// Formats a string into the arena. Returns NULL when memory runs out.
char *hn_arena_printf(hn_arena *arena, const char *format, ...) HN_PRINTF(2, 3);

// Frees everything and leaves the arena empty.
void hn_arena_free(hn_arena *arena);

// For fresh memory that is about to be filled: asks for huge pages, which take far fewer faults.
void hn_expect_to_fill(void *memory, size_t size);

#endif
