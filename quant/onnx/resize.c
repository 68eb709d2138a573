// Resize of a constant, which is how a ViT fits its position embeddings to the image.
#include "quant/onnx/import.h"

// Where an output index falls on the input's axis.
static double source_of(const hn_call *call, size_t index, size_t from, size_t to, double scale) {
    static const char key[] = "coordinate_transformation_mode";
    if (hn_call_text_is(call, key, "align_corners", false)) {
        return to > 1 ? (double)index * (double)(from - 1) / (double)(to - 1) : 0;
    }
    if (hn_call_text_is(call, key, "asymmetric", false)) {
        return (double)index / scale;
    }
    const bool pytorch = hn_call_text_is(call, key, "pytorch_half_pixel", false);
    if (!pytorch && !hn_call_text_is(call, key, "half_pixel", true)) {
        (void)hn_refuse(call, "its %s is not supported", key);
    }
    return pytorch && to == 1 ? 0 : ((double)index + 0.5) / scale - 0.5;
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

static hn_node *resize_axis(const hn_call *call, const hn_node *x, size_t axis, size_t to,
                            double scale) {
    const bool cubic = hn_call_text_is(call, "mode", "cubic", false);
    const double a = hn_call_float(call, "cubic_coeff_a", HN_NO_INPUT, -0.75F);
    const size_t from = x->shape.dims[axis];
    const size_t inner = hn_shape_span(x->shape, axis + 1, x->shape.rank);
    const size_t blocks = hn_shape_span(x->shape, 0, axis);
    hn_shape shape = x->shape;
    shape.dims[axis] = to;
    float *out = NULL;
    hn_node *result = hn_emit_constant(call->b, shape, &out);
    for (size_t index = 0; result && index < to; index++) {
        const double centre = source_of(call, index, from, to, scale);
        for (int tap = -1; tap <= 2; tap++) {
            const double at = floor(centre) + tap;
            const float weight = (float)weight_at(fabs(at - centre), cubic, a);
            const size_t source = (size_t)fmin(fmax(at, 0), (double)from - 1);
            for (size_t i = 0; i < blocks * inner; i++) {
                out[(i / inner * to + index) * inner + i % inner] +=
                    weight * hn_floats_of(x)[(i / inner * from + source) * inner + i % inner];
            }
        }
    }
    return result;
}

hn_value hn_import_resize(const hn_call *call) {
    hn_node *x = hn_call_constant(call, 0);
    const hn_node *sizes = hn_call_input(call, 3).node;
    const bool by_size = sizes && hn_shape_count(sizes->shape) > 0;
    const hn_node *stated = hn_call_constant(call, by_size ? 3 : 2);
    if (!x || !stated || hn_shape_count(stated->shape) != x->shape.rank ||
        !hn_shape_count(x->shape) || hn_call_text_is(call, "mode", "nearest", true) ||
        hn_call_int(call, "antialias", 0) || hn_call_int(call, "exclude_outside", 0) ||
        hn_onnx_attribute(call->proto, "axes") ||
        !hn_call_text_is(call, "keep_aspect_ratio_policy", "stretch", true)) {
        return hn_refuse(call,
                         "only linear and cubic resizing, without antialiasing, is supported");
    }
    for (size_t axis = 0; x && axis < x->shape.rank; axis++) {
        const double from = (double)x->shape.dims[axis];
        const double value = hn_floats_of(stated)[axis];
        const double scale = by_size ? value / from : value;
        const double to = by_size ? value : floor(from * value);
        if (!(to >= 1 && to <= (double)HN_MAX_ELEMENTS)) {
            return hn_refuse(call, "its size is out of range");
        }
        x = scale == 1 ? x : resize_axis(call, x, axis, (size_t)to, scale);
    }
    return hn_value_of(x);
}
