#include "runtime/ops/ops.h"

hunch_status hn_prepare_softmax(const hn_site *site) {
    const size_t channels = hn_shape_channels(site->node->shape);
    xnn_operator_t *op = NULL;
    HN_TRY(hn_site_add_operator(site, &op));
    HN_XNN(site, xnn_create_softmax_nc_f32(0, op));
    HN_XNN(site, xnn_reshape_softmax_nc_f32(*op, channels, channels, channels,
                                            hn_shape_rows(site->node->shape), site->pool));
    HN_XNN(site, xnn_setup_softmax_nc_f32(*op, hn_site_input(site, 0).data, site->out.data));
    return HUNCH_OK;
}
