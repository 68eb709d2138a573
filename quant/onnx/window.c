// Operators that slide a window over an image: Conv and the poolings.
#include "quant/onnx/operators.h"

enum {
    MOST_EXTENT = 4095,
};

static void read_sizes(const hn_call *call, const char *name, size_t count, size_t least,
                       size_t *sizes) {
    const hn_ints ints = hn_call_ints(call, name, HN_NO_INPUT);
    for (size_t i = 0; i < count; i++) {
        sizes[i] = ints.count == count ? (size_t)ints.values[i] : least;
        if ((ints.count && ints.count != count) || sizes[i] < least || sizes[i] > MOST_EXTENT) {
            (void)hn_refuse(call, "its %s do not suit a window in two dimensions", name);
            sizes[i] = least;
        }
    }
}

// The stride, dilation and padding for a window on an NHWC image.
static hn_attributes read_geometry(const hn_call *call, const hn_node *image,
                                   const size_t *window) {
    hn_attributes a = {.window = {window[0], window[1]}};
    size_t pads[4];
    read_sizes(call, "strides", 2, 1, a.stride);
    read_sizes(call, "dilations", 2, 1, a.dilation);
    read_sizes(call, "pads", 4, 0, pads);
    const size_t automatic =
        hn_call_choice(call, "auto_pad", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER");
    const bool lower = automatic == 3;
    for (size_t i = 0; i < 2; i++) {
        a.before[i + 1] = pads[i];
        a.after[i + 1] = pads[i + 2];
        if (automatic >= 2) {
            const size_t length = image->shape.dims[i + 1];
            const size_t last_start = (length - 1) / a.stride[i] * a.stride[i];
            const size_t end = last_start + (window[i] - 1) * a.dilation[i] + 1;
            const size_t total = end > length ? end - length : 0;
            a.before[i + 1] = (total + lower) / 2;
            a.after[i + 1] = total - a.before[i + 1];
        }
    }
    return a;
}

// With ceil_mode, a last window may hang over the end, as long as it starts within the image.
static hn_attributes pad_for_ceil_mode(const hn_call *call, const hn_node *image, hn_attributes a) {
    for (size_t i = 0; i < 2 && hn_call_int(call, "ceil_mode", 0); i++) {
        const size_t reach = (a.window[i] - 1) * a.dilation[i] + 1;
        const size_t image_end = a.before[i + 1] + image->shape.dims[i + 1];
        const size_t padded = image_end + a.after[i + 1];
        const size_t starts = padded + a.stride[i] - 1;
        const size_t last_start = starts > reach ? (starts - reach) / a.stride[i] * a.stride[i] : 0;
        if (last_start < image_end && last_start + reach > padded) {
            a.after[i + 1] += last_start + reach - padded;
        }
    }
    return a;
}

static hn_value image_input(const hn_call *call, size_t index) {
    const hn_shape shape = hn_value_shape(call->in[index]);
    if (shape.rank != 4) {
        return hn_refuse(call, "its input %zu is %s, but only two spatial dimensions are supported",
                         index + 1, hn_shape_format(shape).text);
    }
    return hn_value_arrange(call->b, call->in[index], HN_NHWC);
}

hn_value hn_import_conv(const hn_call *call) {
    const hn_value x = image_input(call, 0);
    hn_node *weights = image_input(call, 1).node;
    if (!x.node || !weights) {
        return (hn_value){0};
    }
    const size_t *dims = weights->shape.dims;
    if (dims[3] * (size_t)hn_call_int(call, "group", 1) != x.node->shape.dims[3]) {
        return hn_reject(call, "its input has %zu channels, but its weights are for %zu",
                         x.node->shape.dims[3], dims[3] * (size_t)hn_call_int(call, "group", 1));
    }
    const hn_ints stated = hn_call_ints(call, "kernel_shape", HN_NO_INPUT);
    if (stated.count && (stated.count != 2 || (size_t)stated.values[0] != dims[1] ||
                         (size_t)stated.values[1] != dims[2])) {
        return hn_reject(call, "its kernel_shape is not that of its weights");
    }
    hn_node *bias = hn_call_input(call, 2).node ? hn_call_constant(call, 2)
                                                : hn_emit_filled(call->b, HN_SHAPE(dims[0]), 0);
    hn_attributes a = read_geometry(call, x.node, dims + 1);
    a.window[0] = a.window[1] = 0;
    const hn_node conv = {.op = HN_OP_CONV, HN_INPUTS(x.node, weights, bias), .attributes = a};
    return hn_value_like(x, hn_emit(call->b, conv));
}

hn_value hn_import_max_pool(const hn_call *call) {
    const hn_value x = image_input(call, 0);
    if (!x.node) {
        return x;
    }
    size_t window[2];
    read_sizes(call, "kernel_shape", 2, 1, window);
    const hn_attributes a = pad_for_ceil_mode(call, x.node, read_geometry(call, x.node, window));
    if (window[0] * window[1] * a.stride[0] * a.stride[1] == 1) {
        return x;
    }
    const hn_node pool = {.op = HN_OP_MAX_POOL, HN_INPUTS(x.node), .attributes = a};
    return hn_value_like(x, hn_emit(call->b, pool));
}

// How many taps count towards the average at one position along the height (0) or the width (1).
static size_t counted_taps(const hn_attributes *a, size_t length, bool padding_counts, size_t axis,
                           size_t position) {
    const size_t before = a->before[axis + 1];
    const size_t first = padding_counts ? 0 : before;
    const size_t end = before + length + (padding_counts ? a->after[axis + 1] : 0);
    size_t count = 0;
    for (size_t tap = 0; tap < a->window[axis]; tap++) {
        const size_t at = position * a->stride[axis] + tap * a->dilation[axis];
        count += at >= first && at < end;
    }
    return count;
}

// Corrects an average over whole windows at the positions where fewer taps count.
static hn_node *correct_edges(const hn_call *call, hn_node *averaged, const hn_node *image,
                              const hn_attributes *a) {
    const bool padding_counts = hn_call_int(call, "count_include_pad", 0);
    const size_t height = averaged->shape.dims[1];
    const size_t width = averaged->shape.dims[2];
    float *factors = NULL;
    hn_node *correction = hn_emit_constant(call->b, HN_SHAPE(1, height, width, 1), &factors);
    bool needed = false;
    for (size_t i = 0; correction && i < height * width; i++) {
        const size_t taps = counted_taps(a, image->shape.dims[1], padding_counts, 0, i / width) *
                            counted_taps(a, image->shape.dims[2], padding_counts, 1, i % width);
        factors[i] = taps ? (float)(a->window[0] * a->window[1]) / (float)taps : 0;
        needed |= factors[i] != 1;
    }
    return needed ? hn_emit_binary(call->b, HN_OP_MULTIPLY, averaged, correction) : averaged;
}

// A depthwise convolution with even weights. Unlike XNNPACK's own pooling, that runs in int8 and
// can count its padding.
hn_value hn_import_average_pool(const hn_call *call) {
    const hn_value x = image_input(call, 0);
    if (!x.node) {
        return x;
    }
    const size_t *dims = x.node->shape.dims;
    size_t window[2];
    read_sizes(call, "kernel_shape", 2, 1, window);
    const hn_attributes stated = read_geometry(call, x.node, window);
    hn_attributes a = pad_for_ceil_mode(call, x.node, stated);
    if (window[0] == dims[1] && window[1] == dims[2] && a.dilation[0] * a.dilation[1] == 1 &&
        a.before[1] + a.before[2] + a.after[1] + a.after[2] == 0) {
        return hn_import_global_average_pool(call);
    }
    a.window[0] = a.window[1] = 0;
    hn_node *weights = hn_emit_filled(call->b, HN_SHAPE(dims[3], window[0], window[1], 1),
                                      1 / (float)(window[0] * window[1]));
    hn_node *bias = hn_emit_filled(call->b, HN_SHAPE(dims[3]), 0);
    hn_node *averaged = hn_emit(
        call->b, (hn_node){.op = HN_OP_CONV, HN_INPUTS(x.node, weights, bias), .attributes = a});
    return hn_value_like(x, averaged ? correct_edges(call, averaged, x.node, &stated) : NULL);
}
