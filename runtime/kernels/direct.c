// Convolutions with one group in static int8, and dense layers in dynamic int8, as one product.
#include "runtime/kernels/drivers.h"
#include "runtime/kernels/layer.h"
#include "runtime/memory.h"

enum {
    SPLIT_BYTES = 192 << 10, // Of a band's split rows, which should stay in the second cache,
    FEWEST_SPLIT = 20,       // though a band has at least this many.
    FEWEST_CACHED = 30,
    MOST_CENTRE = 63,
};

typedef struct direct {
    hn_layer_plan layer;
    bool split; // Whether rows are split: see hn_kernels.
    hn_runs window;
    char *weights;
    size_t column_bytes; // Also those of a split row.
    struct {
        size_t band, row, split, extras, totals;
    } at; // In a thread's scratch, which begins with its `stage`.
} direct;

typedef struct stage {
    hn_rows rows;
    size_t first; // The band's first pixel.
} stage;

// Pairs of a split row's bytes must stay small, so a typical one is taken from them all. After a
// ReLU most are at one end of the range, and a centre short of that leaves the others more room.
static int centre_near(int typical) {
    return typical > MOST_CENTRE    ? MOST_CENTRE
           : typical < -MOST_CENTRE ? -MOST_CENTRE - 1
                                    : typical;
}

// What a row holds where the input is 0, unless it is split.
static int stored_zero(const direct *c, int zero_point) {
    return zero_point - (c->layer.band.holds == HN_UNSIGNED_BYTES ? INT8_MIN : 0);
}

static void quantise_row(const direct *c, stage *s, size_t row) {
    const hn_kernels *kernels = c->layer.kernels;
    const hn_band_plan *band = &c->layer.band;
    const float *x = (const float *)band->input + (s->first + row) * band->channels;
    const hn_interval range = kernels->range(x, band->channels);
    const float factor = range.high - range.low > 0x1p-100F ? 255 / (range.high - range.low) : 1;
    const int zero_point = (uint8_t)lrintf(-range.low * factor) + INT8_MIN;
    const bool flip = band->holds == HN_UNSIGNED_BYTES;
    uint8_t *own = hn_part_of(s, c->at.band + row * band->pitch);
    uint8_t *bytes = flip || kernels->signed_rows ? own : hn_part_of(s, c->at.row);
    kernels->quantise(x, band->channels, factor, (int8_t)zero_point, flip, bytes);
    if (band->holds == HN_WORDS) {
        kernels->widen((int8_t *)bytes, band->channels, own);
    }
    s->rows.starts[row] = c->split ? bytes : own;
    s->rows.scales[row] = 1 / factor;
    s->rows.zero_points[row] = stored_zero(c, zero_point);
}

// The weights are stored with 128 added, so each sum is too large by 128 times the row's.
static void split_row(const direct *c, stage *s, size_t row, int centre) {
    hn_rows *rows = &s->rows;
    uint8_t *to = hn_part_of(s, c->at.split + row * c->column_bytes);
    const hn_extra_step *before = rows->extras.end;
    rows->extras.slot = rows->slots[row] + 1;
    const int32_t sum = c->layer.kernels->split_row(rows->starts[row], c->window, (int8_t)centre,
                                                    to, &rows->extras);
    rows->slots[row + 1] = rows->slots[row] + (rows->extras.end > before);
    rows->offsets[row] = INT8_MIN * (sum - centre * (int32_t)(c->window.count * c->window.bytes));
    rows->starts[row] = to;
}

static void fill_static(const direct *c, stage *s, hn_span pixels) {
    hn_rows *rows = &s->rows;
    hn_band_fill(&c->layer.band, pixels, hn_part_of(s, c->at.band), rows->starts);
    if (c->split) {
        const int8_t *middle = (const int8_t *)rows->starts[rows->count / 2];
        rows->centre =
            centre_near(c->layer.kernels->sum(middle, c->window.bytes) / (int32_t)c->window.bytes);
        for (size_t row = 0; row < rows->count; row++) {
            split_row(c, s, row, rows->centre);
        }
    }
}

static void fill_dynamic(const direct *c, stage *s) {
    for (size_t row = 0; row < s->rows.count; row++) {
        quantise_row(c, s, row);
        if (c->split) {
            const int centre = centre_near(s->rows.zero_points[row]);
            s->rows.zero_points[row] -= centre;
            split_row(c, s, row, centre);
        }
    }
}

static void fill(const direct *c, stage *s, hn_span pixels) {
    hn_rows *rows = &s->rows;
    s->first = pixels.first;
    rows->count = pixels.count;
    rows->runs = c->split ? (hn_runs){1, c->column_bytes, c->column_bytes} : c->window;
    rows->words = c->layer.band.holds == HN_WORDS;
    rows->extras.first = rows->extras.end = hn_part_of(s, c->at.extras);
    rows->slots[0] = 0;
    rows->totals = hn_part_of(s, c->at.totals);
    rows->centre = 0;
    if (c->layer.out.type == HN_INT8) {
        fill_static(c, s, pixels);
    } else {
        fill_dynamic(c, s);
    }
}

static void *weights_of(const direct *c, const hn_panel *panel) {
    return c->weights + panel->channels.first * c->column_bytes;
}

