// The rules of each operator. XNNPACK checks few shapes and only asserts its limits on scales, so
// nothing reaches it that has not passed through here.
#include <string.h>

#include "core/graph/graph.h"

enum {
    MOST_EXTENT = 4096, // Of a window, a stride, a dilation or padding.
};

// Checks a node whose inputs are sound, and sets its shape.
typedef hunch_status rule(hn_node *node, hunch_error *error);

static hunch_status mismatch(const char *what, hn_shape a, hn_shape b, hunch_error *error) {
    return hn_invalid(error, "%s %s does not fit %s", what, hn_shape_format(a).text,
                      hn_shape_format(b).text);
}

static hunch_status check_vector(const hn_node *vector, const char *what, size_t count,
                                 hunch_error *error) {
    if (vector->op != HN_OP_CONSTANT || vector->format.type != HN_FP32) {
        return hn_invalid(error, "its %s must be an fp32 constant", what);
    }
    return hn_shape_equal(vector->shape, HN_SHAPE(count))
               ? HUNCH_OK
               : mismatch(what, vector->shape, HN_SHAPE(count), error);
}

// A ratio of int8 scales must be from `least` up to 256.
static hunch_status check_ratio(float ratio, float least, hunch_error *error) {
    return ratio >= least && ratio < 256
               ? HUNCH_OK
               : hn_unsupported(error, "its int8 scales are too far apart (%g to 1)", ratio);
}

static hunch_status given_shape(hn_node *node, hunch_error *error) {
    const bool sound = node->op == HN_OP_INPUT ? node->format.type == HN_FP32 : node->data != NULL;
    return sound ? HUNCH_OK : hn_invalid(error, "it has no data, or the wrong type");
}

static hunch_status same_shape(hn_node *node, hunch_error *error) {
    (void)error;
    node->shape = node->inputs[0]->shape;
    return HUNCH_OK;
}

// Slides a window over the height and width of an NHWC input.
static hunch_status slide(hn_node *node, size_t height, size_t width, hunch_error *error) {
    const hn_attributes *a = &node->attributes;
    const size_t window[] = {height, width};
    if (node->shape.rank != 4 || a->before[0] || a->after[0] || a->before[3] || a->after[3]) {
        return hn_unsupported(error, "it slides over the height and width of an image, not over %s",
                              hn_shape_format(node->shape).text);
    }
    for (size_t i = 0; i < 2; i++) {
        const size_t all =
            window[i] | a->stride[i] | a->dilation[i] | a->before[i + 1] | a->after[i + 1];
        if (window[i] == 0 || all >= MOST_EXTENT) {
            return hn_invalid(error, "its window, stride or padding is out of range");
        }
        const size_t reach = (window[i] - 1) * a->dilation[i] + 1;
        const size_t padded = a->before[i + 1] + node->shape.dims[i + 1] + a->after[i + 1];
        if (padded < reach) {
            return mismatch("the window", HN_SHAPE(height, width), node->inputs[0]->shape, error);
        }
        node->shape.dims[i + 1] = (padded - reach) / a->stride[i] + 1;
    }
    // XNNPACK keeps a pointer for each tap of each pixel.
    if (hn_shape_count(HN_SHAPE(hn_shape_rows(node->shape), height, width)) > HN_MAX_ELEMENTS / 2) {
        return hn_fail(error, HUNCH_ERROR_LIMIT, "its window is too large for its input");
    }
    return HUNCH_OK;
}

static hunch_status check_conv_types(const hn_node *node, hunch_error *error) {
    const hn_format x = node->inputs[0]->format;
    const hn_type weights = node->inputs[1]->format.type;
    if ((x.type != HN_FP32 && x.type != weights) ||
        (weights == HN_INT8) != (node->input_count == 4)) {
        return hn_invalid(error, "its weights are of the wrong type");
    }
    if (weights != HN_INT8) {
        return HUNCH_OK;
    }
    const size_t outputs = hn_conv_of(node).outputs;
    HN_TRY(check_vector(node->inputs[3], "scale", outputs, error));
    const float *scales = node->inputs[3]->data;
    for (size_t c = 0; c < outputs; c++) {
        if (!isnormal(scales[c]) || scales[c] < 0) {
            return hn_invalid(error, "a scale of its weights is %g", scales[c]);
        }
        if (x.type == HN_INT8) {
            HN_TRY(check_ratio(x.scale * scales[c] / node->format.scale, 0x1p-32F, error));
        }
    }
    return HUNCH_OK;
}

