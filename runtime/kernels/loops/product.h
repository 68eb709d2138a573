// Rows times a panel, through to the results.
#ifndef HUNCH_RUNTIME_KERNELS_LOOPS_PRODUCT_H
#define HUNCH_RUNTIME_KERNELS_LOOPS_PRODUCT_H

#include "runtime/kernels/loops/tile.h"

typedef struct tile {
    hn_int8_range range;
    hn_vector offsets[HN_PANEL_VECTORS]; // Where the sums start.
    const hn_vector *ahead; // One vector from here is fetched into the cache at each step.
    hn_runs runs;
    hn_product product;
} tile;

HN_INLINE hn_vector dot_step(hn_vector sum, hn_vector step, hn_vector columns, bool words) {
    return words            ? hn_dot_words(sum, step, columns)
           : HN_SPLITS_ROWS ? hn_dot_bytes(sum, columns, step)
                            : hn_dot_bytes(sum, step, columns);
}

HN_INLINE void add_steps(const tile *t, size_t first, hn_vector sums[][HN_PANEL_VECTORS],
                         bool words, size_t vectors, size_t rows) {
    const uint8_t *starts[HN_MOST_ROWS];
    HN_UNROLL for (size_t r = 0; r < rows; r++) {
        starts[r] = t->product.rows->starts[first + r];
    }
    const hn_vector *panel = t->product.panel;
    const hn_vector *ahead = t->ahead;
    size_t start = 0;
    do {
        size_t at = start;
        do {
            hn_vector columns[HN_PANEL_VECTORS];
            HN_UNROLL for (size_t v = 0; v < vectors; v++) {
                columns[v] = *panel++;
            }
            if (!words) {
                __builtin_prefetch(ahead++, 0, 2);
            }
            HN_UNROLL for (size_t r = 0; r < rows; r++) {
                const hn_vector step = hn_all_steps(starts[r] + at);
                HN_UNROLL for (size_t v = 0; v < vectors; v++) {
                    sums[r][v] = dot_step(sums[r][v], step, columns[v], words);
                }
            }
            at += HN_STEP_BYTES;
        } while (at < start + t->runs.bytes);
        start += t->runs.pitch;
        HN_UNROLL for (size_t i = 0; i < rows * vectors; i++) {
            HN_SETTLE(sums[i / vectors][i % vectors]);
        }
    } while ((words || !HN_SPLITS_ROWS) && start < t->runs.count * t->runs.pitch);
}

// One loop takes the extra steps of all the rows, since a loop for each would end unpredictably.
HN_INLINE void total_extra_steps(const hn_product *p, size_t vectors) {
    const hn_extra_steps extras = p->rows->extras;
    const hn_vector *panel = p->panel;
    hn_vector(*totals)[HN_PANEL_VECTORS] = p->rows->totals;
    hn_vector total[HN_PANEL_VECTORS] = {0};
    memset(totals, 0, sizeof *totals);
    for (const hn_extra_step *extra = extras.first; extra < extras.end; extra++) {
        const hn_vector *columns = panel + extra->step * vectors;
        const hn_vector step = hn_all_steps(extra->bytes);
        hn_vector *slot = totals[extra->slot];
        HN_UNROLL for (size_t v = 0; v < vectors; v++) {
            slot[v] = total[v] = dot_step(total[v], step, columns[v], false);
        }
    }
}

HN_INLINE hn_vector start_of(const tile *t, size_t row, size_t v, bool words) {
    hn_vector sum = t->offsets[v];
    if (HN_SPLITS_ROWS && !words) {
        const hn_rows *rows = t->product.rows;
        hn_vector(*totals)[HN_PANEL_VECTORS] = rows->totals;
        sum += hn_all(rows->offsets[row]) + totals[rows->slots[row + 1]][v] -
               totals[rows->slots[row]][v];
    }
    return sum;
}

HN_INLINE void store_int8(const tile *t, size_t first, hn_vector sums[][HN_PANEL_VECTORS],
                          size_t vectors, size_t rows) {
    const hn_product *p = &t->product;
    HN_UNROLL for (size_t r = 0; r < rows; r += HN_ROWS_A_BLOCK) {
        const hn_vector bytes =
            hn_results_of(sums + r, rows - r, vectors, p->finish.scales, t->range);
        HN_UNROLL for (size_t i = 0; i < HN_ROWS_A_BLOCK; i++) {
            if (r + i < rows) {
                hn_store_row(p->out + (first + r + i) * p->pitch, bytes, i, hn_first(p->channels));
            }
        }
    }
}

