// Which nodes a kernel set takes, and by which driver.
#include <string.h>

#include "runtime/kernels/cost.h"
#include "runtime/kernels/drivers.h"
#include "runtime/kernels/sets.h"
#include "runtime/ops/ops.h"

enum {
    MOST_TOKENS = 2048, // Beyond these, attention in integers is too coarse.
    MOST_DEPTH = 256,
    MOST_WINDOW = 32,  // Keeps the working memory in proportion to the input.
    MOST_TAPS = 32768, // So many products, and a bias, cannot overflow 32 bits.
    MOST_PRODUCT = UINT8_MAX * -INT8_MIN,
};

static bool has_int8_weights(const hn_node *node) {
    return node->op == HN_OP_CONV && node->inputs[1]->format.type == HN_INT8;
}

// One image, without dilation, and with no more padding than the window can use.
static bool slides_plainly(const hn_node *node, const size_t window[2]) {
    const hn_attributes *a = &node->attributes;
    bool plain = node->shape.rank == 4 && node->shape.dims[0] == 1;
    for (size_t i = 0; i < 2; i++) {
        plain &= window[i] <= MOST_WINDOW && a->dilation[i] == 1 && a->before[i + 1] < window[i] &&
                 a->after[i + 1] < window[i];
    }
    return plain;
}

// The kernels round a result to 32 bits before they clamp it.
static bool results_fit(const hn_node *node, hn_conv conv) {
    const float *bias = node->inputs[2]->data;
    const float *scales = node->inputs[3]->data;
    const float most_sum = (float)conv.taps * MOST_PRODUCT * node->inputs[0]->format.scale;
    bool fit = true;
    for (size_t c = 0; c < conv.outputs; c++) {
        fit &= fabsf(bias[c]) + most_sum * scales[c] < 0x1p30F * node->format.scale;
    }
    return fit;
}

// That of a square window that moves by at most two pixels, or else 0.
static size_t usual_side(const hn_node *node, hn_conv conv) {
    const bool usual = conv.kernel_height == conv.kernel_width && node->attributes.stride[1] <= 2;
    return usual && conv.kernel_width % 2 && conv.kernel_width > 1 ? conv.kernel_width : 0;
}

static bool is_plain_depthwise(const hn_node *node, hn_conv conv) {
    return conv.groups == conv.inputs && conv.groups == conv.outputs &&
           slides_plainly(node, (size_t[]){conv.kernel_height, conv.kernel_width});
}

static hn_method depthwise_method(const hn_kernels *kernels, const hn_node *node, hn_conv conv) {
    const size_t side = usual_side(node, conv);
    if (kernels->slide && side == 3 && conv.inputs >= hn_vector_bytes(kernels) / 2) {
        return (hn_method){"sliding", hn_drive_sliding, .kernels = kernels};
    }
    if (side && side <= kernels->most_tapped_side && conv.inputs >= hn_vector_bytes(kernels)) {
        return (hn_method){"taps", hn_drive_taps, .kernels = kernels};
    }
    return kernels->stack ? (hn_method){"depthwise", hn_drive_depthwise, .kernels = kernels}
                          : (hn_method){0};
}

// The converter writes no weight of -128.
static bool weights_fit(const hn_kernels *kernels, const hn_node *weights) {
    return !kernels->pairs_products ||
           !memchr(weights->data, (uint8_t)INT8_MIN, hn_shape_count(weights->shape));
}

static hn_method conv_method(const hn_kernels *kernels, const hn_node *node) {
    const hn_conv conv = hn_conv_of(node);
    const bool int8 = node->format.type == HN_INT8;
    const bool plain =
        int8 && slides_plainly(node, (size_t[]){conv.kernel_height, conv.kernel_width});
    if (conv.taps > MOST_TAPS || (int8 && !results_fit(node, conv)) ||
        !weights_fit(kernels, node->inputs[1])) {
        return (hn_method){0};
    }
    if (conv.groups == 1 && (plain || conv.pointwise)) {
        return hn_cheapest_conv(kernels, node);
    }
    return int8 && is_plain_depthwise(node, conv) ? depthwise_method(kernels, node, conv)
                                                  : (hn_method){0};
}

