// Attention in fp32, as a chain of XNNPACK's operators.
#include "runtime/ops/ops.h"

// From [rows][columns][depth] to [columns][rows][depth].
static hunch_status add_swap(const hn_site *site, size_t rows, size_t columns, xnn_operator_t *op) {
    const size_t dims[] = {rows, columns, site->node->shape.dims[2]};
    xnn_operator_t *slot = NULL;
    HN_TRY(hn_site_add_operator(site, &slot));
    HN_XNN(site, xnn_create_transpose_nd_x32(0, slot));
    HN_XNN(site,
           xnn_reshape_transpose_nd_x32(*op = *slot, 3, dims, (size_t[]){1, 0, 2}, site->pool));
    return HUNCH_OK;
}

static hunch_status add_scaling(const hn_site *site, xnn_operator_t *op) {
    const size_t count = hn_shape_count(site->node->shape);
    xnn_operator_t *slot = NULL;
    HN_TRY(hn_site_add_operator(site, &slot));
    HN_XNN(site, xnn_create_binary_elementwise_nd(xnn_binary_multiply, xnn_datatype_fp32, NULL,
                                                  NULL, NULL, 0, slot));
    HN_XNN(site, xnn_reshape_binary_elementwise_nd(*op = *slot, 1, &count, 0, NULL, site->pool));
    return HUNCH_OK;
}

// Queries times keys, or else weights times values.
static hunch_status add_product(const hn_site *site, bool keys, hn_workspace **workspace,
                                xnn_operator_t *op) {
    const size_t tokens = site->node->shape.dims[0];
    const size_t heads = site->node->shape.dims[1];
    const size_t depth = site->node->shape.dims[2];
    size_t alignment = 0;
    xnn_operator_t *slot = NULL;
    HN_TRY(hn_site_add_product(site, &slot, workspace));
    HN_XNN(site, xnn_create_batch_matrix_multiply_nc_f32(keys ? XNN_FLAG_TRANSPOSE_B : 0, slot));
    HN_XNN(site,
           xnn_reshape_batch_matrix_multiply_nc_f32(*op = *slot, 1, &heads, &heads, tokens,
                                                    keys ? depth : tokens, keys ? tokens : depth,
                                                    &(*workspace)->size, &alignment, site->pool));
    return HUNCH_OK;
}

static hunch_status add_softmax(const hn_site *site, xnn_operator_t *op) {
    const size_t tokens = site->node->shape.dims[0];
    xnn_operator_t *slot = NULL;
    HN_TRY(hn_site_add_operator(site, &slot));
    HN_XNN(site, xnn_create_softmax_nc_f32(0, slot));
    HN_XNN(site, xnn_reshape_softmax_nc_f32(*op = *slot, tokens, tokens, tokens,
                                            tokens * site->node->shape.dims[1], site->pool));
    return HUNCH_OK;
}

hunch_status hn_prepare_attention(const hn_site *site) {
    const size_t tokens = site->node->shape.dims[0];
    const size_t heads = site->node->shape.dims[1];
    const size_t count = hn_shape_count(site->node->shape);
    struct {
        xnn_operator_t split, scale, score, weigh, mix, join;
    } ops = {0};
    hn_workspace *keys = NULL;
    hn_workspace *values = NULL;
    HN_TRY(add_swap(site, tokens, 3 * heads, &ops.split));
    HN_TRY(add_scaling(site, &ops.scale));
    HN_TRY(add_product(site, true, &keys, &ops.score));
    HN_TRY(add_softmax(site, &ops.weigh));
    HN_TRY(add_product(site, false, &values, &ops.mix));
    HN_TRY(add_swap(site, heads, tokens, &ops.join));

    const size_t packed = keys->size > values->size ? keys->size : values->size;
    float *workspace = NULL;
    HN_TRY(hn_site_scratch(site, packed + (3 * count + heads * tokens * tokens) * sizeof(float),
                           (void **)&workspace));
    keys->data = values->data = workspace;
    float *q = workspace + packed / sizeof(float); // The results take its place.
    float *scores = q + 3 * count;
    HN_XNN(site, xnn_setup_transpose_nd_x32(ops.split, hn_site_input(site, 0).data, q));
    HN_XNN(site,
           xnn_setup_binary_elementwise_nd(ops.scale, q, &site->node->attributes.parameter, q));
    HN_XNN(site,
           xnn_setup_batch_matrix_multiply_nc_f32(ops.score, workspace, q, q + count, scores));
    HN_XNN(site, xnn_setup_softmax_nc_f32(ops.weigh, scores, scores));
    HN_XNN(site,
           xnn_setup_batch_matrix_multiply_nc_f32(ops.mix, workspace, scores, q + 2 * count, q));
    HN_XNN(site, xnn_setup_transpose_nd_x32(ops.join, q, site->out.data));
    return HUNCH_OK;
}