static hunch_status conv(hn_node *node, hunch_error *error) {
    const hn_node *weights = node->inputs[1];
    node->shape = node->inputs[0]->shape;
    if (weights->op != HN_OP_CONSTANT) {
        return hn_unsupported(error, "its weights are computed from the image");
    }
    const size_t channels = hn_shape_channels(node->shape);
    if (weights->shape.rank != 4 || !hn_shape_count(weights->shape) || !node->shape.rank ||
        !channels || channels % weights->shape.dims[3] ||
        weights->shape.dims[0] % (channels / weights->shape.dims[3])) {
        return mismatch("the kernel", weights->shape, node->shape, error);
    }
    const hn_conv sizes = hn_conv_of(node);
    HN_TRY(check_vector(node->inputs[2], "bias", sizes.outputs, error));
    if (node->shape.rank == 4 || !sizes.pointwise) {
        HN_TRY(slide(node, sizes.kernel_height, sizes.kernel_width, error));
    } else {
        node->attributes = (hn_attributes){.stride = {1, 1}, .dilation = {1, 1}};
    }
    node->shape.dims[node->shape.rank - 1] = sizes.outputs;
    return check_conv_types(node, error);
}

static hunch_status max_pool(hn_node *node, hunch_error *error) {
    const hn_attributes *a = &node->attributes;
    node->shape = node->inputs[0]->shape;
    HN_TRY(slide(node, a->window[0], a->window[1], error));
    for (size_t i = 0; i < 2; i++) {
        if (a->window[0] * a->window[1] == 1 || a->stride[i] > a->window[i] || a->dilation[i] > 1 ||
            a->before[i + 1] >= a->window[i] || a->after[i + 1] >= a->window[i]) {
            return hn_unsupported(error, "it must pool several pixels and skip none");
        }
    }
    return HUNCH_OK;
}

static hunch_status check_axis(hn_node *node, hunch_error *error) {
    node->shape = node->inputs[0]->shape;
    return node->attributes.axis < node->shape.rank
               ? HUNCH_OK
               : hn_invalid(error, "%s has no axis %zu", hn_shape_format(node->shape).text,
                            node->attributes.axis);
}

static hunch_status mean(hn_node *node, hunch_error *error) {
    HN_TRY(check_axis(node, error));
    node->shape.dims[node->attributes.axis] = 1;
    return HUNCH_OK;
}

static hunch_status layer_norm(hn_node *node, hunch_error *error) {
    node->shape = node->inputs[0]->shape;
    HN_TRY(check_vector(node->inputs[1], "gain", hn_shape_channels(node->shape), error));
    HN_TRY(check_vector(node->inputs[2], "bias", hn_shape_channels(node->shape), error));
    return node->attributes.parameter >= 0 ? HUNCH_OK
                                           : hn_invalid(error, "its epsilon is negative");
}

static hunch_status scaled_activation(hn_node *node, hunch_error *error) {
    node->shape = node->inputs[0]->shape;
    HN_TRY(check_vector(node->inputs[1], "gain", hn_shape_channels(node->shape), error));
    HN_TRY(check_vector(node->inputs[2], "bias", hn_shape_channels(node->shape), error));
    return check_vector(node->inputs[3], "factor", hn_shape_channels(node->shape), error);
}

static hunch_status matmul(hn_node *node, hunch_error *error) {
    const hn_shape a = node->inputs[0]->shape;
    const hn_shape b = node->inputs[1]->shape;
    if (a.rank < 2 || b.rank != a.rank || a.dims[a.rank - 1] != b.dims[b.rank - 2]) {
        return mismatch("the factor", a, b, error);
    }
    hn_shape rows = a;
    hn_shape columns = b;
    rows.dims[a.rank - 1] = columns.dims[b.rank - 2] = 1;
    return hn_shape_broadcast(rows, columns, &node->shape) ? HUNCH_OK
                                                           : mismatch("the factor", a, b, error);
}

