// Operators that work on each element alone, or on each pair.
#include "runtime/ops/ops.h"

static void *element(hn_place place, size_t index) {
    return (char *)place.data + index * hn_type_size(place.type);
}

// From `in` to `out`, which have as many elements as the node's result.
static hunch_status add_unary(const hn_site *site, enum xnn_unary_operator function, hn_place in,
                              hn_place out) {
    const hn_node *node = site->node;
    union xnn_unary_params params = {.clamp = {node->clamp.low, node->clamp.high}};
    if (function == xnn_unary_leaky_relu) {
        params.leaky_relu.negative_slope = node->attributes.parameter;
    }
    const struct xnn_quantization_params to = hn_quantisation(node);
    const struct xnn_quantization_params from =
        function == xnn_unary_convert ? hn_quantisation(node->inputs[0]) : to;
    const size_t channels = hn_shape_channels(node->shape);
    const size_t rows = hn_shape_rows(node->shape);
    xnn_operator_t *ops = NULL;
    size_t count = 0;
    HN_TRY(hn_site_add_operators(site, rows, &ops, &count));
    for (size_t i = 0; i < count; i++) {
        const hn_span share = hn_deal(rows, i, count);
        HN_XNN(site, xnn_create_unary_elementwise_nc(function, hn_datatype(in.type),
                                                     hn_datatype(out.type), &params, &from, &to, 0,
                                                     &ops[i]));
        HN_XNN(site, xnn_reshape_unary_elementwise_nc(ops[i], share.count, channels, channels,
                                                      channels, site->pool));
        HN_XNN(site, xnn_setup_unary_elementwise_nc(ops[i], element(in, share.first * channels),
                                                    element(out, share.first * channels)));
    }
    return HUNCH_OK;
}

typedef struct operand {
    const hn_node *like; // For its shape and scale.
    hn_place place;
} operand;

typedef struct slab {
    hn_shape shape;
    void *data;
} slab;

// The part of an operand that goes with a share of the result along its outermost `axis`.
static slab slab_of(operand x, size_t rank, size_t axis, hn_span share) {
    slab part = {hn_shape_widen(x.like->shape, rank), x.place.data};
    if (part.shape.dims[axis] > 1) {
        part.data = element(x.place, share.first * hn_shape_span(part.shape, axis + 1, rank));
        part.shape.dims[axis] = share.count;
    }
    return part;
}

static hunch_status add_binary(const hn_site *site, enum xnn_binary_operator function, operand a,
                               operand b) {
    const struct xnn_quantization_params scales[] = {
        hn_quantisation(a.like), hn_quantisation(b.like), hn_quantisation(site->node)};
    const hn_shape shape = hn_shape_widen(site->node->shape, 1);
    size_t axis = 0;
    while (axis + 1 < shape.rank && shape.dims[axis] == 1) {
        axis++;
    }
    xnn_operator_t *ops = NULL;
    size_t count = 0;
    HN_TRY(hn_site_add_operators(site, shape.dims[axis], &ops, &count));
    for (size_t i = 0; i < count; i++) {
        const hn_span share = hn_deal(shape.dims[axis], i, count);
        const slab x = slab_of(a, shape.rank, axis, share);
        const slab y = slab_of(b, shape.rank, axis, share);
        const slab out = slab_of((operand){site->node, site->out}, shape.rank, axis, share);
        HN_XNN(site,
               xnn_create_binary_elementwise_nd(function, hn_datatype(site->out.type), &scales[0],
                                                &scales[1], &scales[2], 0, &ops[i]));
        HN_XNN(site, xnn_reshape_binary_elementwise_nd(ops[i], shape.rank, x.shape.dims, shape.rank,
                                                       y.shape.dims, site->pool));
        HN_XNN(site, xnn_setup_binary_elementwise_nd(ops[i], x.data, y.data, out.data));
    }
    return HUNCH_OK;
}

// An int8 result saturates, and its range is usually chosen so that this does the clamping.
static bool needs_clamp(const hn_node *node) {
    if (node->format.type != HN_INT8) {
        return hn_node_is_clamped(node);
    }
    return hn_quantise(node->clamp.low, node->format) > INT8_MIN ||
           hn_quantise(node->clamp.high, node->format) < INT8_MAX;
}

hunch_status hn_prepare_binary(const hn_site *site) {
    static const enum xnn_binary_operator functions[] = {
        [HN_OP_ADD] = xnn_binary_add,           [HN_OP_SUBTRACT] = xnn_binary_subtract,
        [HN_OP_MULTIPLY] = xnn_binary_multiply, [HN_OP_DIVIDE] = xnn_binary_divide,
        [HN_OP_MINIMUM] = xnn_binary_minimum,   [HN_OP_MAXIMUM] = xnn_binary_maximum,
    };
    const hn_node *node = site->node;
    HN_TRY(add_binary(site, functions[node->op], (operand){node->inputs[0], hn_site_input(site, 0)},
                      (operand){node->inputs[1], hn_site_input(site, 1)}));
    return needs_clamp(node) ? add_unary(site, xnn_unary_clamp, site->out, site->out) : HUNCH_OK;
}

static hunch_status add_silu(const hn_site *site) {
    const hn_place x = hn_site_input(site, 0);
    hn_place gate = x;
    HN_TRY(hn_site_scratch(site, hn_shape_count(site->node->shape) * hn_type_size(x.type),
                           &gate.data));
    HN_TRY(add_unary(site, xnn_unary_sigmoid, x, gate));
    return add_binary(site, xnn_binary_multiply, (operand){site->node, x},
                      (operand){site->node, gate});
}

typedef struct plain_job {
    hn_node node;
    const float *in;
    float *out;
} plain_job;

static void plain_task(void *context, hn_span elements, hn_worker *worker) {
    (void)worker;
    const plain_job *job = context;
    for (size_t i = elements.first; i < elements.first + elements.count; i++) {
        job->out[i] = hn_unary(&job->node, job->in[i]);
    }
}

hunch_status hn_prepare_plain_unary(const hn_site *site) {
    plain_job job = {*site->node, hn_site_input(site, 0).data, site->out.data};
    const size_t count = hn_shape_count(site->node->shape);
    return hn_site_add_job(site, (hn_job){plain_task, &job, .count = count, .grain = 1024},
                           sizeof job);
}

hunch_status hn_prepare_unary(const hn_site *site) {
    static const enum xnn_unary_operator functions[] = {
        [HN_OP_CLAMP] = xnn_unary_clamp,      [HN_OP_LEAKY_RELU] = xnn_unary_leaky_relu,
        [HN_OP_SIGMOID] = xnn_unary_sigmoid,  [HN_OP_TANH] = xnn_unary_tanh,
        [HN_OP_GELU] = xnn_unary_gelu,        [HN_OP_HARDSWISH] = xnn_unary_hardswish,
        [HN_OP_EXP] = xnn_unary_exp,          [HN_OP_ABS] = xnn_unary_abs,
        [HN_OP_SQRT] = xnn_unary_square_root,
    };
    if (site->node->op == HN_OP_SILU) {
        return add_silu(site);
    }
    return add_unary(site, functions[site->node->op], hn_site_input(site, 0), site->out);
}

hunch_status hn_prepare_convert(const hn_site *site) {
    const hn_place x = hn_site_input(site, 0);
    return x.type != site->out.type ? add_unary(site, xnn_unary_convert, x, site->out) : HUNCH_OK;
}
