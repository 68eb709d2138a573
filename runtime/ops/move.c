// Operators that only move elements. XNNPACK has a set of calls for each size of element.
#include "runtime/ops/ops.h"

#define CALLS(name, bits)                                                                          \
    { xnn_create_##name##_x##bits, xnn_reshape_##name##_x##bits, xnn_setup_##name##_x##bits }

// Declares `calls`, with the three functions for each hn_type.
#define CALLS_BY_TYPE(name)                                                                        \
    static const struct {                                                                          \
        __typeof__(xnn_create_##name##_x8) *create;                                                \
        __typeof__(xnn_reshape_##name##_x8) *reshape;                                              \
        __typeof__(xnn_setup_##name##_x8) *setup;                                                  \
    } calls[] = {                                                                                  \
        [HN_FP32] = CALLS(name, 32), [HN_FP16] = CALLS(name, 16), [HN_INT8] = CALLS(name, 8)}

hunch_status hn_prepare_transpose(const hn_site *site) {
    CALLS_BY_TYPE(transpose_nd);
    const hn_type type = site->out.type;
    const hn_shape x = site->node->inputs[0]->shape;
    xnn_operator_t *op = NULL;
    HN_TRY(hn_site_add_operator(site, &op));
    HN_XNN(site, calls[type].create(0, op));
    HN_XNN(site,
           calls[type].reshape(*op, x.rank, x.dims, site->node->attributes.order, site->pool));
    HN_XNN(site, calls[type].setup(*op, hn_site_input(site, 0).data, site->out.data));
    return HUNCH_OK;
}

hunch_status hn_prepare_slice(const hn_site *site) {
    CALLS_BY_TYPE(slice_nd);
    const hn_type type = site->out.type;
    const hn_node *node = site->node;
    const hn_shape x = node->inputs[0]->shape;
    xnn_operator_t *op = NULL;
    HN_TRY(hn_site_add_operator(site, &op));
    HN_XNN(site, calls[type].create(0, op));
    HN_XNN(site, calls[type].reshape(*op, x.rank, x.dims, node->attributes.before, node->shape.dims,
                                     site->pool));
    HN_XNN(site, calls[type].setup(*op, hn_site_input(site, 0).data, site->out.data));
    return HUNCH_OK;
}

hunch_status hn_prepare_pad(const hn_site *site) {
    CALLS_BY_TYPE(constant_pad_nd);
    const hn_type type = site->out.type;
    const hn_attributes *a = &site->node->attributes;
    const hn_shape x = site->node->inputs[0]->shape;
    const int32_t zero = type == HN_INT8 ? site->node->format.zero_point : 0; // Little-endian.
    xnn_operator_t *op = NULL;
    HN_TRY(hn_site_add_operator(site, &op));
    HN_XNN(site, calls[type].create(&zero, 0, op));
    HN_XNN(site, calls[type].reshape(*op, x.rank, x.dims, a->before, a->after, site->pool));
    HN_XNN(site, calls[type].setup(*op, hn_site_input(site, 0).data, site->out.data));
    return HUNCH_OK;
}

// The bytes that one index of the axes before `axis` stands for.
static size_t block_size(hn_shape shape, size_t axis, hn_type type) {
    return hn_shape_span(shape, axis, shape.rank) * hn_type_size(type);
}

hunch_status hn_prepare_concat(const hn_site *site) {
    const hn_node *node = site->node;
    const size_t axis = node->attributes.axis;
    const size_t blocks = hn_shape_span(node->shape, 0, axis);
    const size_t stride = block_size(node->shape, axis, site->out.type);
    char *to = site->out.data;
    for (size_t i = 0; i < node->input_count; i++) {
        const char *from = hn_site_input(site, i).data;
        const size_t size = block_size(node->inputs[i]->shape, axis, site->out.type);
        xnn_operator_t *ops = NULL;
        size_t count = 0;
        HN_TRY(from != to ? hn_site_add_operators(site, blocks, &ops, &count) : HUNCH_OK);
        for (size_t j = 0; j < count; j++) {
            const hn_span share = hn_deal(blocks, j, count);
            HN_XNN(site, xnn_create_copy_nc_x8(0, &ops[j]));
            HN_XNN(site,
                   xnn_reshape_copy_nc_x8(ops[j], share.count, size, size, stride, site->pool));
            HN_XNN(site, xnn_setup_copy_nc_x8(ops[j], from + share.first * size,
                                              to + share.first * stride));
        }
        to += size;
    }
    return HUNCH_OK;
}
