// 3x3 depthwise convolutions in static int8, a line of output and half a vector of channels at a
// time.
#include "runtime/kernels/drivers.h"
#include "runtime/kernels/lines.h"
#include "runtime/memory.h"
#include "runtime/ops/ops.h"

enum {
    SIDE = 3,
    FILTER_VECTORS = 2 * (2 + HN_SLIDING_PAIRS),
};

typedef struct sliding {
    hn_lines lines;
    int32_t *filters; // One for each group of channels.
} sliding;

static int32_t *filter_of(const sliding *s, size_t group) {
    return s->filters + group * FILTER_VECTORS * s->lines.kernels->lanes;
}

static void run(void *context, hn_span outputs, hn_worker *worker) {
    (void)worker;
    const sliding *s = context;
    const hn_lines *l = &s->lines;
    const hn_node *x = l->node->inputs[0];
    hn_sliding_line line = {
        .in_width = x->shape.dims[2],
        .in_stride = x->shape.dims[3],
        .before = l->node->attributes.before[2],
        .padding = (int8_t)x->format.zero_point,
        .step = l->node->attributes.stride[1],
        .width = l->node->shape.dims[2],
        .stride = l->out.stride,
        .finish = l->finish,
    };
    for (size_t y = outputs.first; y < outputs.first + outputs.count; y++) {
        for (size_t group = 0; group < l->groups; group++) {
            const size_t channel = hn_group_start(l, group);
            for (size_t i = 0; i < SIDE; i++) {
                line.lines[i] = hn_line_under(l, y, i) + channel;
            }
            line.filter = filter_of(s, group);
            line.out = hn_output_line(l, y) + channel;
            l->kernels->slide(&line);
        }
    }
}

// Channel 8q + 4v + j of a group is in lane 4q + j of vector v.
static void pack_channel(const hn_lines *l, size_t channel, size_t i, int32_t *filter) {
    const int8_t *w = (const int8_t *)l->node->inputs[1]->data + channel * SIDE * SIDE;
    const int16_t pairs[HN_SLIDING_PAIRS][2] = {
        {w[0], w[3]}, {w[1], w[4]}, {w[2], w[5]}, {w[6], w[7]}, {0, w[8]}};
    const int zero_point = l->node->inputs[0]->format.zero_point;
    int32_t *lane = filter + i / 4 % 2 * l->kernels->lanes + i / 8 * 4 + i % 4;
    *lane = hn_conv_bias_steps(l->node, channel);
    *(float *)(lane + l->group_channels) = hn_conv_rescale(l->node, channel);
    for (size_t pair = 0; pair < HN_SLIDING_PAIRS; pair++) {
        memcpy(lane + (2 + pair) * l->group_channels, pairs[pair], sizeof *lane);
        *lane -= zero_point * (pairs[pair][0] + pairs[pair][1]);
    }
}

hunch_status hn_drive_sliding(const hn_site *site) {
    const size_t vector_bytes = hn_vector_bytes(site->method.kernels);
    sliding s;
    HN_TRY(hn_lines_begin(site, vector_bytes / 2, &s.lines));
    s.filters = hn_aligned_alloc(site->arena, s.lines.groups * FILTER_VECTORS * vector_bytes);
    if (!s.filters) {
        return hn_out_of_memory(site->error);
    }
    for (size_t group = 0; group < s.lines.groups; group++) {
        for (size_t i = 0; i < s.lines.group_channels; i++) {
            pack_channel(&s.lines, hn_group_start(&s.lines, group) + i, i, filter_of(&s, group));
        }
    }
    return hn_site_add_job(site, (hn_job){run, &s, .count = site->node->shape.dims[1], .grain = 1},
                           sizeof s);
}
