// Rows times a panel, through to the results. A set first defines HN_BYTE_ROWS, and hn_add_step,
// which multiplies a step of a row by a step of a panel.
#ifndef HUNCH_RUNTIME_KERNELS_ARM_PRODUCT_H
#define HUNCH_RUNTIME_KERNELS_ARM_PRODUCT_H

#include "runtime/kernels/arm/results.h"
#include "runtime/kernels/loops/tile.h"

enum {
    AHEAD = 32, // How many vectors of the panel are fetched before they are needed.
};

typedef enum ending {
    INT8,
    FP32,
    PLAIN_FP32, // In whole vectors, and with no clamp.
    SUMS,
} ending;

typedef struct job {
    hn_product product;
    hn_runs runs;
    ending ending;
    hn_way way;
    hn_rescaling scaling;               // To fp32, its addends are the biases,
    hn_reals weights[HN_PANEL_VECTORS]; // and these are the sums of the weights.
} job;

typedef hn_vector tile_sums[HN_BYTE_ROWS][HN_PANEL_VECTORS];

HN_INLINE void add_steps(const job *t, size_t first, tile_sums sums, size_t vectors, size_t rows) {
    const uint8_t *starts[HN_BYTE_ROWS];
    HN_UNROLL for (size_t r = 0; r < rows; r++) {
        starts[r] = t->product.rows->starts[first + r];
        HN_UNROLL for (size_t v = 0; v < vectors; v++) {
            sums[r][v] = hn_reload(&t->scaling.starts[v]);
        }
    }
    const hn_vector *panel = t->product.panel;
    const hn_runs runs = t->runs;
    size_t start = 0;
    do {
        size_t at = start;
        do {
            hn_vector columns[HN_PANEL_VECTORS];
            HN_UNROLL for (size_t v = 0; v < vectors; v++) {
                columns[v] = *panel++;
            }
            __builtin_prefetch(panel + AHEAD);
            HN_UNROLL for (size_t r = 0; r < rows; r++) {
                hn_add_step(sums[r], starts[r] + at, columns, vectors);
            }
            at += HN_STEP_BYTES;
        } while (at < start + runs.bytes);
        start += runs.pitch;
    } while (start < runs.count * runs.pitch);
}

HN_INLINE void store_int8(const job *t, char *out, tile_sums sums, size_t vectors, size_t rows,
                          hn_way way) {
    const hn_part channels = hn_first(way == HN_ANY ? t->product.channels : vectors * HN_LANES);
    HN_UNROLL for (size_t r = 0; r < rows; r++, out += t->product.pitch) {
        hn_store_part(out, hn_scaled(&t->scaling, sums[r], vectors, way), channels);
    }
}

HN_INLINE void store_sums(const job *t, char *out, tile_sums sums, size_t vectors, size_t rows) {
    HN_UNROLL for (size_t r = 0; r < rows; r++, out += t->product.pitch) {
        HN_UNROLL for (size_t v = 0; v < vectors; v++) {
            hn_store(out + v * HN_VECTOR_BYTES, sums[r][v]);
        }
    }
}

HN_INLINE void store_fp32(const job *t, size_t first, tile_sums sums, size_t vectors, size_t rows,
                          bool plain) {
    const hn_product *p = &t->product;
    const int32_t *zeros = p->rows->zero_points + first;
    const hn_reals zero_points[] = {hn_to_reals(hn_load(zeros)),
                                    hn_to_reals(hn_load(zeros + HN_LANES))};
    HN_UNROLL for (size_t r = 0; r < rows; r++) {
        const float zero_point = zero_points[r / HN_LANES][r % HN_LANES];
        const float scale = p->rows->scales[first + r];
        char *out = p->out + (first + r) * p->pitch;
        HN_UNROLL for (size_t v = 0; v < vectors; v++, out += HN_VECTOR_BYTES) {
            const hn_reals sum = vfmsq_n_f32(hn_to_reals(sums[r][v]), t->weights[v], zero_point);
            const hn_reals y = vfmaq_n_f32((hn_reals)hn_reload(&t->scaling.addends[v]),
                                           sum * (hn_reals)t->scaling.scales[v], scale);
            if (plain) {
                hn_store(out, (hn_vector)y);
            } else {
                const hn_reals low = hn_all_reals(p->finish.clamp.low);
                const hn_reals clamped = hn_min(hn_all_reals(p->finish.clamp.high), hn_max(low, y));
                hn_store_part(out, (hn_vector)clamped,
                              hn_first((p->channels - v * HN_LANES) * sizeof(float)));
            }
        }
    }
}

