// Lowering to fp16. On ARM, XNNPACK also sums in fp16, which can overflow, or stall once the sum is
// too large for a term to move it. Those sums are imitated here, and a layer where they go wrong is
// computed in fp32, as is one whose small errors do much harm to the outputs. Its weights are
// stored in fp16 either way.
#include "core/half.h"
#include "quant/precision/precision.h"

enum {
    MOST_IMAGES = 12,
    GENERATED_IMAGES = 6, // Where no images are given.
    SUMS_AN_IMAGE = 64,
};

#define SAFE_PEAK (HN_HALF_MAX / 8) // Leaves room for images unlike those seen.
#define SAFE_ERROR 0.01             // RMS, as a share of the exact sums'.
#define HARMLESS_ERROR 0.005        // RMS, as a share of the outputs' spread from image to image.
#define MOST_COST 0.25 // The share of the work that may go to fp32 for being sensitive.

typedef struct watch {
    const float *data; // Where the result lies.
    float peak;        // Of the result, and of any partial sum.
    double energy, error;
} watch;

// XNNPACK runs with subnormal numbers flushed to zero.
static float to_half(float x) {
    return fabsf(x) < 0x1p-14F ? 0 : hn_half_to_float(hn_half_from_float(x));
}

// One element of a conv's result, summed exactly and summed in fp16.
static void imitate_sum(const hn_node *node, const float *x, size_t element, watch *w) {
    const hn_conv conv = hn_conv_of(node);
    const hn_attributes *a = &node->attributes;
    const hn_shape in = node->inputs[0]->shape;
    const size_t output = element % conv.outputs;
    const size_t pixel = element / conv.outputs;
    const size_t depth = conv.inputs / conv.groups;
    const float *weights = hn_floats_of(node->inputs[1]) + output * conv.taps;
    double exact = hn_floats_of(node->inputs[2])[output];
    float half = to_half((float)exact);
    for (size_t tap = 0; tap < conv.taps; tap++) {
        size_t source = pixel;
        if (!conv.pointwise) { // In the padding, these wrap around to more than any size.
            const size_t *out = node->shape.dims;
            const size_t row = pixel / out[2] % out[1] * a->stride[0] +
                               tap / depth / conv.kernel_width * a->dilation[0] - a->before[1];
            const size_t column = pixel % out[2] * a->stride[1] +
                                  tap / depth % conv.kernel_width * a->dilation[1] - a->before[2];
            if (row >= in.dims[1] || column >= in.dims[2]) {
                continue;
            }
            source = row * in.dims[2] + column;
        }
        const float value = x[source * conv.inputs + hn_conv_input_of(conv, output, tap)];
        exact += (double)value * weights[tap];
        half = to_half(half + to_half(value) * to_half(weights[tap]));
        w->peak = fmaxf(w->peak, fabsf(half));
    }
    w->energy += exact * exact;
    w->error += (half - exact) * (half - exact);
}

static void see(void *context, const hn_node *node, hn_place place) {
    watch *watches = context;
    watch *w = &watches[node->index];
    const size_t channels = hn_shape_channels(node->shape);
    const size_t count = hn_shape_count(node->shape);
    w->data = place.data;
    size_t largest = 0;
    float peak = 0;
    for (size_t row = 0; row < count / channels; row++) {
        for (size_t c = 0; c < channels; c++) {
            if (fabsf(w->data[row * place.stride + c]) > peak) {
                peak = fabsf(w->data[row * place.stride + c]);
                largest = row * channels + c;
            }
        }
    }
    w->peak = fmaxf(w->peak, peak);
    const float *x = node->op == HN_OP_CONV ? watches[node->inputs[0]->index].data : NULL;
    for (uint64_t i = 0; x && count > 0 && i < SUMS_AN_IMAGE; i++) {
        imitate_sum(node, x, (size_t)((largest + i * 2654435761U) % count), w);
    }
}

static bool is_safe(const hn_node *node, const watch *watches) {
    const watch *w = &watches[node->index];
    bool safe = w->peak <= SAFE_PEAK && w->error <= SAFE_ERROR * SAFE_ERROR * w->energy &&
                to_half(node->clamp.low) < to_half(node->clamp.high);
    for (size_t i = 0; i < hn_node_data_inputs(node); i++) {
        safe &= watches[node->inputs[i]->index].peak <= SAFE_PEAK;
    }
    return safe;
}

static void add_all_noise(void *context, const hn_node *node, hn_place place) {
    const hn_treatment *treatments = context;
    if (treatments[node->index].noise > 0) {
        hn_add_noise(node, place, treatments[node->index].noise);
    }
}

// Sums that are each nearly right can still move the outputs, above all in the first layers.
static hunch_status protect_sensitive(const hn_workshop *shop, hn_samples samples,
                                      const float *expected, hn_treatment *treatments) {
    const hn_graph *graph = shop->network.graph;
    const size_t concepts = hn_output_count(shop);
    hn_pass pass = {.samples = samples, .observer = {add_all_noise, treatments}};
    HN_TRY(HN_ALLOC(shop->arena, pass.outputs, samples.count * concepts, shop->error));
    HN_TRY(hn_run_graph(shop, graph, pass));
    const hn_error_budget budget = {
        .expected = expected,
        .measured = hn_outputs_difference(expected, pass.outputs, samples.count * concepts),
        .allowed = HARMLESS_ERROR * HARMLESS_ERROR *
                   hn_outputs_variance(expected, samples.count, concepts),
        .most_cost = MOST_COST,
    };
    return budget.measured <= budget.allowed ? HUNCH_OK
                                             : hn_protect(shop, graph, budget, treatments);
}

hunch_status hn_lower_to_fp16(const hn_workshop *shop, hn_graph *lowered, size_t *calibrated) {
    const hn_graph *graph = shop->network.graph;
    watch *watches = NULL;
    hn_treatment *treatments = NULL;
    HN_TRY(HN_ALLOC(shop->arena, watches, graph->count, shop->error));
    HN_TRY(HN_ALLOC(shop->arena, treatments, graph->count, shop->error));
    const char *generated[GENERATED_IMAGES] = {0};
    const hn_samples given = hn_samples_first(shop->calibration, MOST_IMAGES);
    hn_pass pass = {.stage = "Trying fp16",
                    .samples =
                        given.count ? given : (hn_samples){generated, NULL, GENERATED_IMAGES},
                    .observer = {see, watches}};
    HN_TRY(HN_ALLOC(shop->arena, pass.outputs, pass.samples.count * hn_output_count(shop),
                    shop->error));
    HN_TRY(hn_run_graph(shop, graph, pass));
    const double sums = (double)pass.samples.count * SUMS_AN_IMAGE;
    for (size_t i = 0; i < graph->count; i++) {
        const bool safe = is_safe(graph->nodes[i], watches);
        treatments[i] = (hn_treatment){.compute = safe ? HN_FP16 : HN_FP32,
                                       .weights = HN_FP16,
                                       .noise = safe ? (float)sqrt(watches[i].error / sums) : 0};
    }
    if (given.count > 1) { // Generated images say nothing of the outputs' spread.
        HN_TRY(protect_sensitive(shop, given, pass.outputs, treatments));
    }
    *calibrated = given.count;
    return hn_rebuild(shop, graph, treatments, lowered);
}