HN_INLINE void store_fp32(const tile *t, size_t first, hn_vector sums[][HN_PANEL_VECTORS],
                          size_t vectors, size_t rows) {
    const hn_product *p = &t->product;
    const hn_finish *f = &p->finish;
    const hn_part last = hn_first((p->channels - (vectors - 1) * HN_LANES) * sizeof(float));
    HN_UNROLL for (size_t r = 0; r < rows; r++) {
        const hn_vector zero_point = hn_all_steps(&p->rows->zero_points[first + r]);
        const hn_reals scale = hn_all_reals(p->rows->scales[first + r]);
        char *out = p->out + (first + r) * p->pitch;
        HN_UNROLL for (size_t v = 0; v < vectors; v++) {
            const size_t c = v * HN_LANES;
            const hn_vector sum = sums[r][v] - zero_point * hn_load(f->weights + c);
            hn_reals y = hn_multiply_add(hn_to_reals(sum) * scale, (hn_reals)hn_load(f->scales + c),
                                         (hn_reals)hn_load(f->bias + c));
            y = hn_min(hn_all_reals(f->clamp.high), hn_max(hn_all_reals(f->clamp.low), y));
            if (v + 1 < vectors) {
                hn_store(out + v * HN_VECTOR_BYTES, (hn_vector)y);
            } else {
                hn_store_part(out + v * HN_VECTOR_BYTES, (hn_vector)y, last);
            }
        }
    }
}

HN_INLINE void run_tile(const tile *restrict t, size_t first, bool words, size_t vectors,
                        size_t rows) {
    hn_vector sums[HN_MOST_ROWS][HN_PANEL_VECTORS];
    HN_UNROLL for (size_t i = 0; i < rows * vectors; i++) {
        sums[i / vectors][i % vectors] = start_of(t, first + i / vectors, i % vectors, words);
    }
    add_steps(t, first, sums, words, vectors, rows);
    if (t->product.type == HN_INT8) {
        store_int8(t, first, sums, vectors, rows);
    } else {
        store_fp32(t, first, sums, vectors, rows);
    }
}

#define TILE(vectors, rows)                                                                        \
    static void in_bytes_##vectors##_##rows(const tile *t, size_t first) {                         \
        if ((vectors) <= HN_PANEL_VECTORS && (rows) <= HN_BYTE_ROWS(vectors)) {                    \
            run_tile(t, first, false, vectors, rows);                                              \
        }                                                                                          \
    }                                                                                              \
    static void in_words_##vectors##_##rows(const tile *t, size_t first) {                         \
        if ((vectors) <= HN_PANEL_VECTORS && (rows) <= HN_WORD_ROWS && HN_SPLITS_ROWS) {           \
            run_tile(t, first, true, vectors, rows);                                               \
        }                                                                                          \
    }
#define TILE_NAMES(vectors, rows) {in_bytes_##vectors##_##rows, in_words_##vectors##_##rows},

HN_EACH_SHAPE(TILE)

static void multiply(const hn_product *p) {
    static void (*const tiles[][2])(const tile *, size_t) = {HN_EACH_SHAPE(TILE_NAMES)};
    const size_t vectors = hn_pieces(p->channels, HN_LANES);
    const size_t steps = hn_steps_of(p->rows->runs);
    const size_t count = p->rows->count;
    const bool words = p->rows->words;
    tile t;
    t.product = *p;
    t.range = hn_int8_range_of(p->finish.zero_point, p->finish.low, p->finish.high);
    t.runs = p->rows->runs;
    HN_UNROLL for (size_t v = 0; v < HN_PANEL_VECTORS; v++) {
        t.offsets[v] = v < vectors ? hn_load(p->finish.offsets + v * HN_LANES) : hn_all(0);
        if (HN_SPLITS_ROWS && v < vectors) {
            t.offsets[v] += hn_load(p->finish.weights + v * HN_LANES) * (uint32_t)p->rows->centre;
        }
    }
    if (HN_SPLITS_ROWS && !words) {
        HN_WITH_CONSTANT(vectors, HN_PANEL_VECTORS, total_extra_steps, p);
    }
    const hn_tiling tiling = hn_tiling_of(count, words ? HN_WORD_ROWS : HN_BYTE_ROWS(vectors));
    for (size_t i = 0, first = 0; first < count; i++) { // The first few tiles fetch the next panel.
        const size_t rows = tiling.rows - (first >= tiling.tall);
        t.ahead = (const hn_vector *)p->panel + (i < HN_PANEL_VECTORS ? (vectors + i) * steps : 0);
        tiles[hn_shape_index(vectors, rows)][words](&t, first);
        first += rows;
    }
}

#endif
