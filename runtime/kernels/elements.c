// Operators on each element, for the sets that do them faster than XNNPACK.
#include <string.h>

#include "runtime/kernels/drivers.h"

enum {
    LEAST_ELEMENTS = 4096, // That are worth handing to another thread.
};

typedef struct gelu {
    const hn_kernels *kernels;
    const float *in;
    float *out;
} gelu;

static void run_gelu(void *context, hn_span elements, hn_worker *worker) {
    (void)worker;
    const gelu *job = context;
    job->kernels->gelu(job->in + elements.first, elements.count, job->out + elements.first);
}

hunch_status hn_drive_gelu(const hn_site *site) {
    gelu job = {site->method.kernels, hn_site_input(site, 0).data, site->out.data};
    const size_t count = hn_shape_count(site->node->shape);
    return hn_site_add_job(site, (hn_job){run_gelu, &job, .count = count, .grain = LEAST_ELEMENTS},
                           sizeof job);
}

typedef struct gate {
    const hn_kernels *kernels;
    hn_gating gating; // Of the whole.
    const int8_t *gates;
    int gate_zero_point;
    int16_t *words; // For each thread, which its memo says that it has filled.
    size_t share;
} gate;

static void run_gate(void *context, hn_span pixels, hn_worker *worker) {
    const gate *job = context;
    hn_gating g = job->gating;
    int16_t *words = job->words + worker->index * job->share;
    if (!worker->memo) {
        worker->memo = 1;
        for (size_t c = 0; c < g.channels; c++) {
            words[c] = (int16_t)(job->gates[c] - job->gate_zero_point);
        }
        memcpy(words + g.channels, words, hn_vector_bytes(job->kernels) * sizeof *words);
    }
    g.gates = words;
    g.in += pixels.first * g.channels;
    g.out += pixels.first * g.channels;
    g.count = pixels.count * g.channels;
    job->kernels->gate(&g);
}

hunch_status hn_drive_gate(const hn_site *site) {
    const hn_node *node = site->node;
    const size_t x = hn_shape_rows(node->inputs[0]->shape) == 1; // Which input is the whole.
    const size_t channels = hn_shape_channels(node->shape);
    gate job = {
        .kernels = site->method.kernels,
        .gating = {.in = hn_site_input(site, x).data,
                   .out = site->out.data,
                   .channels = channels,
                   .scale = hn_gate_scale(node),
                   .zero_point = (int8_t)node->inputs[x]->format.zero_point,
                   .out_zero_point = (int8_t)node->format.zero_point},
        .gates = hn_site_input(site, !x).data,
        .gate_zero_point = node->inputs[!x]->format.zero_point,
        .share = hn_round_up(channels + hn_vector_bytes(site->method.kernels), HN_CACHE_LINE),
    };
    HN_TRY(hn_site_scratch(site, site->threads * job.share * sizeof(int16_t), (void **)&job.words));
    const size_t grain = hn_pieces(LEAST_ELEMENTS, channels);
    return hn_site_add_job(
        site, (hn_job){run_gate, &job, .count = hn_shape_rows(node->shape), .grain = grain},
        sizeof job);
}
