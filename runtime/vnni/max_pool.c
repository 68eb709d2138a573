// int8 max pooling. XNNPACK's takes 16 channels at a time.
#include "runtime/vnni/vector.h"
#include "runtime/vnni/vnni.h"

typedef struct max_pool {
    const hn_node *node;
    const int8_t *in;
    hn_place out;
} max_pool;

typedef struct span {
    size_t first, end;
} span;

// The part of the input's height (axis 0) or width (1) under an output's window.
static span span_under(const hn_node *node, size_t axis, size_t output) {
    const hn_attributes *a = &node->attributes;
    const size_t start = output * a->stride[axis];
    const size_t padding = a->before[axis + 1];
    return (span){
        start > padding ? start - padding : 0,
        hn_least(start + a->window[axis] - padding, node->inputs[0]->shape.dims[axis + 1])};
}

static void pool_lines(void *context, size_t first, size_t count) {
    const max_pool job = *(const max_pool *)context;
    const size_t in_width = job.node->inputs[0]->shape.dims[2];
    const size_t width = job.node->shape.dims[2];
    const size_t channels = job.node->shape.dims[3];
    for (size_t y = first; y < first + count; y++) {
        const span lines = span_under(job.node, 0, y);
        for (size_t x = 0; x < width; x++) {
            const span columns = span_under(job.node, 1, x);
            int8_t *out = (int8_t *)job.out.data + (y * width + x) * job.out.stride;
            for (size_t c = 0; c < channels; c += HN_VECTOR_BYTES) {
                const __mmask64 present = hn_first(channels - c);
                __m512i most = _mm512_set1_epi8(INT8_MIN);
                for (size_t i = lines.first; i < lines.end; i++) {
                    for (size_t j = columns.first; j < columns.end; j++) {
                        const int8_t *in = job.in + (i * in_width + j) * channels + c;
                        most = _mm512_max_epi8(most, _mm512_maskz_loadu_epi8(present, in));
                    }
                }
                _mm512_mask_storeu_epi8(out + c, present, most);
            }
        }
    }
}

hunch_status hn_vnni_max_pool(const hn_site *site) {
    const max_pool job = {site->node, hn_site_input(site, 0).data, site->out};
    return hn_site_add_job(site,
                           (hn_job){pool_lines, &job, sizeof job, site->node->shape.dims[1], 1});
}
