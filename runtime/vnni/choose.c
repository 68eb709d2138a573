#include "runtime/vnni/vnni.h"

#ifdef __x86_64__

enum {
    MOST_TOKENS = 2048, // Beyond these, attention in 16 bits is too coarse.
    MOST_DEPTH = 256,
    MOST_WINDOW = 32, // Keeps the working memory in proportion to the input.
};

static bool cpu_suits(void) {
    return __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}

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

static hn_prepare *choose_conv(const hn_node *node) {
    const hn_conv conv = hn_conv_of(node);
    const bool plain = node->format.type == HN_INT8 &&
                       slides_plainly(node, (size_t[]){conv.kernel_height, conv.kernel_width});
    if (conv.groups == 1) {
        return plain || conv.pointwise ? hn_vnni_conv : NULL;
    }
    return plain && conv.groups == conv.inputs && conv.groups == conv.outputs ? hn_vnni_depthwise
                                                                              : NULL;
}

// 16-bit attention is far finer than an int8 layer before it, but is not fit for an fp32 model.
static bool may_round(const hn_node *attention) {
    const hn_node *x = attention->inputs[0];
    return x->shape.dims[0] <= MOST_TOKENS && x->shape.dims[3] <= MOST_DEPTH &&
           has_int8_weights(x->op == HN_OP_RESHAPE ? x->inputs[0] : x);
}

hn_prepare *hn_vnni_choose(const hn_node *node) {
    if (!cpu_suits()) {
        return NULL;
    }
    if (node->op == HN_OP_ATTENTION) {
        return may_round(node) ? hn_vnni_attention : NULL;
    }
    if (node->op == HN_OP_MAX_POOL && node->format.type == HN_INT8) {
        return slides_plainly(node, node->attributes.window) ? hn_vnni_max_pool : NULL;
    }
    return has_int8_weights(node) ? choose_conv(node) : NULL;
}

#else

hn_prepare *hn_vnni_choose(const hn_node *node) {
    (void)node;
    return NULL;
}

#endif
