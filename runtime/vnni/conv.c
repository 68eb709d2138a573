// Convolutions with one group, in static int8, and dense layers in dynamic int8.
#include "runtime/memory.h"
#include "runtime/vnni/band.h"
#include "runtime/vnni/vnni.h"

// What turns the sums of one vector of output channels into results.
typedef struct finish {
    __m512i offsets; // Static: the sums' starting values. Dynamic: minus the sum of the weights.
    __m512 scales;
    __m512 bias; // Dynamic only.
} finish;

typedef struct conv {
    hn_band_plan plan;
    hn_place out;
    size_t outputs, vectors, panels;
    const __m512i *weights;
    const finish *finishes;
    uint8_t *bands; // One for each thread.
    size_t threads;
    bool share_panels; // Whether the threads divide the panels among them, or the pixels.
} conv;

typedef struct panel {
    const __m512i *weights;
    const finish *finishes;
    size_t channel, channels;
} panel;

static panel panel_at(const conv *c, size_t index) {
    const size_t first = hn_share_start(c->vectors, index, c->panels);
    const size_t end = hn_share_start(c->vectors, index + 1, c->panels);
    return (panel){
        .weights = c->weights + first * hn_steps_of(c->plan.window),
        .finishes = c->finishes + first,
        .channel = first * HN_LANES,
        .channels = hn_least(end * HN_LANES, c->outputs) - first * HN_LANES,
    };
}

// One panel times one band.
typedef struct product {
    hn_int8_range range;
    const hn_band *band;
    const finish *finishes;
    hn_tile tile;
    char *out; // For the band's first pixel and the panel's first channel.
    size_t out_pitch;
    __mmask64 channels;
    hn_interval clamp;
} product;

HN_INLINE void store_int8(const product *p, size_t pixel, const __m512i *sums, size_t vectors) {
    __m512i steps[HN_BLOCK];
    HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
        steps[v] =
            v < vectors ? hn_rescale(sums[v], p->finishes[v].scales) : _mm512_setzero_si512();
    }
    _mm512_mask_storeu_epi8(p->out + pixel * p->out_pitch, p->channels,
                            hn_in_lane_order(hn_narrow(steps, p->range)));
}

HN_INLINE void store_fp32(const product *p, size_t pixel, const __m512i *sums, size_t vectors) {
    const __m512i zero_point = _mm512_set1_epi32(p->band->zero_points[pixel]);
    const __m512 scale = _mm512_set1_ps(p->band->scales[pixel]);
    HN_UNROLL for (size_t v = 0; v < vectors; v++) {
        const finish *f = &p->finishes[v];
        const __m512i sum = _mm512_add_epi32(sums[v], _mm512_mullo_epi32(zero_point, f->offsets));
        __m512 y =
            _mm512_fmadd_ps(_mm512_mul_ps(_mm512_cvtepi32_ps(sum), scale), f->scales, f->bias);
        y = _mm512_min_ps(_mm512_set1_ps(p->clamp.high),
                          _mm512_max_ps(_mm512_set1_ps(p->clamp.low), y));
        _mm512_mask_storeu_ps(p->out + pixel * p->out_pitch + v * HN_VECTOR_BYTES,
                              (__mmask16)(p->channels >> (v * HN_LANES)), y);
    }
}

// Rows past the band's end repeat its last pixel.
HN_INLINE void run_tile(product *p, size_t first, hn_tile_shape shape, bool dynamic) {
    const size_t last = p->band->count - 1;
    __m512i sums[HN_MOST_ROWS][HN_BLOCK];
    HN_UNROLL for (size_t r = 0; r < shape.rows; r++) {
        p->tile.rows[r] = p->band->windows[hn_least(first + r, last)];
        HN_UNROLL for (size_t v = 0; v < shape.vectors; v++) {
            sums[r][v] = dynamic ? _mm512_setzero_si512() : p->finishes[v].offsets;
        }
    }
    hn_tile_multiply(&p->tile, shape, sums);
    HN_UNROLL for (size_t r = 0; r < shape.rows; r++) {
        if (dynamic) {
            store_fp32(p, hn_least(first + r, last), sums[r], shape.vectors);
        } else {
            store_int8(p, hn_least(first + r, last), sums[r], shape.vectors);
        }
    }
}

// Some tiles are a row short, so that none is left nearly empty. The first few fetch the next
// panel.
HN_INLINE void run_tiles(product p, bool dynamic, size_t vectors) {
    const size_t count = p.band->count;
    const size_t rows = hn_tile_rows(vectors);
    const size_t steps = hn_steps_of(p.tile.runs);
    const size_t short_tiles = hn_pieces(count, rows) * rows - count;
    for (size_t first = 0, i = 0; first < count; i++) {
        p.tile.ahead = p.tile.panel + (i < HN_BLOCK ? (vectors + i) * steps : 0);
        if (i < short_tiles) {
            run_tile(&p, first, (hn_tile_shape){rows - 1, vectors, false}, dynamic);
            first += rows - 1;
        } else {
            run_tile(&p, first, (hn_tile_shape){rows, vectors, false}, dynamic);
            first += rows;
        }
    }
}

