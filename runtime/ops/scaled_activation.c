// factor * f(gain * x + bias), with the three constants given for each channel. In int8 a table for
// each channel would not fit the cache, so f is computed.
#include "core/half.h"
#include "core/simd.h"
#include "runtime/kernels/kernels.h"
#include "runtime/ops/ops.h"

enum {
    BLOCK = 64, // Elements at a time, across the ends of rows.
};

// Adding this leaves a small number's nearest integer in the low bits.
#define ROUNDER 0x1.8p23F

typedef struct activation {
    const void *in;
    void *out;
    // These take in the int8 scales. They go round again for a block after the last channel.
    float *gain, *bias, *factor;
    size_t channels;
    float zero_point;
    bool int8, hard;
    const hn_kernels *kernels;
} activation;

HN_INLINE float clamp(float x, float low, float high) {
    return fminf(fmaxf(x, low), high);
}

// 2^x to one part in 10,000: the whole part goes into the exponent, and the rest through a cubic.
HN_INLINE float power_of_two(float x) {
    const hn_float_bits whole = {.value = x + ROUNDER};
    const float rest = x - (whole.value - ROUNDER);
    hn_float_bits power = {.value = 1 + rest * (0.693283F + rest * (0.242211F + rest * 0.055009F))};
    power.bits += whole.bits << 23;
    return power.value;
}

HN_INLINE float sigmoid(float x) {
    return 1 / (1 + power_of_two(clamp(x * (float)-M_LOG2E, -100, 100)));
}

HN_INLINE void activate_block(const activation *job, size_t at, size_t count) {
    const size_t channel = at % job->channels;
    const float *gain = job->gain + channel;
    const float *bias = job->bias + channel;
    const float *factor = job->factor + channel;
    float y[BLOCK]; // The input and the output may be the same memory.
    for (size_t i = 0; i < count; i++) {
        const float in =
            job->int8 ? (float)((const int8_t *)job->in)[at + i] : ((const float *)job->in)[at + i];
        const float x = in * gain[i] + bias[i];
        y[i] = x * factor[i] * (job->hard ? clamp(x * (1.0F / 6) + 0.5F, 0, 1) : sigmoid(x));
    }
    for (size_t i = 0; i < count; i++) {
        if (job->int8) {
            const float steps = clamp(y[i] + job->zero_point, INT8_MIN, INT8_MAX);
            ((uint8_t *)job->out)[at + i] = (uint8_t)(hn_float_bits){.value = steps + ROUNDER}.bits;
        } else {
            ((float *)job->out)[at + i] = y[i];
        }
    }
}

HN_VECTORISED static void activate(void *context, hn_span left, hn_worker *worker) {
    (void)worker;
    const activation job = *(const activation *)context;
    for (; left.count >= BLOCK; left.first += BLOCK, left.count -= BLOCK) {
        activate_block(&job, left.first, BLOCK);
    }
    activate_block(&job, left.first, left.count);
}

static void activate_with_kernels(void *context, hn_span elements, hn_worker *worker) {
    const activation *job = context;
    const size_t whole = elements.count - elements.count % hn_vector_bytes(job->kernels);
    job->kernels->hardswish(&(hn_scaled_steps){(const int8_t *)job->in + elements.first,
                                               (int8_t *)job->out + elements.first, whole,
                                               elements.first % job->channels, job->channels,
                                               job->gain, job->bias, job->factor, job->zero_point});
    activate(context, (hn_span){elements.first + whole, elements.count - whole}, worker);
}

hunch_status hn_prepare_scaled_activation(const hn_site *site) {
    const hn_node *node = site->node;
    const bool int8 = node->format.type == HN_INT8;
    const hn_format from = int8 ? node->inputs[0]->format : (hn_format){.scale = 1};
    activation job = {
        .in = hn_site_input(site, 0).data,
        .out = site->out.data,
        .channels = hn_shape_channels(node->shape),
        .zero_point = (float)node->format.zero_point,
        .int8 = int8,
        .hard = node->op == HN_OP_SCALED_HARDSWISH,
        .kernels = site->method.kernels,
    };
    HN_TRY(HN_ALLOC(site->arena, job.gain, job.channels + BLOCK, site->error));
    HN_TRY(HN_ALLOC(site->arena, job.bias, job.channels + BLOCK, site->error));
    HN_TRY(HN_ALLOC(site->arena, job.factor, job.channels + BLOCK, site->error));
    const float *gain = node->inputs[1]->data;
    const float *bias = node->inputs[2]->data;
    const float *factor = node->inputs[3]->data;
    for (size_t i = 0; i < job.channels + BLOCK; i++) {
        const size_t c = i % job.channels;
        job.gain[i] = gain[c] * from.scale;
        job.bias[i] = bias[c] - job.gain[i] * (float)from.zero_point;
        job.factor[i] = factor[c] / (int8 ? node->format.scale : 1);
        const float most = fabsf(job.gain[i]) * -INT8_MIN + fabsf(job.bias[i]);
        job.kernels = most * fabsf(job.factor[i]) < 0x1p14F ? job.kernels : NULL;
    }
    hn_task *task = job.kernels ? activate_with_kernels : activate;
    return hn_site_add_job(
        site, (hn_job){task, &job, .count = hn_shape_count(node->shape), .grain = 4096},
        sizeof job);
}
