// Convolutions and dense layers through XNNPACK: float, int8 and dynamic int8.
#include <stdlib.h>

#include "core/half.h"
#include "runtime/ops/ops.h"

// The arguments that open each of XNNPACK's calls to create a convolution.
#define GEOMETRY(site, a, c)                                                                       \
    (a)->before[1], (a)->after[2], (a)->after[1], (a)->before[2], (c).kernel_height,               \
        (c).kernel_width, (a)->stride[0], (a)->stride[1], (a)->dilation[0], (a)->dilation[1],      \
        (c).groups, (c).inputs / (c).groups, (c).outputs / (c).groups, (c).inputs,                 \
        (site)->out.stride

// The input as NHWC. A pointwise input of another rank is one long row of pixels.
static hn_shape image_shape(const hn_node *node) {
    const hn_shape shape = node->inputs[0]->shape;
    return shape.rank == 4 ? shape : HN_SHAPE(1, 1, hn_shape_rows(shape), hn_shape_channels(shape));
}

typedef enum xnn_status reshape_call(xnn_operator_t, size_t, size_t, size_t, size_t *, size_t *,
                                     size_t *, size_t *, pthreadpool_t);

// XNNPACK asks for a workspace only with flags and kernels that are not used here.
static hunch_status reshape(const hn_site *site, reshape_call *call, xnn_operator_t op) {
    const hn_shape x = image_shape(site->node);
    size_t workspace = 0;
    size_t alignment = 0;
    HN_XNN(site, call(op, x.dims[0], x.dims[1], x.dims[2], &workspace, &alignment, NULL, NULL,
                      site->pool));
    return workspace ? hn_site_failure(site, xnn_status_unsupported_parameter) : HUNCH_OK;
}

static hunch_status add_float(const hn_site *site, const float *weights) {
    const hn_node *node = site->node;
    const hn_conv c = hn_conv_of(node);
    const void *x = hn_site_input(site, 0).data;
    const float *bias = node->inputs[2]->data;
    xnn_operator_t *op = NULL;
    HN_TRY(hn_site_add_operator(site, &op));
    if (site->out.type == HN_FP16) {
        HN_XNN(site, xnn_create_convolution2d_nhwc_f16(
                         GEOMETRY(site, &node->attributes, c), weights, bias, node->clamp.low,
                         node->clamp.high, XNN_FLAG_FP32_STATIC_WEIGHTS, NULL, NULL, op));
        HN_TRY(reshape(site, xnn_reshape_convolution2d_nhwc_f16, *op));
        HN_XNN(site, xnn_setup_convolution2d_nhwc_f16(*op, NULL, x, site->out.data));
    } else {
        HN_XNN(site, xnn_create_convolution2d_nhwc_f32(GEOMETRY(site, &node->attributes, c),
                                                       weights, bias, node->clamp.low,
                                                       node->clamp.high, 0, NULL, NULL, op));
        HN_TRY(reshape(site, xnn_reshape_convolution2d_nhwc_f32, *op));
        HN_XNN(site, xnn_setup_convolution2d_nhwc_f32(*op, NULL, x, site->out.data));
    }
    return HUNCH_OK;
}

static hunch_status add_widened(const hn_site *site, hn_arena *temporary) {
    const hn_node *weights = site->node->inputs[1];
    float *wide = NULL;
    HN_TRY(HN_ALLOC(temporary, wide, hn_shape_count(weights->shape), site->error));
    hn_halves_to_floats(weights->data, wide, hn_shape_count(weights->shape));
    return add_float(site, wide);
}

static float scale_of(const hn_node *node, size_t channel) {
    return ((const float *)node->inputs[3]->data)[channel];
}

int32_t hn_conv_bias_steps(const hn_node *node, size_t channel) {
    const double unit = (double)node->inputs[0]->format.scale * scale_of(node, channel);
    const double steps = ((const float *)node->inputs[2]->data)[channel] / unit;
    return (int32_t)lrint(fmax(fmin(steps, 0x1p30), -0x1p30));
}

float hn_conv_rescale(const hn_node *node, size_t channel) {
    return node->inputs[0]->format.scale * scale_of(node, channel) / node->format.scale;
}

