// int8 max pooling. XNNPACK's takes 16 channels at a time.
#include "runtime/kernels/drivers.h"

typedef struct max_pool {
    const hn_kernels *kernels;
    const hn_node *node;
    const int8_t *in;
    hn_place out;
} max_pool;

// The part of the input's height (axis 0) or width (1) under an output's window.
static hn_span span_under(const hn_node *node, size_t axis, size_t output) {
    const hn_attributes *a = &node->attributes;
    const size_t start = output * a->stride[axis];
    const size_t padding = a->before[axis + 1];
    const size_t first = hn_most(start, padding) - padding;
    const size_t end =
        hn_least(start + a->window[axis] - padding, node->inputs[0]->shape.dims[axis + 1]);
    return (hn_span){first, end - first};
}

static void pool_lines(void *context, hn_span outputs, hn_worker *worker) {
    (void)worker;
    const max_pool job = *(const max_pool *)context;
    const size_t width = job.node->shape.dims[2];
    hn_window window = {.channels = job.node->shape.dims[3]};
    window.pitch = job.node->inputs[0]->shape.dims[2] * window.channels;
    for (size_t y = outputs.first; y < outputs.first + outputs.count; y++) {
        const hn_span lines = span_under(job.node, 0, y);
        window.height = lines.count;
        for (size_t x = 0; x < width; x++) {
            const hn_span columns = span_under(job.node, 1, x);
            window.first = job.in + lines.first * window.pitch + columns.first * window.channels;
            window.width = columns.count;
            job.kernels->pool(&window, (int8_t *)job.out.data + (y * width + x) * job.out.stride);
        }
    }
}

hunch_status hn_drive_max_pool(const hn_site *site) {
    max_pool job = {site->method.kernels, site->node, hn_site_input(site, 0).data, site->out};
    const size_t lines = site->node->shape.dims[1];
    return hn_site_add_job(site, (hn_job){pool_lines, &job, .count = lines, .grain = 1},
                           sizeof job);
}
