// The matrix product that convolutions, dense layers and attention all come down to.
//
// The right-hand matrix is packed into panels, each up to four vectors of 16 columns wide. A step
// of a panel holds four bytes of each column:
//
//     step 0: [column 0: bytes 0-3][column 1: bytes 0-3] ... [column 63: bytes 0-3]
//     step 1: [column 0: bytes 4-7] ...
//
// A tile is a few rows of the left-hand matrix times one panel. Its sums fill the registers.
#ifndef HUNCH_RUNTIME_VNNI_TILE_H
#define HUNCH_RUNTIME_VNNI_TILE_H

#include <string.h>

#include "runtime/vnni/vector.h"

enum {
    HN_STEP_BYTES = 4,
    HN_MOST_ROWS = 8,
};

// The rows of a full tile.
static inline size_t hn_tile_rows(size_t vectors) {
    return vectors == HN_BLOCK ? 6 : HN_MOST_ROWS;
}

// The bytes that make up one row or column: `count` runs, `pitch` apart. A convolution has a run
// for each line of its window. A run takes whole steps, and a column has zeros for what is left
// over.
typedef struct hn_runs {
    size_t count, bytes, pitch;
} hn_runs;

static inline size_t hn_steps_of(hn_runs runs) {
    return runs.count * hn_pieces(runs.bytes, HN_STEP_BYTES);
}

// Packs `count` columns, `stride` bytes apart, into a panel of as many vectors as they need.
void hn_pack_panel(const void *columns, size_t count, size_t stride, hn_runs runs, __m512i *panel);

typedef struct hn_tile {
    const uint8_t *rows[HN_MOST_ROWS];
    hn_runs runs;
    const __m512i *panel;
    const __m512i *ahead; // One vector from here is fetched into the cache at each step.
} hn_tile;

// All of these are constants in each caller.
typedef struct hn_tile_shape {
    size_t rows, vectors;
    bool words; // Signed 16-bit on both sides, rather than unsigned times signed bytes.
} hn_tile_shape;

HN_INLINE void hn_tile_multiply(const hn_tile *tile, hn_tile_shape shape,
                                __m512i sums[][HN_BLOCK]) {
    const __m512i *panel = tile->panel;
    const __m512i *ahead = tile->ahead;
    size_t start = 0;
    do {
        size_t at = start;
        do {
            __m512i columns[HN_BLOCK];
            HN_UNROLL for (size_t v = 0; v < shape.vectors; v++) {
                columns[v] = *panel++;
            }
            _mm_prefetch(ahead++, _MM_HINT_T1);
            HN_UNROLL for (size_t r = 0; r < shape.rows; r++) {
                int32_t step = 0;
                memcpy(&step, tile->rows[r] + at, sizeof step);
                const __m512i x = _mm512_set1_epi32(step);
                HN_UNROLL for (size_t v = 0; v < shape.vectors; v++) {
                    sums[r][v] = shape.words ? hn_dot_words(sums[r][v], x, columns[v])
                                             : hn_dot_bytes(sums[r][v], x, columns[v]);
                }
            }
            at += HN_STEP_BYTES;
        } while (at < start + tile->runs.bytes);
        start += tile->runs.pitch;
    } while (start < tile->runs.count * tile->runs.pitch);
}

// Calls an inline function with the number of vectors, from 1 to 4, as a constant last argument.
#define HN_WITH_VECTORS(vectors, function, ...)                                                    \
    ((vectors) == 4   ? function(__VA_ARGS__, 4)                                                   \
     : (vectors) == 3 ? function(__VA_ARGS__, 3)                                                   \
     : (vectors) == 2 ? function(__VA_ARGS__, 2)                                                   \
                      : function(__VA_ARGS__, 1))

#endif
