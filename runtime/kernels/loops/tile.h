// What the products share about tiles.
#ifndef HUNCH_RUNTIME_KERNELS_LOOPS_TILE_H
#define HUNCH_RUNTIME_KERNELS_LOOPS_TILE_H

#include "runtime/kernels/loops/types.h"

enum {
    HN_MOST_ROWS = 8,
    HN_WORD_ROWS = 6,
    HN_ROWS_A_BLOCK = HN_BLOCK / HN_PANEL_VECTORS,
};

// Calls an inline function with `count` as a constant last argument. It is from 1 to `most`, which
// is a constant of up to 6.
#define HN_WITH_CONSTANT(count, most, function, ...)                                               \
    ((most) >= 6 && (count) == 6   ? function(__VA_ARGS__, 6)                                      \
     : (most) >= 5 && (count) == 5 ? function(__VA_ARGS__, 5)                                      \
     : (most) >= 4 && (count) == 4 ? function(__VA_ARGS__, 4)                                      \
     : (most) >= 3 && (count) == 3 ? function(__VA_ARGS__, 3)                                      \
     : (most) >= 2 && (count) == 2 ? function(__VA_ARGS__, 2)                                      \
                                   : function(__VA_ARGS__, 1))

// Applies a macro to each shape of tile, as vectors and rows. Each shape gets a function of its
// own, since in one large function the compiler keeps sums in memory.
#define HN_EACH_HEIGHT(macro, vectors)                                                             \
    macro(vectors, 1) macro(vectors, 2) macro(vectors, 3) macro(vectors, 4) macro(vectors, 5)      \
        macro(vectors, 6) macro(vectors, 7) macro(vectors, 8)
#define HN_EACH_SHAPE(macro)                                                                       \
    HN_EACH_HEIGHT(macro, 1)                                                                       \
    HN_EACH_HEIGHT(macro, 2) HN_EACH_HEIGHT(macro, 3) HN_EACH_HEIGHT(macro, 4)

HN_INLINE size_t hn_shape_index(size_t vectors, size_t rows) {
    return (vectors - 1) * HN_MOST_ROWS + rows - 1;
}

// Rows are dealt evenly into tiles, so that none is left nearly empty. The last rows, from `tall`
// on, are in tiles of one fewer.
typedef struct hn_tiling {
    size_t rows, tall;
} hn_tiling;

HN_INLINE hn_tiling hn_tiling_of(size_t count, size_t most) {
    const size_t tiles = hn_pieces(count, most);
    size_t rows = most;
    while (tiles * (rows - 1) >= count) {
        rows--;
    }
    return (hn_tiling){rows, (count - tiles * (rows - 1)) * rows};
}

// The int8 results for HN_ROWS_A_BLOCK rows, of which there may be fewer. hn_store_row stores them.
HN_INLINE hn_vector hn_results_of(hn_vector sums[][HN_PANEL_VECTORS], size_t rows, size_t vectors,
                                  const float *scales, hn_int8_range range) {
    hn_vector steps[HN_BLOCK];
    HN_UNROLL for (size_t i = 0; i < HN_BLOCK; i++) {
        const size_t r = i / HN_PANEL_VECTORS;
        const size_t v = i % HN_PANEL_VECTORS;
        steps[i] =
            r < rows && v < vectors
                ? hn_round(hn_to_reals(sums[r][v]) * (hn_reals)hn_load(scales + v * HN_LANES))
                : hn_all(0);
    }
    return hn_in_lane_order(hn_narrow(steps, range));
}

#endif
