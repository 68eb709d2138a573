// The filters, and the weights that they give along one axis.
#include <math.h>

#include "runtime/image/resize.h"

static double triangle(double x) {
    return fmax(1 - fabs(x), 0);
}

// Keys' cubic with a = -1/2.
static double cubic(double x) {
    x = fabs(x);
    if (x < 1) {
        return (1.5 * x - 2.5) * x * x + 1;
    }
    return x < 2 ? -0.5 * (((x - 5) * x + 8) * x - 4) : 0;
}

static double sinc(double x) {
    return x == 0 ? 1 : sin(M_PI * x) / (M_PI * x);
}

static double lanczos(double x) {
    return x >= -3 && x < 3 ? sinc(x) * sinc(x / 3) : 0;
}

static double box(double x) {
    return x > -0.5 && x <= 0.5 ? 1 : 0;
}

typedef struct filter {
    double (*weight)(double x); // NULL for nearest, which picks a pixel.
    double radius;
    bool smooth; // Averaged pixels cannot stand in for a filter with hard edges.
} filter;

static const filter filters[HN_FILTER_COUNT] = {
    [HN_FILTER_BILINEAR] = {triangle, 1, true}, [HN_FILTER_BICUBIC] = {cubic, 2, true},
    [HN_FILTER_LANCZOS] = {lanczos, 3, true},   [HN_FILTER_BOX] = {box, 0.5, false},
    [HN_FILTER_NEAREST] = {NULL, 0, false},
};

// Two reduced pixels for each resized one keep the drift small. A reduction by 8 gets by on fewer,
// because it saves the most time, and so that it takes 12 megapixels to the usual 256 a side.
bool hn_filter_allows_reduction(hn_filter kind, size_t length, size_t resized, size_t reduction) {
    enum {
        FEWEST_PIXELS = 32
    }; // So that losing a part of one at each end does not matter.
    const double needed = (reduction >= 8 ? 1.4 : 2) * (double)resized;
    return filters[kind].smooth &&
           (double)length / (double)reduction >= fmax(needed, FEWEST_PIXELS);
}

// A filter stretched over source pixels.
typedef struct kernel {
    double (*weight)(double x);
    double step;   // From one source pixel to the next, in the filter's own unit.
    double radius; // Source pixels.
    size_t reduction;
} kernel;

static kernel kernel_for(const hn_scaling *scaling) {
    const double stretch = fmax(scaling->extent / (double)scaling->resized, 1);
    const double spread = scaling->reduction > 1 ? 1.5 : 0; // By weight_at and sharpen.
    return (kernel){.weight = filters[scaling->filter].weight,
                    .step = 1 / stretch,
                    .radius = filters[scaling->filter].radius * stretch + spread,
                    .reduction = scaling->reduction};
}

// A source pixel gets the weights of all the image's own pixels that it is the mean of. `edge` is
// where it begins, from the kernel's centre.
static double weight_at(const kernel *k, double edge) {
    double weight = 0;
    for (size_t i = 0; i < k->reduction; i++) {
        weight += k->weight((edge + ((double)i + 0.5) / (double)k->reduction) * k->step);
    }
    return weight;
}

// Averaging n pixels blurs by a variance of (1 - 1/n²) / 12, and averaging their weights by as much
// again. Subtracting that times the weights' second difference cancels both, to second order.
static void sharpen(double *weights, size_t count, size_t n) {
    const double amount = (1 - 1 / (double)(n * n)) / 12;
    double before = weights[0];
    for (size_t i = 0; i < count; i++) {
        const double here = weights[i];
        weights[i] -= amount * (before - 2 * here + weights[i + 1 < count ? i + 1 : i]);
        before = here;
    }
}

// The taps of the pixel centred at `centre`. `exact` is scratch space the size of `weights`.
static hn_taps weigh(const kernel *k, double centre, size_t length, double *exact,
                     int32_t *weights) {
    const size_t first = (size_t)fmax(centre - k->radius + 0.5, 0);
    const size_t count = (size_t)fmin(centre + k->radius + 0.5, (double)length) - first;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        exact[i] = weight_at(k, (double)(first + i) - centre);
        total += exact[i];
    }
    if (k->reduction > 1) {
        sharpen(exact, count, k->reduction);
    }
    for (size_t i = 0; total != 0 && i < count; i++) {
        const double scaled = exact[i] / total * (1 << HN_WEIGHT_BITS);
        weights[i] = (int32_t)(scaled + copysign(0.5, scaled));
    }
    return (hn_taps){{first, count}, weights};
}

static hunch_status filter_taps(const hn_scaling *scaling, hn_arena *arena, hn_taps *taps,
                                hunch_error *error) {
    const kernel k = kernel_for(scaling);
    const double scale = scaling->extent / (double)scaling->resized;
    const size_t most = 2 * (size_t)ceil(k.radius) + 1;
    double *exact = NULL;
    int32_t *weights = NULL;
    HN_TRY(HN_ALLOC(arena, exact, most, error));
    HN_TRY(HN_ALLOC(arena, weights, most * scaling->kept.count, error));
    for (size_t i = 0; i < scaling->kept.count; i++) {
        const double centre = scaling->start + ((double)(scaling->kept.first + i) + 0.5) * scale;
        taps[i] = weigh(&k, centre, scaling->length, exact, weights + i * most);
    }
    return HUNCH_OK;
}

// Pillow finds each centre by adding to the last, and the rounding of that sum decides ties.
static void nearest_taps(const hn_scaling *scaling, hn_taps *taps) {
    static const int32_t whole = 1 << HN_WEIGHT_BITS;
    const double scale = scaling->extent / (double)scaling->resized;
    double centre = scale / 2;
    for (size_t i = 0; i < scaling->kept.first; i++) {
        centre += scale;
    }
    for (size_t i = 0; i < scaling->kept.count; i++) {
        taps[i] = (hn_taps){{(size_t)fmin(centre, (double)scaling->length - 1), 1}, &whole};
        centre += scale;
    }
}

hunch_status hn_axis_prepare(const hn_scaling *scaling, hn_arena *arena, hn_axis *axis,
                             hunch_error *error) {
    const size_t count = scaling->kept.count;
    if (scaling->reduction == 1 && scaling->length == scaling->resized) {
        *axis = (hn_axis){.source = scaling->kept, .count = count};
        return HUNCH_OK;
    }
    hn_taps *taps = NULL;
    HN_TRY(HN_ALLOC(arena, taps, count, error));
    if (scaling->filter == HN_FILTER_NEAREST) {
        nearest_taps(scaling, taps);
    } else {
        HN_TRY(filter_taps(scaling, arena, taps, error));
    }
    const size_t first = taps[0].source.first;
    for (size_t i = 0; i < count; i++) {
        taps[i].source.first -= first;
    }
    const hn_span last = taps[count - 1].source;
    *axis = (hn_axis){.source = {first, last.first + last.count}, .count = count, .taps = taps};
    return HUNCH_OK;
}
