// Depthwise convolutions with a small square window, from the input as it lies, in static int8 or
// in fp32. Each group of channels in turn goes over a patch of outputs that suits the first cache.
#include "core/half.h"
#include "runtime/kernels/drivers.h"
#include "runtime/kernels/lines.h"
#include "runtime/memory.h"
#include "runtime/ops/ops.h"

typedef struct taps {
    hn_lines lines;
    hn_tapped_patch patch; // What is the same for all. Its size is the largest.
    char *filters;         // One for each group of channels.
    size_t filter_bytes;
} taps;

static void run_groups(const taps *t, hn_tapped_patch *patch, hn_span groups) {
    const hn_lines *l = &t->lines;
    const size_t size = hn_type_size(l->out.type);
    for (size_t group = groups.first; group < groups.first + groups.count; group++) {
        patch->offset = hn_group_start(l, group) * size;
        patch->filter = t->filters + group * t->filter_bytes;
        (size == 1 ? l->kernels->tap_patch : l->kernels->tap_fp32_patch)(patch);
    }
}

static void run(void *context, hn_span outputs, hn_worker *worker) {
    (void)worker;
    const taps *t = context;
    const size_t bottom = outputs.first + outputs.count;
    const size_t width = t->lines.node->shape.dims[2];
    hn_tapped_patch patch = t->patch;
    for (size_t group = 0; group < t->lines.groups; group += t->lines.sweep) {
        for (size_t x = 0; x < width; x += patch.across.count) {
            patch.across = (hn_span){x, hn_least(t->patch.across.count, width - x)};
            for (size_t y = outputs.first; y < bottom; y += patch.down.count) {
                patch.down = (hn_span){y, hn_least(t->patch.down.count, bottom - y)};
                run_groups(t, &patch, hn_sweep_from(&t->lines, group));
            }
        }
    }
}

static void pack_int8(const hn_lines *l, size_t channel, size_t i, void *filter) {
    const size_t count = hn_conv_of(l->node).taps;
    const int8_t *weights = (const int8_t *)l->node->inputs[1]->data + channel * count;
    int32_t *starts = filter;
    float *scales = (float *)(starts + l->group_channels);
    int8_t *bytes = (int8_t *)(scales + l->group_channels);
    starts[i] = hn_conv_bias_steps(l->node, channel);
    scales[i] = hn_conv_rescale(l->node, channel);
    for (size_t tap = 0; tap < count; tap++) {
        bytes[tap * l->group_channels + i] = weights[tap];
        starts[i] -= l->node->inputs[0]->format.zero_point * weights[tap];
    }
}

static void pack_fp32(const hn_lines *l, size_t channel, size_t i, void *filter) {
    const size_t count = hn_conv_of(l->node).taps;
    const hn_node *weights = l->node->inputs[1];
    float *lane = (float *)filter + i;
    *lane = ((const float *)l->node->inputs[2]->data)[channel];
    for (size_t at = channel * count; at < (channel + 1) * count; at++) {
        lane += l->group_channels;
        *lane = weights->format.type == HN_FP16
                    ? hn_half_to_float(((const uint16_t *)weights->data)[at])
                    : ((const float *)weights->data)[at];
    }
}

// As wide as a line if that can be, and then as tall.
static void size_patch(const hn_lines *l, hn_tapped_patch *p) {
    const size_t width = l->node->shape.dims[2];
    const size_t swept =
        hn_least(l->sweep * l->group_channels * hn_type_size(l->out.type), p->in_stride);
    const size_t pixels = l->kernels->band_bytes / swept;
    const size_t first_line =
        p->side * p->steps[1] + 1; // The pixels that an output reads and writes.
    const size_t pieces = hn_pieces(width, hn_most(pixels / first_line, 1));
    const size_t spare = pixels / width - hn_least(pixels / width, first_line);
    p->across.count = hn_pieces(width, pieces);
    p->down.count = 1 + spare / (p->steps[0] * p->steps[1] + 1);
}

static hunch_status plan_patch(const hn_site *site, const hn_lines *l, hn_tapped_patch *p) {
    const hn_attributes *a = &l->node->attributes;
    const size_t *in = l->node->inputs[0]->shape.dims;
    const size_t padded_height = a->before[1] + in[1] + a->after[1];
    const int8_t **lines = NULL;
    HN_TRY(HN_ALLOC(site->arena, lines, padded_height, site->error));
    for (size_t y = 0; y < padded_height; y++) {
        lines[y] = hn_line_under(l, 0, y);
    }
    *p = (hn_tapped_patch){
        .lines = lines,
        .blank = l->blank,
        .side = hn_conv_of(l->node).kernel_width,
        .in_width = in[2],
        .in_stride = in[3] * hn_type_size(l->out.type),
        .before = a->before[2],
        .steps = {a->stride[0], a->stride[1]},
        .inside.first = hn_pieces(a->before[2], a->stride[1]),
        .out = l->out.data,
        .stride = l->out.stride * hn_type_size(l->out.type),
        .pitch = l->out_bytes,
        .finish = l->finish,
    };
    while ((p->inside.first + p->inside.count) * p->steps[1] + p->side <= p->before + in[2]) {
        p->inside.count++;
    }
    size_patch(l, p);
    return HUNCH_OK;
}

hunch_status hn_drive_taps(const hn_site *site) {
    const bool int8 = site->out.type == HN_INT8;
    const size_t channels = hn_vector_bytes(site->method.kernels) / (int8 ? 1 : 2);
    const size_t count = hn_conv_of(site->node).taps;
    taps t = {.filter_bytes =
                  channels * (int8 ? 2 * sizeof(int32_t) + count : (1 + count) * sizeof(float))};
    HN_TRY(hn_lines_begin(site, channels, &t.lines));
    HN_TRY(plan_patch(site, &t.lines, &t.patch));
    t.filters = hn_aligned_alloc(site->arena, t.lines.groups * t.filter_bytes);
    if (!t.filters) {
        return hn_out_of_memory(site->error);
    }
    for (size_t group = 0; group < t.lines.groups; group++) {
        for (size_t i = 0; i < channels; i++) {
            (int8 ? pack_int8 : pack_fp32)(&t.lines, hn_group_start(&t.lines, group) + i, i,
                                           t.filters + group * t.filter_bytes);
        }
    }
    return hn_site_add_job(site, (hn_job){run, &t, .count = site->node->shape.dims[1], .grain = 1},
                           sizeof t);
}
