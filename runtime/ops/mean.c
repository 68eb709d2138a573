// The mean over one axis. It goes from int8 straight to fp32, so pooled features are rounded once.
#include "core/simd.h"
#include "runtime/kernels/kernels.h"
#include "runtime/ops/ops.h"

// The input is [blocks][length][inner], and the output is [blocks][inner].
typedef struct mean {
    const void *in;
    float *out;
    size_t length, inner;
    hn_format format;
    const hn_kernels *kernels;
} mean;

HN_VECTORISED static void sum_floats(const float *in, size_t length, size_t inner,
                                     float *restrict sums) {
    for (size_t i = 0; i < length; i++) {
        for (size_t j = 0; j < inner; j++) {
            sums[j] += in[i * inner + j];
        }
    }
}

HN_VECTORISED static void sum_steps(const int8_t *in, int zero_point, size_t length, size_t inner,
                                    float *restrict sums) {
    for (size_t i = 0; i < length; i++) {
        for (size_t j = 0; j < inner; j++) {
            sums[j] += (float)(in[i * inner + j] - zero_point);
        }
    }
}

static void average_blocks(void *context, hn_span blocks, hn_worker *worker) {
    (void)worker;
    const mean *job = context;
    const bool int8 = job->format.type == HN_INT8;
    const float factor = (int8 ? job->format.scale : 1) / (float)job->length;
    for (size_t block = blocks.first; block < blocks.first + blocks.count; block++) {
        const size_t start = block * job->length * job->inner;
        float *out = job->out + block * job->inner;
        for (size_t j = 0; j < job->inner; j++) {
            out[j] = 0;
        }
        if (job->kernels) {
            job->kernels->total_rows((const int8_t *)job->in + start, job->length, job->inner,
                                     job->format.zero_point, out);
        } else if (int8) {
            sum_steps((const int8_t *)job->in + start, job->format.zero_point, job->length,
                      job->inner, out);
        } else {
            sum_floats((const float *)job->in + start, job->length, job->inner, out);
        }
        for (size_t j = 0; j < job->inner; j++) {
            out[j] *= factor;
        }
    }
}

hunch_status hn_prepare_mean(const hn_site *site) {
    const hn_node *x = site->node->inputs[0];
    const size_t axis = site->node->attributes.axis;
    mean job = {
        .in = hn_site_input(site, 0).data,
        .out = site->out.data,
        .length = x->shape.dims[axis],
        .inner = hn_shape_span(x->shape, axis + 1, x->shape.rank),
        .format = x->format,
        .kernels = site->method.kernels,
    };
    return hn_site_add_job(
        site, (hn_job){average_blocks, &job, .count = hn_shape_span(x->shape, 0, axis), .grain = 1},
        sizeof job);
}
