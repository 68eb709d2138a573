// (x - mean) / sqrt(variance + epsilon) * gain + bias, a row at a time. XNNPACK has none.
#include "core/simd.h"
#include "runtime/ops/ops.h"

enum {
    LANES = 16, // Partial sums. Fixed, so that every CPU adds in the same order.
};

typedef struct layer_norm {
    const float *in, *gain, *bias;
    float *out;
    size_t channels;
    float epsilon;
} layer_norm;

// The mean of (x - centre), or of its square.
HN_INLINE float moment(const float *x, size_t count, float centre, bool squared) {
    float sums[LANES] = {0};
    float total = 0;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        for (size_t lane = 0; lane < LANES; lane++) {
            const float d = x[i + lane] - centre;
            sums[lane] += squared ? d * d : d;
        }
    }
    for (; i < count; i++) {
        const float d = x[i] - centre;
        total += squared ? d * d : d;
    }
    for (size_t lane = 0; lane < LANES; lane++) {
        total += sums[lane];
    }
    return total / (float)count;
}

HN_VECTORISED static void normalise_rows(void *context, hn_span rows, hn_worker *worker) {
    (void)worker;
    const layer_norm job = *(const layer_norm *)context;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        const float *x = job.in + row * job.channels;
        float *out = job.out + row * job.channels;
        const float mean = moment(x, job.channels, 0, false);
        const float factor = 1 / sqrtf(moment(x, job.channels, mean, true) + job.epsilon);
        for (size_t c = 0; c < job.channels; c++) {
            out[c] = (x[c] - mean) * factor * job.gain[c] + job.bias[c];
        }
    }
}

hunch_status hn_prepare_layer_norm(const hn_site *site) {
    const hn_node *node = site->node;
    layer_norm job = {
        .in = hn_site_input(site, 0).data,
        .gain = node->inputs[1]->data,
        .bias = node->inputs[2]->data,
        .out = site->out.data,
        .channels = hn_shape_channels(node->shape),
        .epsilon = node->attributes.parameter,
    };
    return hn_site_add_job(
        site, (hn_job){normalise_rows, &job, .count = hn_shape_rows(node->shape), .grain = 8},
        sizeof job);
}