// A layer that int8 would harm is often an early depthwise one, which is large.
static hn_method fp32_conv_method(const hn_kernels *kernels, const hn_node *node) {
    const hn_conv conv = hn_conv_of(node);
    const bool taken = kernels->tap_fp32_patch && node->format.type == HN_FP32 &&
                       is_plain_depthwise(node, conv) && usual_side(node, conv) == 3 &&
                       conv.inputs >= 2 * kernels->lanes;
    return taken ? (hn_method){"taps", hn_drive_taps, .kernels = kernels} : (hn_method){0};
}

// Attention in integers is finer than an int8 layer before it, but is not fit for an fp32 model.
static bool may_round(const hn_node *attention) {
    const hn_node *x = attention->inputs[0];
    return x->shape.dims[0] <= MOST_TOKENS && x->shape.dims[3] <= MOST_DEPTH &&
           has_int8_weights(x->op == HN_OP_RESHAPE ? x->inputs[0] : x);
}

// One input is the whole of the result, and the other has a value for each channel.
static bool is_gate(const hn_node *node) {
    const size_t counts[] = {hn_shape_count(node->inputs[0]->shape),
                             hn_shape_count(node->inputs[1]->shape)};
    const hn_node *gates = node->inputs[counts[1] < counts[0]];
    return hn_most(counts[0], counts[1]) == hn_shape_count(node->shape) &&
           hn_shape_rows(node->shape) > 1 && hn_shape_rows(gates->shape) == 1 &&
           hn_shape_channels(gates->shape) == hn_shape_channels(node->shape) &&
           !hn_node_is_clamped(node) && hn_gate_scale(node) * UINT8_MAX * UINT8_MAX < 0x1p14F;
}

static hn_method element_method(const hn_kernels *kernels, const hn_node *node) {
    const hn_type type = node->input_count ? node->inputs[0]->format.type : HN_FP32;
    const bool wide = type == HN_INT8 && hn_shape_channels(node->shape) >= hn_vector_bytes(kernels);
    if (node->op == HN_OP_GELU && kernels->gelu && type == HN_FP32) {
        return (hn_method){"gelu", hn_drive_gelu, .kernels = kernels};
    }
    if (node->op == HN_OP_MULTIPLY && kernels->gate && wide && is_gate(node)) {
        return (hn_method){"gate", hn_drive_gate, .kernels = kernels};
    }
    if (node->op == HN_OP_SCALED_HARDSWISH && kernels->hardswish && wide) {
        return (hn_method){"hardswish", hn_prepare_scaled_activation, .kernels = kernels};
    }
    if (node->op == HN_OP_MEAN && kernels->total_rows && wide &&
        node->inputs[0]->shape.dims[node->attributes.axis] <= UINT16_MAX) {
        return (hn_method){"mean", hn_prepare_mean, .kernels = kernels};
    }
    return (hn_method){0};
}

hn_method hn_kernels_method(const hn_kernels *kernels, const hn_node *node) {
    if (node->op == HN_OP_ATTENTION && may_round(node)) {
        return (hn_method){"attention",
                           kernels->weigh_bytes ? hn_drive_byte_attention : hn_drive_attention,
                           .kernels = kernels};
    }
    if (node->op == HN_OP_MAX_POOL && kernels->pool && node->format.type == HN_INT8 &&
        slides_plainly(node, node->attributes.window)) {
        return (hn_method){"max pool", hn_drive_max_pool, .kernels = kernels};
    }
    return has_int8_weights(node)   ? conv_method(kernels, node)
           : node->op == HN_OP_CONV ? fp32_conv_method(kernels, node)
                                    : element_method(kernels, node);
}
