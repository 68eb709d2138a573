// A function from int8 to int8 as a table. XNNPACK has tables only for the functions it knows.
#if defined(__x86_64__)
#include <cpuinfo.h>
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "runtime/ops/ops.h"

typedef struct lookup {
    const uint8_t *in;
    uint8_t *out;
    uint8_t table[256];
} lookup;

static void look_up(void *context, hn_span elements, hn_worker *worker) {
    (void)worker;
    const lookup *job = context;
    const uint8_t *in = job->in;
    uint8_t *out = job->out;
    const size_t end = elements.first + elements.count;
    size_t i = elements.first;
#ifdef __aarch64__
    uint8x16x4_t quarters[4];
    for (size_t q = 0; q < 4; q++) {
        quarters[q] = vld1q_u8_x4(job->table + 64 * q);
    }
    for (; i + 16 <= end; i += 16) {
        const uint8x16_t x = vld1q_u8(in + i);
        uint8x16_t y = vqtbl4q_u8(quarters[0], x);
        for (size_t q = 1; q < 4; q++) {
            y = vqtbx4q_u8(y, quarters[q], vsubq_u8(x, vdupq_n_u8((uint8_t)(64 * q))));
        }
        vst1q_u8(out + i, y);
    }
#endif
    for (; i < end; i++) {
        out[i] = job->table[in[i]];
    }
}

#ifdef __x86_64__
__attribute__((target("avx512bw,avx512vbmi"))) static void look_up_vbmi(void *context, hn_span left,
                                                                        hn_worker *worker) {
    const lookup *job = context;
    __m512i quarters[4];
    for (size_t q = 0; q < 4; q++) {
        quarters[q] = _mm512_loadu_si512(job->table + 64 * q);
    }
    for (; left.count >= 64; left.first += 64, left.count -= 64) {
        const __m512i x = _mm512_loadu_si512(job->in + left.first);
        const __m512i low = _mm512_permutex2var_epi8(quarters[0], x, quarters[1]);
        const __m512i high = _mm512_permutex2var_epi8(quarters[2], x, quarters[3]);
        _mm512_storeu_si512(job->out + left.first,
                            _mm512_mask_blend_epi8(_mm512_movepi8_mask(x), low, high));
    }
    look_up(context, left, worker);
}
#endif

hunch_status hn_prepare_lookup(const hn_site *site) {
    const hn_node *node = site->node;
    const hn_format from = node->inputs[0]->format;
    lookup context = {.in = hn_site_input(site, 0).data, .out = site->out.data};
    for (int q = INT8_MIN; q <= INT8_MAX; q++) {
        const float x = (float)(q - from.zero_point) * from.scale;
        context.table[(uint8_t)q] = (uint8_t)hn_quantise(hn_unary(node, x), node->format);
    }
    hn_job job = {look_up, &context, .count = hn_shape_count(node->shape), .grain = 16384};
#ifdef __x86_64__
    if (cpuinfo_has_x86_avx512vbmi()) {
        job.task = look_up_vbmi;
    }
#endif
    return hn_site_add_job(site, job, sizeof context);
}
