// Choosing each tensor's int8 range by its error. The extremes are rare, and covering them all
// leaves coarse steps for the values that are common.
#include "quant/precision/precision.h"

enum {
    BINS = 1024,
    CANDIDATES = 64,
    MOST_IMAGES = 64,
};

// A clipped value is wrong in the same direction as its neighbours, so unlike rounding errors these
// do not average out in the next layer.
#define CLIPPING_WEIGHT 8.0

typedef struct histogram {
    hn_interval range;
    const hn_node *activation; // The only reader, if that is a function of each element.
    uint64_t counts[BINS];     // Without the zeros, which every range holds exactly.
} histogram;

static void see(void *context, const hn_node *node, hn_place place) {
    histogram *h = ((histogram **)context)[node->index];
    if (!h) {
        return;
    }
    const size_t rows = hn_shape_rows(node->shape);
    const size_t channels = hn_shape_channels(node->shape);
    const float low = h->range.low;
    const float density = BINS / (h->range.high - low);
    for (size_t row = 0; row < rows; row++) {
        const float *x = (const float *)place.data + row * place.stride;
        for (size_t c = 0; c < channels; c++) {
            const float at = (x[c] - low) * density;
            h->counts[at >= BINS ? BINS - 1 : at > 0 ? (int)at : 0] += x[c] != 0;
        }
    }
}

static float edge(const histogram *h, size_t bin) {
    return h->range.low + (h->range.high - h->range.low) * (float)bin / BINS;
}

// The error that the next layer sees if the range is cut to the bins from `first` up to `end`.
// `seen` is each edge after the activation, which may hide much of what is cut.
static double error_of(const histogram *h, const float *seen, size_t first, size_t end) {
    const double bins_a_step = (double)(end - first) / 255;
    double rounding = 0;
    double clipping = 0;
    for (size_t bin = 0; bin < BINS; bin++) {
        const double count = (double)h->counts[bin];
        if (bin >= first && bin < end) {
            rounding += count * pow((seen[bin + 1] - seen[bin]) * bins_a_step, 2) / 12;
        } else {
            clipping +=
                count * pow((seen[bin] + seen[bin + 1]) / 2 - seen[bin < first ? first : end], 2);
        }
    }
    return rounding + CLIPPING_WEIGHT * clipping;
}

static hn_interval best_range(const histogram *h) {
    float seen[BINS + 1];
    for (size_t bin = 0; bin <= BINS; bin++) {
        seen[bin] = h->activation ? hn_unary(h->activation, edge(h, bin)) : edge(h, bin);
    }
    const size_t zero = (size_t)(BINS * (-h->range.low / (h->range.high - h->range.low)));
    size_t ends[2] = {0, BINS};
    double least = error_of(h, seen, ends[0], ends[1]);
    for (size_t turn = 0; turn < 4; turn++) {
        const size_t side = turn % 2;
        for (size_t i = 0; i < CANDIDATES; i++) {
            size_t tried[2] = {ends[0], ends[1]};
            tried[side] = side ? BINS - (BINS - zero) * i / CANDIDATES : zero * i / CANDIDATES;
            const double error = error_of(h, seen, tried[0], tried[1]);
            if (error < least) {
                least = error;
                ends[side] = tried[side];
            }
        }
    }
    return (hn_interval){edge(h, ends[0]), edge(h, ends[1])};
}

hn_format hn_int8_format(hn_interval range) {
    const float scale = fminf(fmaxf((range.high - range.low) / 255, 0x1p-40F), 0x1p40F);
    const float zero = fminf(fmaxf(rintf(-range.low / scale), 0), 255);
    return (hn_format){.type = HN_INT8, .scale = scale, .zero_point = (int)zero + INT8_MIN};
}

hunch_status hn_choose_ranges(const hn_workshop *shop, const hn_graph *graph,
                              const hn_survey *surveys, hn_treatment *treatments) {
    histogram **histograms = hn_arena_alloc(shop->arena, graph->count, sizeof(histogram *));
    if (!histograms) {
        return hn_out_of_memory(shop->error);
    }
    for (size_t i = 0; i < graph->count; i++) {
        const hn_node *node = graph->nodes[i];
        const hn_interval range = hn_survey_range(&surveys[i], node);
        const float width = range.high - range.low;
        if (!hn_is_constant(node) && isfinite(width)) {
            treatments[i].int8 = hn_int8_format(range);
        }
        if (isfinite(width) && width > 0x1p-30F) {
            HN_TRY(HN_ALLOC(shop->arena, histograms[i], 1, shop->error));
            histograms[i]->range = range;
        }
        if (hn_op_is_scaled_activation(node->op)) {
            histograms[node->inputs[0]->index] = NULL; // Each channel is already cut to fit.
        }
        if (hn_op_is_unary(node->op) && node->inputs[0]->uses == 1 &&
            histograms[node->inputs[0]->index]) {
            histograms[node->inputs[0]->index]->activation = node;
        }
    }
    const hn_pass pass = {.stage = "Choosing ranges",
                          .samples = hn_samples_first(shop->calibration, MOST_IMAGES),
                          .observer = {see, histograms}};
    HN_TRY(hn_run_graph(shop, graph, pass));
    for (size_t i = 0; i < graph->count; i++) {
        if (histograms[i]) {
            treatments[i].int8 = hn_int8_format(best_range(histograms[i]));
        }
    }
    return HUNCH_OK;
}
