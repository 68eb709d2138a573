// Convolutions with one group in static int8, by Winograd's method.
//
// Transformed weights would take eight times the memory, and more time to fetch than to make. So
// they are kept in bytes, and a little of them at a time is transformed into the first cache.
#include <string.h>

#include "runtime/kernels/drivers.h"
#include "runtime/kernels/layer.h"
#include "runtime/kernels/tiling.h"
#include "runtime/memory.h"

enum {
    PANELS_BYTES = 12 << 10, // Of transformed weights at a time.
};

typedef struct winograd {
    hn_layer_plan layer;
    hn_tile_plan tiling;
    int8_t *weights;
    size_t pitch;                        // Words from row to row,
    size_t plane;                        // and from point to point.
    size_t steps[HN_POINTS * HN_POINTS]; // For each point, as far as its weights are not 0.
    struct {
        size_t places, spare, band, rows, sums, panels;
    } at; // In a thread's scratch, which begins with its `stage`.
} winograd;

typedef struct stage {
    const uint8_t *corners[HN_BAND_PIXELS];
    size_t tiles;
} stage;

// Planes of sums have an odd number of rows, or they could all fall in the same set of the cache.
static size_t plane_rows(size_t tiles) {
    return tiles | 1;
}

// A tile's outputs that are past the edge of the image go to a spare pixel.
static void list_places(const winograd *c, stage *s, hn_span tiles) {
    const hn_tile_plan *t = &c->tiling;
    const hn_grid image = hn_grid_of(c->layer.band.node);
    const size_t stride = c->layer.out.stride;
    const size_t across = t->grid.count[1];
    int8_t *const out = c->layer.out.data;
    int8_t **places = hn_part_of(s, c->at.places);
    for (size_t output = 0; output < t->outputs[0] * t->outputs[1]; output++) {
        const size_t left = output % t->outputs[1];
        size_t y = tiles.first / across * t->outputs[0] + output / t->outputs[1];
        size_t x = tiles.first % across * t->outputs[1] + left;
        for (size_t i = 0; i < plane_rows(tiles.count); i++) {
            const bool inside = i < tiles.count && y < image.count[0] && x < image.count[1];
            *places++ =
                inside ? out + (y * image.count[1] + x) * stride : hn_part_of(s, c->at.spare);
            x += t->outputs[1];
            if (x >= across * t->outputs[1]) {
                x = left;
                y += t->outputs[0];
            }
        }
    }
}

static void fill(const winograd *c, stage *s, hn_span tiles) {
    const hn_tile_plan *t = &c->tiling;
    const hn_band_plan *band = &c->layer.band;
    const size_t down = t->stride[0] * band->pitch;
    s->tiles = tiles.count;
    hn_band_fill(band, tiles, hn_part_of(s, c->at.band), s->corners);
    for (size_t piece = 0; piece < t->pieces[0] * t->pieces[1]; piece++) {
        c->layer.kernels->transform_input(&(hn_input_transform){
            .axes = t->form.axes,
            .corners = s->corners,
            .count = tiles.count,
            .offset =
                hn_piece_line(t, piece) * band->pitch + hn_piece_column(t, piece) * band->channels,
            .length = t->piece_bytes,
            .outer = down,
            .inner = t->taps[1] > 1 ? t->stride[1] * band->channels : down,
            .words = (int16_t *)hn_part_of(s, c->at.rows) + piece * t->piece_words,
            .pitch = c->pitch,
            .plane = c->plane,
        });
    }
    list_places(c, s, tiles);
}

static size_t column_bytes(const hn_tile_plan *t) {
    return t->taps[0] * t->taps[1] * t->words;
}

static int8_t *weights_of(const winograd *c, const hn_panel *panel) {
    return c->weights + panel->channels.first * column_bytes(&c->tiling);
}

