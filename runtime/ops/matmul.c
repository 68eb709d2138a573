#include "runtime/ops/ops.h"

hunch_status hn_prepare_matmul(const hn_site *site) {
    const hn_shape a = hn_shape_widen(site->node->inputs[0]->shape, 3);
    const hn_shape b = hn_shape_widen(site->node->inputs[1]->shape, 3);
    const size_t batch_rank = a.rank - 2;
    size_t alignment = 0;
    hn_workspace *workspace = NULL;
    xnn_operator_t *op = NULL;
    HN_TRY(hn_site_add_product(site, &op, &workspace));
    HN_XNN(site, xnn_create_batch_matrix_multiply_nc_f32(0, op));
    HN_XNN(site, xnn_reshape_batch_matrix_multiply_nc_f32(
                     *op, batch_rank, a.dims, b.dims, a.dims[batch_rank], a.dims[batch_rank + 1],
                     b.dims[batch_rank + 1], &workspace->size, &alignment, site->pool));
    HN_TRY(hn_site_scratch(site, workspace->size, &workspace->data));
    HN_XNN(site,
           xnn_setup_batch_matrix_multiply_nc_f32(*op, workspace->data, hn_site_input(site, 0).data,
                                                  hn_site_input(site, 1).data, site->out.data));
    return HUNCH_OK;
}