static hunch_status add_int8(const hn_site *site, hn_arena *temporary) {
    const hn_node *node = site->node;
    const hn_conv c = hn_conv_of(node);
    const hn_format in = node->inputs[0]->format;
    const hn_format out = node->format;
    const float *scales = node->inputs[3]->data;
    int32_t *steps = NULL;
    HN_TRY(HN_ALLOC(temporary, steps, c.outputs, site->error));
    for (size_t i = 0; i < c.outputs; i++) {
        steps[i] = hn_conv_bias_steps(node, i);
    }
    xnn_operator_t *op = NULL;
    HN_TRY(hn_site_add_operator(site, &op));
    HN_XNN(site, xnn_create_convolution2d_nhwc_qs8_qc8w(
                     GEOMETRY(site, &node->attributes, c), (int8_t)in.zero_point, in.scale, scales,
                     node->inputs[1]->data, steps, (int8_t)out.zero_point, out.scale,
                     hn_quantise(node->clamp.low, out), hn_quantise(node->clamp.high, out), 0, NULL,
                     NULL, op));
    HN_TRY(reshape(site, xnn_reshape_convolution2d_nhwc_qs8_qc8w, *op));
    HN_XNN(site, xnn_setup_convolution2d_nhwc_qs8_qc8w(*op, NULL, hn_site_input(site, 0).data,
                                                       site->out.data));
    return HUNCH_OK;
}

// The input in int8, with a scale and a zero point for each row.
typedef struct dynamic_input {
    int8_t *data;
    struct xnn_quantization_params *ranges;
} dynamic_input;

static hunch_status quantise_rows(const hn_site *site, size_t rows, dynamic_input *x) {
    const size_t count = hn_shape_count(site->node->inputs[0]->shape);
    const size_t length = count / rows;
    xnn_operator_t *op = NULL;
    HN_TRY(hn_site_scratch(site, count, (void **)&x->data));
    HN_TRY(HN_ALLOC(site->arena, x->ranges, rows + XNN_EXTRA_QUANTIZATION_PARAMS, site->error));
    HN_TRY(hn_site_add_operator(site, &op));
    HN_XNN(site, xnn_create_convert_nc_f32_qd8(0, op));
    HN_XNN(site, xnn_reshape_convert_nc_f32_qd8(*op, rows, length, length, length, site->pool));
    HN_XNN(site,
           xnn_setup_convert_nc_f32_qd8(*op, hn_site_input(site, 0).data, x->data, x->ranges));
    return HUNCH_OK;
}

// A dense layer gets a range for each pixel or token. A window spans pixels, so it gets one in all.
static hunch_status add_dynamic(const hn_site *site) {
    const hn_node *node = site->node;
    const hn_conv c = hn_conv_of(node);
    const bool dense = c.pointwise && c.groups == 1;
    const size_t rows = dense ? hn_shape_rows(node->shape) : image_shape(node).dims[0];
    const int8_t *weights = node->inputs[1]->data;
    const float *bias = node->inputs[2]->data;
    const float *scales = node->inputs[3]->data;
    dynamic_input x = {0};
    xnn_operator_t *op = NULL;
    HN_TRY(quantise_rows(site, rows, &x));
    HN_TRY(hn_site_add_operator(site, &op));
    if (dense) {
        HN_XNN(site, xnn_create_fully_connected_nc_qd8_f32_qc8w(
                         c.inputs, c.outputs, c.inputs, site->out.stride, scales, weights, bias,
                         node->clamp.low, node->clamp.high, 0, NULL, NULL, op));
        HN_XNN(site, xnn_reshape_fully_connected_nc_qd8_f32_qc8w(*op, rows, site->pool));
        HN_XNN(site,
               xnn_setup_fully_connected_nc_qd8_f32_qc8w(*op, x.data, site->out.data, x.ranges));
    } else {
        HN_XNN(site, xnn_create_convolution2d_nhwc_qd8_f32_qc8w(
                         GEOMETRY(site, &node->attributes, c), scales, weights, bias,
                         node->clamp.low, node->clamp.high, 0, NULL, NULL, op));
        HN_TRY(reshape(site, xnn_reshape_convolution2d_nhwc_qd8_f32_qc8w, *op));
        HN_XNN(site, xnn_setup_convolution2d_nhwc_qd8_f32_qc8w(*op, NULL, x.data, site->out.data,
                                                               x.ranges));
    }
    return HUNCH_OK;
}

hunch_status hn_prepare_conv(const hn_site *site) {
    const hn_node *weights = site->node->inputs[1];
    hn_arena temporary = {0};
    const hunch_status status = weights->format.type == HN_FP32   ? add_float(site, weights->data)
                                : weights->format.type == HN_FP16 ? add_widened(site, &temporary)
                                : site->out.type == HN_INT8       ? add_int8(site, &temporary)
                                                                  : add_dynamic(site);
    hn_arena_free(&temporary);
    return status;
}