static hunch_status attention(hn_node *node, hunch_error *error) {
    const hn_shape x = node->inputs[0]->shape;
    if (x.rank != 4 || x.dims[1] != 3 || !(node->attributes.parameter > 0)) {
        return hn_invalid(error, "it needs [tokens, 3, heads, depth] and a positive scale");
    }
    node->shape = HN_SHAPE(x.dims[0], x.dims[2], x.dims[3]);
    return hn_shape_count(HN_SHAPE(x.dims[2], x.dims[0], x.dims[0])) <= HN_MAX_ELEMENTS
               ? HUNCH_OK
               : hn_fail(error, HUNCH_ERROR_LIMIT, "it has too many tokens");
}

static hunch_status binary(hn_node *node, hunch_error *error) {
    const hn_node *a = node->inputs[0];
    const hn_node *b = node->inputs[1];
    if (!hn_shape_broadcast(a->shape, b->shape, &node->shape)) {
        return mismatch("the operand", a->shape, b->shape, error);
    }
    if (node->format.type != HN_INT8) {
        return HUNCH_OK;
    }
    if (node->op == HN_OP_MULTIPLY) {
        return check_ratio(a->format.scale * b->format.scale / node->format.scale, 0x1p-16F, error);
    }
    HN_TRY(check_ratio(a->format.scale / node->format.scale, 0x1p-10F, error));
    return check_ratio(b->format.scale / node->format.scale, 0x1p-10F, error);
}

static hunch_status reshape(hn_node *node, hunch_error *error) {
    return hn_shape_count(node->shape) == hn_shape_count(node->inputs[0]->shape)
               ? HUNCH_OK
               : mismatch("the shape", node->shape, node->inputs[0]->shape, error);
}

static hunch_status check_has_axes(const hn_node *node, hunch_error *error) {
    return node->inputs[0]->shape.rank ? HUNCH_OK : hn_invalid(error, "its input has no axes");
}

static hunch_status transpose(hn_node *node, hunch_error *error) {
    HN_TRY(check_has_axes(node, error));
    const hn_shape input = node->inputs[0]->shape;
    bool taken[HN_MAX_RANK] = {0};
    node->shape = input;
    for (size_t axis = 0; axis < input.rank; axis++) {
        const size_t from = node->attributes.order[axis];
        if (from >= input.rank || taken[from]) {
            return hn_invalid(error, "its order is not a permutation of the axes");
        }
        taken[from] = true;
        node->shape.dims[axis] = input.dims[from];
    }
    return HUNCH_OK;
}

static hunch_status slice_or_pad(hn_node *node, hunch_error *error) {
    HN_TRY(node->op == HN_OP_SLICE ? check_has_axes(node, error) : HUNCH_OK);
    const hn_attributes *a = &node->attributes;
    node->shape = node->inputs[0]->shape;
    for (size_t axis = 0; axis < node->shape.rank; axis++) {
        size_t *length = &node->shape.dims[axis];
        const size_t most = node->op == HN_OP_SLICE ? *length : HN_MAX_ELEMENTS;
        if (a->before[axis] > most || a->after[axis] > most - a->before[axis]) {
            return hn_invalid(error, "it reaches too far on axis %zu", axis);
        }
        const size_t change = a->before[axis] + a->after[axis];
        *length = node->op == HN_OP_SLICE ? *length - change : *length + change;
    }
    return HUNCH_OK;
}

static hunch_status concat(hn_node *node, hunch_error *error) {
    HN_TRY(check_axis(node, error));
    const size_t axis = node->attributes.axis;
    for (size_t i = 1; i < node->input_count; i++) {
        const hn_shape part = node->inputs[i]->shape;
        hn_shape expected = node->inputs[0]->shape;
        expected.dims[axis] = part.dims[axis];
        if (!hn_shape_equal(part, expected)) {
            return mismatch("the part", part, node->inputs[0]->shape, error);
        }
        node->shape.dims[axis] += part.dims[axis];
    }
    return HUNCH_OK;
}