// The sums for every point. Meanwhile it fetches the next panel's weights into the cache.
static void multiply(const winograd *c, stage *s, const hn_panel *panel) {
    const hn_kernels *kernels = c->layer.kernels;
    const hn_tile_plan *t = &c->tiling;
    const size_t columns = panel->vectors.count * kernels->lanes;
    const size_t steps = t->words / 2;
    const size_t chunks = hn_pieces(steps * HN_POINTS * columns * HN_STEP_BYTES, PANELS_BYTES);
    const size_t chunk = hn_pieces(steps, chunks);
    const int8_t *weights = weights_of(c, panel);
    const int8_t *ahead = weights + columns * column_bytes(t);
    const size_t lines_ahead =
        hn_pieces(columns * column_bytes(t), HN_CACHE_LINE * chunks * t->points);
    char *panels = hn_part_of(s, c->at.panels);
    hn_word_product product = {.count = s->tiles,
                               .pitch = c->pitch,
                               .vectors = panel->vectors.count,
                               .sums_pitch = columns};
    for (size_t step = 0; step < steps; step += chunk) {
        const size_t panel_steps = hn_least(chunk, steps - step);
        product.add = step > 0;
        for (size_t outer = 0; outer < t->points / HN_POINTS; outer++) {
            kernels->transform_weights(&(hn_weight_transform){
                .form = t->form,
                .outer_point = outer,
                .taps = weights + step * 2 * columns * t->taps[0] * t->taps[1],
                .vectors = panel_steps * product.vectors,
                .panels = panels,
            });
            for (size_t i = 0; i < HN_POINTS; i++) {
                const size_t point = outer * HN_POINTS + i;
                for (size_t line = 0; line < lines_ahead; line++, ahead += HN_CACHE_LINE) {
                    __builtin_prefetch(ahead, 0, 2);
                }
                if (step >= c->steps[point]) {
                    continue;
                }
                product.steps = hn_least(chunk, c->steps[point] - step);
                product.rows = (int16_t *)hn_part_of(s, c->at.rows) + point * c->plane + 2 * step;
                product.panel = panels + i * panel_steps * columns * HN_STEP_BYTES;
                product.sums =
                    (int32_t *)hn_part_of(s, c->at.sums) + point * plane_rows(s->tiles) * columns;
                kernels->multiply_words(&product);
            }
        }
    }
}

static void run(void *context, hn_span items, hn_worker *worker) {
    const winograd *c = context;
    const hn_layer_plan *layer = &c->layer;
    stage *s = hn_scratch_of(layer, worker);
    for (size_t item = items.first; item < items.first + items.count; item++) {
        const hn_span tiles = hn_band_to_fill(layer, item, worker);
        if (tiles.count) {
            fill(c, s, tiles);
        }
        const hn_panel panel = hn_panel_at(layer, item % layer->panels);
        const size_t rows = plane_rows(s->tiles);
        multiply(c, s, &panel);
        layer->kernels->transform_sums(c->tiling.form, hn_part_of(s, c->at.sums),
                                       rows * panel.vectors.count);
        layer->kernels->finish(&(hn_results){
            .sums = hn_part_of(s, c->at.sums),
            .places = hn_part_of(s, c->at.places),
            .count = rows * c->tiling.outputs[0] * c->tiling.outputs[1],
            .channel = panel.channels.first,
            .channels = panel.channels.count,
            .finish = panel.finish,
        });
    }
}

// Puts one output channel's weights in the order of the tiling: [tap][piece][byte].
static void gather(const hn_tile_plan *t, hn_conv sizes, const int8_t *weights, int8_t *to) {
    const size_t line_bytes = sizes.kernel_width * sizes.inputs;
    for (size_t down = 0; down < t->taps[0] * t->stride[0]; down += t->stride[0]) {
        for (size_t across = 0; across < t->taps[1] * t->stride[1]; across += t->stride[1]) {
            for (size_t piece = 0; piece < t->pieces[0] * t->pieces[1];
                 piece++, to += t->piece_words) {
                const size_t line = hn_piece_line(t, piece) + down;
                const size_t at = (hn_piece_column(t, piece) + across) * sizes.inputs;
                size_t count = 0;
                if (line < sizes.kernel_height && at < line_bytes) {
                    count = hn_least(t->piece_bytes, line_bytes - at);
                    memcpy(to, weights + line * line_bytes + at, count);
                }
                memset(to + count, 0, t->piece_words - count);
            }
        }
    }
}

