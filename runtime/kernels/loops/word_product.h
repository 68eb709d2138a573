// Rows of words times a panel, as far as the sums.
#ifndef HUNCH_RUNTIME_KERNELS_LOOPS_WORD_PRODUCT_H
#define HUNCH_RUNTIME_KERNELS_LOOPS_WORD_PRODUCT_H

#include "runtime/kernels/loops/tile.h"

HN_INLINE void run_word_tiles(hn_word_product p, size_t first, size_t end, size_t vectors,
                              size_t rows) {
    for (; first < end; first += rows) {
        int32_t *out = p.sums + first * p.sums_pitch;
        hn_vector sums[HN_WORD_ROWS][HN_PANEL_VECTORS];
        HN_UNROLL for (size_t i = 0; i < rows * vectors; i++) {
            const int32_t *old = out + i / vectors * p.sums_pitch + i % vectors * HN_LANES;
            sums[i / vectors][i % vectors] = p.add ? hn_load(old) : hn_all(0);
        }
        const int16_t *words = p.rows + first * p.pitch;
        const hn_vector *panel = p.panel;
        const hn_vector *last = panel + p.steps * vectors;
        do {
            HN_UNROLL for (size_t r = 0; r < rows; r++) {
                const hn_vector step = hn_all_steps(words + r * p.pitch);
                HN_UNROLL for (size_t v = 0; v < vectors; v++) {
                    sums[r][v] = hn_dot_words(sums[r][v], step, panel[v]);
                }
            }
            words += 2;
            panel += vectors;
        } while (panel < last);
        HN_UNROLL for (size_t i = 0; i < rows * vectors; i++) {
            hn_store(out + i / vectors * p.sums_pitch + i % vectors * HN_LANES,
                     sums[i / vectors][i % vectors]);
        }
    }
}

#define WORD_TILES(vectors, rows)                                                                  \
    static void word_tiles_##vectors##_##rows(const hn_word_product *p, size_t first,              \
                                              size_t end) {                                        \
        if ((vectors) <= HN_PANEL_VECTORS && (rows) <= HN_WORD_ROWS) {                             \
            run_word_tiles(*p, first, end, vectors, rows);                                         \
        }                                                                                          \
    }
#define WORD_TILES_NAME(vectors, rows) word_tiles_##vectors##_##rows,

HN_EACH_SHAPE(WORD_TILES)

static void multiply_words(const hn_word_product *p) {
    static void (*const tiles[])(const hn_word_product *, size_t,
                                 size_t) = {HN_EACH_SHAPE(WORD_TILES_NAME)};
    const hn_tiling tiling = hn_tiling_of(p->count, HN_WORD_ROWS);
    tiles[hn_shape_index(p->vectors, tiling.rows)](p, 0, tiling.tall);
    if (tiling.tall < p->count) {
        tiles[hn_shape_index(p->vectors, tiling.rows - 1)](p, tiling.tall, p->count);
    }
}

#endif
