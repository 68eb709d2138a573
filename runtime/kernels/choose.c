// Which nodes a kernel set takes, and by which driver.
#include "runtime/kernels/cost.h"
#include "runtime/kernels/drivers.h"
#include "runtime/kernels/sets.h"

enum {
    MOST_TOKENS = 2048, // Beyond these, attention in 16 bits is too coarse.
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

static hn_method conv_method(const hn_kernels *kernels, const hn_node *node) {
    const hn_conv conv = hn_conv_of(node);
    const bool int8 = node->format.type == HN_INT8;
    const bool plain =
        int8 && slides_plainly(node, (size_t[]){conv.kernel_height, conv.kernel_width});
    if (conv.taps > MOST_TAPS || (int8 && !results_fit(node, conv))) {
        return (hn_method){0};
    }
    if (conv.groups == 1 && (plain || conv.pointwise)) {
        return hn_cheapest_conv(kernels, node);
    }
    if (!plain || conv.groups != conv.inputs || conv.groups != conv.outputs) {
        return (hn_method){0};
    }
    const bool slides = kernels->slide && conv.kernel_height == 3 && conv.kernel_width == 3 &&
                        node->attributes.stride[1] <= 2 &&
                        conv.inputs >= hn_vector_bytes(kernels) / 2;
    return slides ? (hn_method){"sliding", hn_drive_sliding, .kernels = kernels}
                  : (hn_method){"depthwise", hn_drive_depthwise, .kernels = kernels};
}

// 16-bit attention is far finer than an int8 layer before it, but is not fit for an fp32 model.
static bool may_round(const hn_node *attention) {
    const hn_node *x = attention->inputs[0];
    return x->shape.dims[0] <= MOST_TOKENS && x->shape.dims[3] <= MOST_DEPTH &&
           has_int8_weights(x->op == HN_OP_RESHAPE ? x->inputs[0] : x);
}

hn_method hn_kernels_method(const hn_kernels *kernels, const hn_node *node) {
    if (node->op == HN_OP_ATTENTION && may_round(node)) {
        return (hn_method){"attention", hn_drive_attention, .kernels = kernels};
    }
    if (node->op == HN_OP_MAX_POOL && node->format.type == HN_INT8 &&
        slides_plainly(node, node->attributes.window)) {
        return (hn_method){"max pool", hn_drive_max_pool, .kernels = kernels};
    }
    return has_int8_weights(node) ? conv_method(kernels, node) : (hn_method){0};
}