static void run(void *context, hn_span items, hn_worker *worker) {
    const direct *c = context;
    const hn_layer_plan *layer = &c->layer;
    const size_t size = hn_type_size(layer->out.type);
    stage *s = hn_scratch_of(layer, worker);
    for (size_t item = items.first; item < items.first + items.count; item++) {
        const hn_span pixels = hn_band_to_fill(layer, item, worker);
        if (pixels.count) {
            fill(c, s, pixels);
        }
        const hn_panel panel = hn_panel_at(layer, item % layer->panels);
        layer->kernels->multiply(&(hn_product){
            .rows = &s->rows,
            .panel = weights_of(c, &panel),
            .finish = panel.finish,
            .channels = panel.channels.count,
            .type = layer->out.type,
            .out = (char *)layer->out.data +
                   (s->first * layer->out.stride + panel.channels.first) * size,
            .pitch = layer->out.stride * size,
        });
    }
}

static void pack(void *context, hn_span panels, hn_worker *worker) {
    const direct *c = context;
    const hn_kernels *kernels = c->layer.kernels;
    const hn_node *node = c->layer.band.node;
    const size_t taps = hn_conv_of(node).taps;
    for (size_t i = panels.first; i < panels.first + panels.count; i++) {
        const hn_panel panel = hn_panel_at(&c->layer, i);
        hn_columns columns = {
            .first = (const int8_t *)node->inputs[1]->data + panel.channels.first * taps,
            .count = panel.channels.count,
            .stride = c->window.count * c->window.bytes,
            .runs = {c->window.count, c->window.bytes, c->window.bytes},
            .flip = c->split,
        };
        if (c->layer.band.holds == HN_WORDS) {
            kernels->widen(columns.first, columns.count * taps, hn_scratch_of(&c->layer, worker));
            columns.first = hn_scratch_of(&c->layer, worker);
        }
        kernels->pack(&columns, weights_of(c, &panel));
        hn_panel_set_finish(&c->layer, &panel, stored_zero(c, node->inputs[0]->format.zero_point));
    }
}

// Each panel reads a band again, and writes a piece of each of its lines of output. Each band reads
// the weights again. So a band is held to the first cache where that fetches the less.
static size_t most_windows(const direct *c, const hn_band_plan *band) {
    const hn_kernels *kernels = band->kernels;
    if (c->split) {
        return hn_most(SPLIT_BYTES / c->column_bytes, FEWEST_SPLIT);
    }
    const size_t own = band->grid.stride[1] * band->pixel_bytes * c->window.count;
    const size_t room =
        kernels->band_bytes -
        hn_least(kernels->band_bytes, kernels->panel_vectors * kernels->lanes * c->column_bytes);
    const size_t cached = room / (own + HN_CACHE_LINE);
    return cached >= FEWEST_CACHED ? cached : SIZE_MAX;
}

static hunch_status drive(const hn_site *site, hn_holding holds) {
    const hn_kernels *kernels = site->method.kernels;
    const hn_band_plan band = hn_band_plan_for(site, hn_grid_of(site->node), holds);
    direct c = {
        .split = holds == HN_SIGNED_BYTES && kernels->split_row,
        .window = {band.grid.reach[0], band.grid.reach[1] * band.pixel_bytes, band.pitch},
    };
    c.column_bytes = hn_steps_of(c.window) * HN_STEP_BYTES;
    HN_TRY(hn_layer_begin(site, band, hn_least(most_windows(&c, &band), HN_BAND_PIXELS), &c.layer));
    c.weights = hn_aligned_alloc(site->arena, c.layer.vectors * kernels->lanes * c.column_bytes);
    if (!c.weights) {
        return hn_out_of_memory(site->error);
    }
    const size_t split_rows = c.split ? c.layer.band_windows : 0;
    const size_t columns = kernels->panel_vectors * kernels->lanes;
    hn_layer_reserve(&c.layer, sizeof(stage));
    const size_t quantised =
        site->out.type == HN_INT8 || c.split ? 0 : c.layer.band_windows * band.pitch;
    c.at.band =
        hn_layer_reserve(&c.layer, hn_most(hn_band_size(&band, c.layer.band_windows), quantised));
    c.at.row = hn_layer_reserve(&c.layer, c.column_bytes);
    c.at.split = hn_layer_reserve(&c.layer, split_rows * c.column_bytes);
    c.at.totals = hn_layer_reserve(&c.layer, (split_rows + 1) * columns * sizeof(int32_t));
    c.at.extras =
        hn_layer_reserve(&c.layer, 2 * split_rows * hn_steps_of(c.window) * sizeof(hn_extra_step));
    hn_layer_reserve(&c.layer, holds == HN_WORDS ? columns * c.column_bytes : 0); // For packing.
    return hn_layer_add(site, &c.layer, sizeof c, pack, run);
}

hunch_status hn_drive_bytes(const hn_site *site) {
    const hn_kernels *kernels = site->method.kernels;
    return drive(site,
                 kernels->split_row || kernels->signed_rows ? HN_SIGNED_BYTES : HN_UNSIGNED_BYTES);
}

hunch_status hn_drive_words(const hn_site *site) {
    return drive(site, HN_WORDS);
}
