// The range and the mean of every channel of every tensor.
#include "core/simd.h"
#include "quant/precision/precision.h"

typedef struct surveyor {
    hn_survey *surveys;
    size_t images;
} surveyor;

HN_VECTORISED static void add_rows(const float *x, size_t rows, size_t stride, size_t channels,
                                   float weight, float *restrict low, float *restrict high,
                                   float *restrict mean) {
    for (size_t row = 0; row < rows; row++, x += stride) {
        for (size_t c = 0; c < channels; c++) {
            low[c] = x[c] < low[c] ? x[c] : low[c];
            high[c] = x[c] > high[c] ? x[c] : high[c];
            mean[c] += x[c] * weight;
        }
    }
}

static void see(void *context, const hn_node *node, hn_place place) {
    const surveyor *s = context;
    const hn_survey *survey = &s->surveys[node->index];
    const size_t rows = hn_shape_rows(node->shape);
    add_rows(place.data, rows, place.stride, hn_shape_channels(node->shape),
             1 / (float)(rows * s->images), survey->low, survey->high, survey->mean);
}

hunch_status hn_survey_graph(const hn_workshop *shop, const hn_graph *graph, hn_survey **surveys,
                             float *outputs) {
    HN_TRY(HN_ALLOC(shop->arena, *surveys, graph->count, shop->error));
    for (size_t i = 0; i < graph->count; i++) {
        const size_t channels = hn_shape_channels(graph->nodes[i]->shape);
        float *values = NULL;
        HN_TRY(HN_ALLOC(shop->arena, values, 3 * channels, shop->error));
        (*surveys)[i] = (hn_survey){values, values + channels, values + 2 * channels};
    }
    surveyor s = {*surveys, shop->calibration.count};
    return hn_run_graph(shop, graph,
                        (hn_pass){"Measuring ranges", shop->calibration, {see, &s}, outputs});
}

hn_interval hn_survey_range(const hn_survey *survey, const hn_node *node) {
    hn_interval range = {0, 0};
    for (size_t c = 0; c < hn_shape_channels(node->shape); c++) {
        range.low = fminf(range.low, survey->low[c]);
        range.high = fmaxf(range.high, survey->high[c]);
    }
    return range;
}