enum {
    FP32 = 1 << HN_FP32,
    FP16 = 1 << HN_FP16,
    INT8 = 1 << HN_INT8,
    ANY = FP32 | FP16 | INT8,
};

static const struct {
    const char *name;
    rule *check;
    size_t least_inputs, most_inputs;
    unsigned types;
} operators[HN_OP_COUNT] = {
    [HN_OP_INPUT] = {"input", given_shape, 0, 0, FP32},
    [HN_OP_CONSTANT] = {"constant", given_shape, 0, 0, FP32},
    [HN_OP_CONVERT] = {"convert", same_shape, 1, 1, ANY},
    [HN_OP_CONV] = {"conv", conv, 3, 4, ANY},
    [HN_OP_MAX_POOL] = {"max_pool", max_pool, 1, 1, ANY},
    [HN_OP_MEAN] = {"mean", mean, 1, 1, FP32 | INT8},
    [HN_OP_LAYER_NORM] = {"layer_norm", layer_norm, 3, 3, FP32},
    [HN_OP_SOFTMAX] = {"softmax", same_shape, 1, 1, FP32},
    [HN_OP_MATMUL] = {"matmul", matmul, 2, 2, FP32},
    [HN_OP_ATTENTION] = {"attention", attention, 1, 1, FP32},
    [HN_OP_SCALED_SILU] = {"scaled_silu", scaled_activation, 4, 4, FP32 | INT8},
    [HN_OP_SCALED_HARDSWISH] = {"scaled_hardswish", scaled_activation, 4, 4, FP32 | INT8},
    [HN_OP_ADD] = {"add", binary, 2, 2, ANY},
    [HN_OP_SUBTRACT] = {"subtract", binary, 2, 2, ANY},
    [HN_OP_MULTIPLY] = {"multiply", binary, 2, 2, ANY},
    [HN_OP_DIVIDE] = {"divide", binary, 2, 2, FP32},
    [HN_OP_MINIMUM] = {"minimum", binary, 2, 2, FP32},
    [HN_OP_MAXIMUM] = {"maximum", binary, 2, 2, FP32},
    [HN_OP_CLAMP] = {"clamp", same_shape, 1, 1, ANY},
    [HN_OP_LEAKY_RELU] = {"leaky_relu", same_shape, 1, 1, ANY},
    [HN_OP_SIGMOID] = {"sigmoid", same_shape, 1, 1, ANY},
    [HN_OP_TANH] = {"tanh", same_shape, 1, 1, ANY},
    [HN_OP_GELU] = {"gelu", same_shape, 1, 1, FP32 | INT8},
    [HN_OP_SILU] = {"silu", same_shape, 1, 1, ANY},
    [HN_OP_HARDSWISH] = {"hardswish", same_shape, 1, 1, ANY},
    [HN_OP_MISH] = {"mish", same_shape, 1, 1, FP32 | INT8},
    [HN_OP_ELU] = {"elu", same_shape, 1, 1, FP32 | INT8},
    [HN_OP_SOFTPLUS] = {"softplus", same_shape, 1, 1, FP32 | INT8},
    [HN_OP_ERF] = {"erf", same_shape, 1, 1, FP32 | INT8},
    [HN_OP_LOG] = {"log", same_shape, 1, 1, FP32},
    [HN_OP_POWER] = {"power", same_shape, 1, 1, FP32},
    [HN_OP_EXP] = {"exp", same_shape, 1, 1, FP32},
    [HN_OP_ABS] = {"abs", same_shape, 1, 1, ANY},
    [HN_OP_SQRT] = {"sqrt", same_shape, 1, 1, FP32},
    [HN_OP_RESHAPE] = {"reshape", reshape, 1, 1, ANY},
    [HN_OP_TRANSPOSE] = {"transpose", transpose, 1, 1, ANY},
    [HN_OP_SLICE] = {"slice", slice_or_pad, 1, 1, ANY},
    [HN_OP_PAD] = {"pad", slice_or_pad, 1, 1, ANY},
    [HN_OP_CONCAT] = {"concat", concat, 1, HN_MAX_NODES, ANY},
};

const char *hn_op_name(hn_op op) {
    return operators[op].name;
}