static void pack(void *context, hn_span panels, hn_worker *worker) {
    const winograd *c = context;
    const hn_node *node = c->layer.band.node;
    const hn_conv sizes = hn_conv_of(node);
    const size_t bytes = column_bytes(&c->tiling);
    int8_t *gathered = hn_scratch_of(&c->layer, worker);
    for (size_t i = panels.first; i < panels.first + panels.count; i++) {
        const hn_panel panel = hn_panel_at(&c->layer, i);
        const int8_t *weights =
            (const int8_t *)node->inputs[1]->data + panel.channels.first * sizes.taps;
        for (size_t j = 0; j < panel.channels.count; j++) {
            gather(&c->tiling, sizes, weights + j * sizes.taps, gathered + j * bytes);
        }
        const hn_columns columns = {
            gathered, panel.channels.count, bytes,
            .runs = {bytes / c->tiling.words, c->tiling.words, c->tiling.words}};
        c->layer.kernels->pack_words(&columns, weights_of(c, &panel));
        hn_panel_set_finish(&c->layer, &panel, node->inputs[0]->format.zero_point);
    }
}

hunch_status hn_drive_winograd(const hn_site *site) {
    const hn_kernels *kernels = site->method.kernels;
    winograd c = {.tiling = hn_tile_plan_of(site->node, site->method.taps)};
    const hn_tile_plan *t = &c.tiling;
    HN_TRY(hn_layer_begin(site, hn_band_plan_for(site, t->grid, HN_SIGNED_BYTES), t->band_tiles,
                          &c.layer));
    c.weights = hn_aligned_alloc(site->arena, c.layer.vectors * kernels->lanes * column_bytes(t));
    if (!c.weights) {
        return hn_out_of_memory(site->error);
    }
    for (size_t point = 0; point < t->points; point++) {
        c.steps[point] = hn_pieces_at(t, hn_conv_of(site->node), point) * t->piece_words / 2;
    }
    const size_t tiles = c.layer.band_windows;
    const size_t columns = kernels->panel_vectors * kernels->lanes;
    const size_t line_words = HN_CACHE_LINE / sizeof(int16_t);
    c.pitch = t->words - t->piece_words + hn_round_up(t->piece_words, 2 * kernels->lanes);
    c.plane = (hn_pieces(tiles * c.pitch, line_words) | 1) * line_words;
    hn_layer_reserve(&c.layer, sizeof(stage));
    c.at.places = hn_layer_reserve(&c.layer, t->outputs[0] * t->outputs[1] * plane_rows(tiles) *
                                                 sizeof(int8_t *));
    c.at.spare = hn_layer_reserve(&c.layer, c.layer.outputs);
    c.at.band = hn_layer_reserve(&c.layer, hn_band_size(&c.layer.band, tiles));
    c.at.rows = hn_layer_reserve(&c.layer, t->points * c.plane * sizeof(int16_t));
    c.at.sums =
        hn_layer_reserve(&c.layer, (t->points * plane_rows(tiles) + 1) * columns * sizeof(int32_t));
    c.at.panels = hn_layer_reserve(&c.layer, PANELS_BYTES + HN_POINTS * columns * HN_STEP_BYTES);
    hn_layer_reserve(&c.layer, columns * column_bytes(t)); // For packing.
    return hn_layer_add(site, &c.layer, sizeof c, pack, run);
}