HN_INLINE void run_tiles(const job *restrict t, size_t first, size_t end, size_t vectors,
                         size_t rows, ending e, hn_way way) {
    for (; first < end; first += rows) {
        char *out = t->product.out + first * t->product.pitch;
        tile_sums sums;
        add_steps(t, first, sums, vectors, rows);
        if (e == INT8) {
            store_int8(t, out, sums, vectors, rows, way);
        } else if (e == SUMS) {
            store_sums(t, out, sums, vectors, rows);
        } else {
            store_fp32(t, first, sums, vectors, rows, e == PLAIN_FP32);
        }
    }
}

// The tallest tiles do nearly all the work, so only they have the quicker endings.
HN_INLINE bool is_tall(size_t rows) {
    return rows + 1 >= HN_BYTE_ROWS;
}

HN_INLINE void run_shape(const job *t, size_t first, size_t end, size_t vectors, size_t rows) {
    if (t->ending == INT8) {
        HN_WITH_WAY(is_tall(rows) ? t->way : HN_ANY, run_tiles, t, first, end, vectors, rows, INT8);
    } else if (t->ending == SUMS) {
        run_tiles(t, first, end, vectors, rows, SUMS, HN_ANY);
    } else if (t->ending == PLAIN_FP32 && is_tall(rows)) {
        run_tiles(t, first, end, vectors, rows, PLAIN_FP32, HN_ANY);
    } else {
        run_tiles(t, first, end, vectors, rows, FP32, HN_ANY);
    }
}

#define TILES(vectors, rows)                                                                       \
    static void tiles_##vectors##_##rows(const job *t, size_t first, size_t end) {                 \
        if ((rows) <= HN_BYTE_ROWS) {                                                              \
            run_shape(t, first, end, vectors, rows);                                               \
        }                                                                                          \
    }
#define TILES_NAME(vectors, rows) tiles_##vectors##_##rows,

HN_EACH_SHAPE(TILES)

HN_INLINE void set_up(job *t, bool quick, size_t vectors) {
    const hn_finish *f = &t->product.finish;
    if (!f->scales) {
        t->ending = SUMS;
        HN_UNROLL for (size_t v = 0; v < vectors; v++) {
            t->scaling.starts[v] = (hn_vector)hn_all_reals(HN_ROUNDER);
        }
    } else if (t->product.type == HN_INT8) {
        t->ending = INT8;
        t->way = quick ? hn_way_of(f) : HN_ANY;
        hn_rescaling_set(&t->scaling, f, t->way, vectors, f->offsets, f->scales);
    } else {
        t->ending = quick && isinf(f->clamp.low) && isinf(f->clamp.high) ? PLAIN_FP32 : FP32;
        HN_UNROLL for (size_t v = 0; v < vectors; v++) {
            t->scaling.starts[v] = hn_all(0);
            t->scaling.scales[v] = hn_load(f->scales + v * HN_LANES);
            t->scaling.addends[v] = hn_load(f->bias + v * HN_LANES);
            t->weights[v] = hn_to_reals(hn_load(f->weights + v * HN_LANES));
        }
    }
}

static void multiply(const hn_product *p) {
    static void (*const shapes[])(const job *, size_t, size_t) = {HN_EACH_SHAPE(TILES_NAME)};
    const size_t vectors = hn_pieces(p->channels, HN_LANES);
    const size_t count = p->rows->count;
    const hn_tiling tiling = hn_tiling_of(count, HN_BYTE_ROWS);
    const bool quick = p->channels % HN_LANES == 0 && is_tall(tiling.rows - (tiling.tall < count));
    job t;
    t.product = *p;
    t.runs = p->rows->runs;
    HN_WITH_CONSTANT(vectors, HN_PANEL_VECTORS, set_up, &t, quick);
    shapes[hn_shape_index(vectors, tiling.rows)](&t, 0, tiling.tall);
    if (tiling.tall < count) {
        shapes[hn_shape_index(vectors, tiling.rows - 1)](&t, tiling.tall, count);
    }
}

#endif
