// Arithmetic on counts.
#ifndef HUNCH_CORE_SIZES_H
#define HUNCH_CORE_SIZES_H

#include <stddef.h>

enum {
    HN_CACHE_LINE = 64, // Bytes.
};

static inline size_t hn_least(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t hn_most(size_t a, size_t b) {
    return a > b ? a : b;
}

// How many pieces of `size` it takes to cover `count`.
static inline size_t hn_pieces(size_t count, size_t size) {
    return (count + size - 1) / size;
}

static inline size_t hn_round_up(size_t count, size_t multiple) {
    return hn_pieces(count, multiple) * multiple;
}

typedef struct hn_span {
    size_t first, count;
} hn_span;

// One share of `count` things that are dealt evenly into `shares`.
static inline hn_span hn_deal(size_t count, size_t share, size_t shares) {
    const size_t first = count * share / shares;
    return (hn_span){first, count * (share + 1) / shares - first};
}

#endif
