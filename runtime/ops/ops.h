// Turning a node into steps. An operator is one function here and one row in program.c's table.
#ifndef HUNCH_RUNTIME_OPS_OPS_H
#define HUNCH_RUNTIME_OPS_OPS_H

#include <xnnpack.h>

#include "runtime/program.h"

// One node, and all that its operator needs to add the steps that compute it.
typedef struct hn_site {
    const hn_node *node;
    hn_place out; // Only conv and max_pool meet a stride that is not the channel count.
    const hn_place *places;
    pthreadpool_t pool;
    hn_arena *arena; // Lives as long as the program.
    hn_program *program;
    hunch_error *error;
} hn_site;

static inline hn_place hn_site_input(const hn_site *site, size_t index) {
    return site->places[site->node->inputs[index]->index];
}

// Adds a step that runs an XNNPACK operator, and gives the empty slot to create it in. The program
// deletes whatever the slot holds.
hunch_status hn_site_add_operator(const hn_site *site, xnn_operator_t **slot);

// The same for a product of two computed matrices. The caller fills in `workspace` too, and it is
// zeroed before each run: XNNPACK packs the right-hand matrix there without writing the padding,
// which its kernels for AMD's Zen 1 and some Exynos cores read.
typedef struct hn_workspace {
    void *data;
    size_t size;
} hn_workspace;

hunch_status hn_site_add_product(const hn_site *site, xnn_operator_t **slot,
                                 hn_workspace **workspace);

// Adds a step that shares `count` items among the threads, at least `grain` at a time. The task
// gets a copy of the `size` bytes at `context`.
typedef struct hn_job {
    void (*task)(void *context, size_t first, size_t count);
    const void *context;
    size_t size;
    size_t count, grain;
} hn_job;

hunch_status hn_site_add_job(const hn_site *site, hn_job job);

// Working memory for this node's steps. Other nodes overwrite it.
hunch_status hn_site_scratch(const hn_site *site, size_t size, void **scratch);

hunch_status hn_site_failure(const hn_site *site, enum xnn_status status);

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

typedef hunch_status hn_prepare(const hn_site *site);

hn_prepare hn_prepare_attention;
hn_prepare hn_prepare_binary;
hn_prepare hn_prepare_concat;
hn_prepare hn_prepare_conv;
hn_prepare hn_prepare_convert;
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
