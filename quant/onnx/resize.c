// Resize, as a product with a matrix of weights along each axis that changes.
#include "quant/onnx/operators.h"

enum {
    NEAREST,
    LINEAR,
    CUBIC
};

typedef struct scaling {
    size_t from, to;
    float scale;
} scaling;

// Before opset 11 there is no choice of where pixels lie, or of how to round.
static bool is_old(const hn_call *call) {
    return call->file->onnx->opset < 11;
}

// Where an output falls on the input's axis. In floats, so that ties go as in ONNX Runtime.
static float source_of(const hn_call *call, scaling s, size_t index) {
    enum {
        HALF_PIXEL,
        SYMMETRIC,
        PYTORCH,
        CORNERS,
        ASYMMETRIC,
        TENSORFLOW
    };
    const float x = (float)index;
    const float half_pixel = (x + 0.5F) / s.scale - 0.5F;
    switch (is_old(call) ? ASYMMETRIC
                         : hn_call_choice(call, "coordinate_transformation_mode", "half_pixel",
                                          "half_pixel_symmetric", "pytorch_half_pixel",
                                          "align_corners", "asymmetric", "tf_half_pixel_for_nn")) {
    case SYMMETRIC:
        return half_pixel + ((float)s.from - (float)s.to / s.scale) / 2;
    case PYTORCH:
        return s.to > 1 ? half_pixel : 0;
    case CORNERS:
        return s.to > 1 ? x * (float)(s.from - 1) / (float)(s.to - 1) : 0;
    case ASYMMETRIC:
        return x / s.scale;
    case TENSORFLOW:
        return (x + 0.5F) / s.scale;
    default:
        return half_pixel;
    }
}

static double nearest(const hn_call *call, scaling s, double x) {
    const double choices[] = {ceil(x - 0.5), floor(x + 0.5), floor(x), ceil(x)};
    return choices[is_old(call) ? 2 + (s.scale < 1)
                                : hn_call_choice(call, "nearest_mode", "round_prefer_floor",
                                                 "round_prefer_ceil", "floor", "ceil")];
}

// The weight of a sample at distance d: a triangle, or Keys's cubic.
static double weight_at(double d, bool cubic, double a) {
    if (!cubic) {
        return fmax(1 - d, 0);
    }
    return d < 1   ? ((a + 2) * d - (a + 3)) * d * d + 1
           : d < 2 ? ((d - 5) * d + 8) * d * a - 4 * a
                   : 0;
}

static size_t within(double place, size_t length) {
    return (size_t)fmin(fmax(place, 0), (double)length - 1);
}

// Antialiasing widens the filter. Samples outside the input repeat its edge, unless excluded.
static void fill_row(const hn_call *call, scaling s, double centre, float *weights) {
    const size_t mode = hn_call_choice(call, "mode", "nearest", "linear", "cubic");
    if (mode == NEAREST) {
        weights[within(nearest(call, s, centre), s.from)] = 1;
        return;
    }
    const double a = hn_call_float(call, "cubic_coeff_a", HN_NO_INPUT, -0.75F);
    const double width = hn_call_int(call, "antialias", 0) && s.scale < 1 ? 1 / s.scale : 1;
    const bool excludes = hn_call_int(call, "exclude_outside", 0);
    const ptrdiff_t reach = (ptrdiff_t)ceil(2 * width);
    double sum = 0;
    for (ptrdiff_t tap = -reach; tap <= reach; tap++) {
        const double at = floor(centre) + (double)tap;
        if (!excludes || (at >= 0 && at < (double)s.from)) {
            const double weight = weight_at(fabs(at - centre) / width, mode == CUBIC, a);
            weights[within(at, s.from)] += (float)weight;
            sum += weight;
        }
    }
    for (size_t i = 0; i < s.from; i++) {
        weights[i] /= (float)sum;
    }
}

static hn_value resize_axis(const hn_call *call, hn_value x, size_t axis, scaling s) {
    const size_t last = hn_value_shape(x).rank - 1;
    float *weights = NULL;
    const hn_value matrix =
        hn_value_of(hn_emit_constant(call->b, HN_SHAPE(s.to, s.from), &weights));
    for (size_t i = 0; matrix.node && i < s.to; i++) {
        fill_row(call, s, source_of(call, s, i), weights + i * s.from);
    }
    x = hn_value_matmul(call, hn_value_swap(x, axis, last), hn_value_swap(matrix, 0, 1));
    return hn_value_swap(x, axis, last);
}

// Makes every scale the least or the greatest of them, if the proportions are to be kept.
static void keep_proportions(const hn_call *call, scaling *scalings, size_t count) {
    const size_t policy =
        hn_call_choice(call, "keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller");
    float scale = scalings[0].scale;
    for (size_t i = 1; i < count; i++) {
        scale = (policy == 1 ? fminf : fmaxf)(scale, scalings[i].scale);
    }
    for (size_t i = 0; policy && i < count; i++) {
        scalings[i].scale = scale;
        scalings[i].to = (size_t)fminf(roundf(scale * (float)scalings[i].from), 0x1p31F);
    }
}

hn_value hn_import_resize(const hn_call *call) {
    hn_value x = call->in[0];
    const hn_shape shape = hn_value_shape(x);
    const hn_node *sizes = hn_call_input(call, 3).node;
    const bool by_size = sizes && hn_shape_count(sizes->shape) > 0;
    const hn_node *stated = hn_call_constant(call, by_size ? 3 : is_old(call) ? 1 : 2);
    const hn_ints listed = hn_call_ints(call, "axes", HN_NO_INPUT);
    const size_t count = listed.count ? listed.count : shape.rank;
    if (!hn_onnx_is_float(x.type)) {
        return hn_refuse(call, "it resizes integers");
    }
    if (!stated || hn_shape_count(stated->shape) != count || count > shape.rank || !count) {
        return hn_reject(call, "it needs a size or a scale for each axis");
    }
    size_t axes[HN_MAX_RANK];
    scaling scalings[HN_MAX_RANK];
    for (size_t i = 0; i < count; i++) {
        axes[i] = listed.count ? hn_call_axis(call, listed.values[i], shape.rank) : i;
        const float from = (float)shape.dims[axes[i]];
        const float value = hn_floats_of(stated)[i];
        const float to = by_size ? value : floorf(from * value);
        if (!(from >= 1 && to >= 1 && to <= (float)HN_MAX_ELEMENTS)) {
            return hn_reject(call, "its size is out of range");
        }
        scalings[i] = (scaling){shape.dims[axes[i]], (size_t)to, by_size ? value / from : value};
    }
    keep_proportions(call, scalings, by_size ? count : 0);
    for (size_t i = 0; i < count && x.node; i++) {
        x = scalings[i].scale == 1 ? x : resize_axis(call, x, axes[i], scalings[i]);
    }
    return x;
}
