#include "core/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

// Each allocation is a block of its own, so that sanitizers see its bounds.
struct hn_block {
    struct hn_block *next;
    max_align_t data[];
};

void *hn_arena_alloc(hn_arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2) {
        return NULL;
    }
    struct hn_block *block = calloc(1, sizeof *block + bytes + HN_SLACK);
    if (!block) {
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    return block->data;
}

char *hn_arena_printf(hn_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : hn_arena_alloc(arena, (size_t)length + 1, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    return text;
}

void hn_arena_free(hn_arena *arena) {
    while (arena->blocks) {
        struct hn_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
}

void hn_expect_to_fill(void *memory, size_t size) {
    const size_t page = 2 << 20;
    const size_t before = -(uintptr_t)memory % page;
    if (size >= before + page) {
        madvise((char *)memory + before, (size - before) / page * page, MADV_HUGEPAGE);
    }
}
