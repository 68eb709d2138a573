#include "runtime/ops/ops.h"

// The arguments that open each of XNNPACK's calls to create a pooling, and to reshape it.
#define WINDOW(a)                                                                                  \
    (a)->before[1], (a)->after[2], (a)->after[1], (a)->before[2], (a)->window[0], (a)->window[1],  \
        (a)->stride[0], (a)->stride[1], 1, 1
#define SIZES(site, x)                                                                             \
    (x)[0], (x)[1], (x)[2], (x)[3], (x)[3], (site)->out.stride, NULL, NULL, (site)->pool

hunch_status hn_prepare_max_pool(const hn_site *site) {
    const hn_attributes *a = &site->node->attributes;
    const size_t *dims = site->node->inputs[0]->shape.dims;
    const void *x = hn_site_input(site, 0).data;
    xnn_operator_t *op = NULL;
    HN_TRY(hn_site_add_operator(site, &op));
    if (site->out.type == HN_INT8) {
        HN_XNN(site, xnn_create_max_pooling2d_nhwc_s8(WINDOW(a), INT8_MIN, INT8_MAX, 0, op));
        HN_XNN(site, xnn_reshape_max_pooling2d_nhwc_s8(*op, SIZES(site, dims)));
        HN_XNN(site, xnn_setup_max_pooling2d_nhwc_s8(*op, x, site->out.data));
    } else if (site->out.type == HN_FP16) {
        HN_XNN(site, xnn_create_max_pooling2d_nhwc_f16(WINDOW(a), -INFINITY, INFINITY, 0, op));
        HN_XNN(site, xnn_reshape_max_pooling2d_nhwc_f16(*op, SIZES(site, dims)));
        HN_XNN(site, xnn_setup_max_pooling2d_nhwc_f16(*op, x, site->out.data));
    } else {
        HN_XNN(site, xnn_create_max_pooling2d_nhwc_f32(WINDOW(a), -INFINITY, INFINITY, 0, op));
        HN_XNN(site, xnn_reshape_max_pooling2d_nhwc_f32(*op, SIZES(site, dims)));
        HN_XNN(site, xnn_setup_max_pooling2d_nhwc_f32(*op, x, site->out.data));
    }
    return HUNCH_OK;
}
