// The general methods, which run on any CPU. An operator is one function here and a row in table.c.
#ifndef HUNCH_RUNTIME_OPS_OPS_H
#define HUNCH_RUNTIME_OPS_OPS_H

#include "runtime/site.h"

hn_method hn_general_method(const hn_node *node);

// Returns from the calling function if XNNPACK fails.
#define HN_XNN(site, call)                                                                         \
    do {                                                                                           \
        const enum xnn_status result = (call);                                                     \
        if (result != xnn_status_success) {                                                        \
            return hn_site_failure(site, result);                                                  \
        }                                                                                          \
    } while (0)

static inline enum xnn_datatype hn_datatype(hn_type type) {
    return type == HN_FP32   ? xnn_datatype_fp32
           : type == HN_FP16 ? xnn_datatype_fp16
                             : xnn_datatype_qint8;
}

static inline struct xnn_quantization_params hn_quantisation(const hn_node *node) {
    return (struct xnn_quantization_params){node->format.zero_point, node->format.scale};
}

// For one output channel of a static int8 conv: the bias in the unit of its 32-bit sum,
int32_t hn_conv_bias_steps(const hn_node *node, size_t channel);
// and the factor from that unit to the result's.
float hn_conv_rescale(const hn_node *node, size_t channel);

hn_prepare hn_prepare_attention;
hn_prepare hn_prepare_binary;
hn_prepare hn_prepare_concat;
hn_prepare hn_prepare_conv;
hn_prepare hn_prepare_convert;
hn_prepare hn_prepare_plain_unary; // For the functions that XNNPACK lacks.
hn_prepare hn_prepare_layer_norm;
hn_prepare hn_prepare_lookup; // Any function from int8 to int8.
hn_prepare hn_prepare_matmul;
hn_prepare hn_prepare_max_pool;
hn_prepare hn_prepare_mean;
hn_prepare hn_prepare_pad;
hn_prepare hn_prepare_scaled_activation;
hn_prepare hn_prepare_slice;
hn_prepare hn_prepare_softmax;
hn_prepare hn_prepare_transpose;
hn_prepare hn_prepare_unary;

#endif