bool hn_op_takes(hn_op op, hn_type type) {
    return (operators[op].types >> type) & 1;
}

static bool is_sound(hn_format format) {
    return format.type != HN_INT8 ||
           (format.scale >= 0x1p-50F && format.scale <= 0x1p50F && format.zero_point >= INT8_MIN &&
            format.zero_point <= INT8_MAX);
}

static hunch_status check_formats(const hn_node *node, hunch_error *error) {
    for (size_t i = 0; i < hn_node_data_inputs(node); i++) {
        const hn_format input = node->inputs[i]->format;
        const hn_format output = node->format;
        bool suits = hn_op_keeps_format(node->op) ? hn_format_equal(input, output)
                                                  : input.type == output.type;
        if (node->op == HN_OP_CONVERT) {
            suits = (input.type == HN_INT8) == (output.type == HN_INT8) || input.type == HN_FP32 ||
                    output.type == HN_FP32;
        } else if (node->op == HN_OP_MEAN) {
            suits = output.type == HN_FP32;
        }
        if (!suits || !hn_op_takes(node->op, input.type) || !is_sound(input) || !is_sound(output)) {
            return hn_invalid(error, "the type or scale of input %zu does not suit it", i + 1);
        }
    }
    return HUNCH_OK;
}

static hunch_status check(hn_node *node, hunch_error *error) {
    if (node->input_count < operators[node->op].least_inputs ||
        node->input_count > operators[node->op].most_inputs) {
        return hn_invalid(error, "it cannot take %zu inputs", node->input_count);
    }
    if (!(node->clamp.low < node->clamp.high) ||
        (hn_node_is_clamped(node) && !hn_op_clamps(node->op)) ||
        !isfinite(node->attributes.parameter)) {
        return hn_invalid(error, "its clamp or its parameter is out of range");
    }
    HN_TRY(check_formats(node, error));
    HN_TRY(operators[node->op].check(node, error));
    hn_shape bound = node->shape; // An empty tensor's other axes are held to the limit too.
    for (size_t axis = 0; axis < bound.rank; axis++) {
        bound.dims[axis] += bound.dims[axis] == 0;
    }
    if (hn_shape_count(bound) > HN_MAX_ELEMENTS) {
        return hn_fail(error, HUNCH_ERROR_LIMIT,
                       "its result, %s, is past the limit of %zu elements",
                       hn_shape_format(node->shape).text, HN_MAX_ELEMENTS);
    }
    return HUNCH_OK;
}

hunch_status hn_node_add(hn_arena *arena, hn_node draft, hn_node **node, hunch_error *error) {
    if (!draft.name) {
        draft.name = hn_op_name(draft.op);
    }
    if (draft.clamp.low == 0 && draft.clamp.high == 0) {
        draft.clamp = HN_UNBOUNDED;
    }
    for (size_t i = 0; i < 2; i++) {
        draft.attributes.stride[i] += draft.attributes.stride[i] == 0;
        draft.attributes.dilation[i] += draft.attributes.dilation[i] == 0;
    }
    HN_TRY(check(&draft, error));
    hn_node *added = NULL;
    HN_TRY(HN_ALLOC(arena, added, 1, error));
    *added = draft;
    HN_TRY(HN_ALLOC(arena, added->inputs, draft.input_count, error));
    for (size_t i = 0; i < draft.input_count; i++) {
        added->inputs[i] = draft.inputs[i];
    }
    *node = added;
    return HUNCH_OK;
}

hn_conv hn_conv_of(const hn_node *node) {
    const hn_shape weights = node->inputs[1]->shape;
    const hn_attributes *a = &node->attributes;
    const size_t inputs = hn_shape_channels(node->inputs[0]->shape);
    return (hn_conv){
        .inputs = inputs,
        .outputs = weights.dims[0],
        .groups = inputs / weights.dims[3],
        .kernel_height = weights.dims[1],
        .kernel_width = weights.dims[2],
        .taps = hn_shape_span(weights, 1, 4),
        .pointwise = weights.dims[1] * weights.dims[2] * a->stride[0] * a->stride[1] == 1 &&
                     a->before[1] + a->before[2] + a->after[1] + a->after[2] == 0,
    };
}