static void run_panel(const conv *c, const hn_band *band, panel at) {
    const size_t size = hn_type_size(c->out.type);
    product p = {
        .band = band,
        .finishes = at.finishes,
        .tile = {.runs = c->plan.window, .panel = at.weights},
        .out = (char *)c->out.data + (band->first * c->out.stride + at.channel) * size,
        .out_pitch = c->out.stride * size,
        .channels = hn_first(at.channels),
        .clamp = c->plan.node->clamp,
    };
    if (c->out.type == HN_FP32) {
        HN_WITH_VECTORS(hn_pieces(at.channels, HN_LANES), run_tiles, p, true);
    } else {
        p.range = hn_int8_range_of(c->plan.node);
        HN_WITH_VECTORS(hn_pieces(at.channels, HN_LANES), run_tiles, p, false);
    }
}

static void run_share(void *context, size_t share, size_t one) {
    (void)one;
    const conv *c = context;
    size_t pixels[2] = {0, c->plan.pixels};
    size_t panels[2] = {0, c->panels};
    size_t *divided = c->share_panels ? panels : pixels;
    divided[0] = hn_share_start(divided[1], share, c->threads);
    divided[1] = hn_share_start(divided[1], share + 1, c->threads);
    const size_t count = pixels[1] - pixels[0];
    const size_t bands = hn_pieces(count, HN_BAND_PIXELS);
    hn_band band;
    band.bytes = c->bands + share * c->plan.size;
    for (size_t i = 0; i < bands; i++) {
        band.first = pixels[0] + hn_share_start(count, i, bands);
        band.count = pixels[0] + hn_share_start(count, i + 1, bands) - band.first;
        hn_band_fill(&c->plan, &band);
        for (size_t j = panels[0]; j < panels[1]; j++) {
            run_panel(c, &band, panel_at(c, j));
        }
    }
}

// An input of x is stored as x + zero, so each sum is too large by zero times the weights' sum.
static finish finish_for(const hn_node *node, size_t channel, __m512i weight_sums) {
    const bool dynamic = node->format.type != HN_INT8;
    const hn_format in = node->inputs[0]->format;
    const size_t count = hn_least(hn_shape_channels(node->shape) - channel, HN_LANES);
    const float *bias = (const float *)node->inputs[2]->data + channel;
    const float *weight_scales = (const float *)node->inputs[3]->data + channel;
    int32_t starts[HN_LANES] = {0};
    float scales[HN_LANES] = {0};
    for (size_t i = 0; i < count; i++) {
        starts[i] = dynamic ? 0 : hn_conv_bias_steps(node, channel + i);
        scales[i] = dynamic ? weight_scales[i] : hn_conv_rescale(node, channel + i);
    }
    const __m512i zero = _mm512_set1_epi32(dynamic ? 1 : in.zero_point - INT8_MIN);
    return (finish){
        _mm512_sub_epi32(_mm512_loadu_si512(starts), _mm512_mullo_epi32(zero, weight_sums)),
        _mm512_loadu_ps(scales),
        _mm512_maskz_loadu_ps((__mmask16)hn_first(count), bias),
    };
}

static void pack_panel(void *context, size_t index) {
    const conv *c = context;
    const hn_node *node = c->plan.node;
    const panel at = panel_at(c, index);
    const hn_runs runs = {c->plan.window.count, c->plan.window.bytes, c->plan.window.bytes};
    const size_t taps = runs.count * runs.bytes;
    const size_t vectors = hn_pieces(at.channels, HN_LANES);
    hn_pack_panel((const int8_t *)node->inputs[1]->data + at.channel * taps, at.channels, taps,
                  runs, (__m512i *)at.weights);
    for (size_t v = 0; v < vectors; v++) {
        __m512i sums = _mm512_setzero_si512();
        for (size_t step = 0; step < hn_steps_of(runs); step++) {
            sums = hn_dot_bytes(sums, _mm512_set1_epi8(1), at.weights[step * vectors + v]);
        }
        ((finish *)at.finishes)[v] = finish_for(node, at.channel + v * HN_LANES, sums);
    }
}

hunch_status hn_vnni_conv(const hn_site *site) {
    const hn_node *node = site->node;
    conv c = {
        .plan = hn_band_plan_for(node, hn_site_input(site, 0).data),
        .out = site->out,
        .outputs = hn_shape_channels(node->shape),
        .vectors = hn_pieces(hn_shape_channels(node->shape), HN_LANES),
        .threads = pthreadpool_get_threads_count(site->pool),
    };
    // Each thread reads all of whichever is not divided: the weights, or the input.
    const size_t weight_bytes = c.vectors * hn_steps_of(c.plan.window) * HN_VECTOR_BYTES;
    const size_t input_bytes =
        hn_shape_count(node->inputs[0]->shape) * hn_type_size(node->format.type);
    c.share_panels = weight_bytes > 4 * input_bytes && c.vectors >= 2 * c.threads;
    const size_t multiple = c.share_panels ? c.threads : 1;
    c.panels = hn_pieces(c.vectors, HN_BLOCK * multiple) * multiple;
    c.weights = hn_aligned_alloc(site->arena, weight_bytes);
    c.finishes = hn_aligned_alloc(site->arena, c.vectors * sizeof(finish));
    if (!c.weights || !c.finishes) {
        return hn_out_of_memory(site->error);
    }
    HN_TRY(hn_site_scratch(site, c.threads * c.plan.size, (void **)&c.bands));
    pthreadpool_parallelize_1d(site->pool, pack_panel, &c, c.panels, 0);
    return hn_site_add_job(site, (hn_job){run_share, &c, sizeof c, c.threads, 1});
}
