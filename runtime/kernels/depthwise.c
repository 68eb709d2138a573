// Depthwise convolutions in static int8, a line of output and a vector of channels at a time.
#include "runtime/kernels/drivers.h"
#include "runtime/kernels/lines.h"
#include "runtime/memory.h"
#include "runtime/ops/ops.h"

enum {
    BLOCK = 4,  // Vectors.
    GROUP = 16, // The bytes of a vector that stacking keeps together.
};

typedef struct depthwise {
    hn_lines lines;
    size_t stacks, taps; // Stacks in a column of the window, and in all of it.
    size_t block_bytes;
    char *filters; // One for each group of channels.
    char *stacked; // For each thread: [padded width][stacks] blocks.
    size_t line_bytes;
} depthwise;

static char *filter_of(const depthwise *d, size_t group) {
    return d->filters + group * (2 + d->taps) * d->block_bytes;
}

// What a stacked line holds where the input is 0.
static int stacked_zero(const hn_lines *l) {
    return l->node->inputs[0]->format.zero_point - (l->kernels->signed_rows ? 0 : INT8_MIN);
}

static void run_line(const depthwise *d, size_t y, size_t group, char *line) {
    const hn_lines *l = &d->lines;
    const hn_attributes *a = &l->node->attributes;
    const size_t *in = l->node->inputs[0]->shape.dims;
    const size_t height = l->node->inputs[1]->shape.dims[1];
    const size_t channel = hn_group_start(l, group);
    hn_stack stack = {
        .width = in[2], .stride = in[3], .channels = l->group_channels, .pitch = d->stacks};
    for (size_t i = 0, top = 0; i < d->stacks; i++, top += stack.depth) {
        stack.depth = hn_least(l->kernels->stack_depth, height - top);
        stack.blocks = line + (a->before[2] * d->stacks + i) * d->block_bytes;
        for (size_t j = 0; j < stack.depth; j++) {
            stack.lines[j] = hn_line_under(l, y, top + j) + channel;
        }
        l->kernels->stack(&stack);
    }
    l->kernels->convolve_line(&(hn_depthwise_line){
        .filter = filter_of(d, group),
        .taps = d->taps,
        .blocks = line,
        .step = a->stride[1] * d->stacks,
        .width = l->node->shape.dims[2],
        .channels = l->group_channels,
        .out = hn_output_line(l, y) + channel,
        .stride = l->out.stride,
        .finish = l->finish,
    });
}

// Stacking leaves the padding at either side as it is, and the memo says that it has been written.
static void run(void *context, hn_span lines, hn_worker *worker) {
    const depthwise *d = context;
    char *line = d->stacked + worker->index * d->line_bytes;
    if (!worker->memo) {
        const uint32_t zero = (uint8_t)stacked_zero(&d->lines);
        const uint32_t lane = zero * (d->lines.kernels->stack_depth == 2 ? 0x10001 : 0x1010101);
        for (uint32_t *at = (uint32_t *)line, *end = (uint32_t *)(line + d->line_bytes); at < end;
             at++) {
            *at = lane;
        }
        worker->memo = 1;
    }
    for (size_t first = 0; first < d->lines.groups; first += d->lines.sweep) {
        const hn_span groups = hn_sweep_from(&d->lines, first);
        for (size_t y = lines.first; y < lines.first + lines.count; y++) {
            for (size_t group = first; group < first + groups.count; group++) {
                run_line(d, y, group, line);
            }
        }
    }
}

// Byte 16q + 4v + j of a vector of channels is stacked into lane 4q + j of the block's vector v.
static void pack_channel(const depthwise *d, size_t channel, size_t byte, char *filter) {
    const hn_conv conv = hn_conv_of(d->lines.node);
    const size_t depth = d->lines.kernels->stack_depth;
    const int8_t *weights = (const int8_t *)d->lines.node->inputs[1]->data + channel * conv.taps;
    const size_t lane = byte / 4 % BLOCK * d->lines.kernels->lanes + byte / GROUP * 4 + byte % 4;
    const int32_t zero = stacked_zero(&d->lines);
    int32_t start = hn_conv_bias_steps(d->lines.node, channel);
    for (size_t top = 0, stack = 0; top < conv.kernel_height; top += depth, stack++) {
        for (size_t y = top; y < hn_least(top + depth, conv.kernel_height); y++) {
            for (size_t x = 0; x < conv.kernel_width; x++, weights++) {
                void *block = filter + (2 + x * d->stacks + stack) * d->block_bytes;
                if (depth == 2) {
                    ((int16_t *)block)[lane * depth + y - top] = (int16_t)*weights;
                } else {
                    ((int8_t *)block)[lane * depth + y - top] = *weights;
                }
                start -= zero * *weights;
            }
        }
    }
    ((int32_t *)filter)[lane] = start;
    ((float *)(filter + d->block_bytes))[lane] = hn_conv_rescale(d->lines.node, channel);
}

hunch_status hn_drive_depthwise(const hn_site *site) {
    const hn_node *node = site->node;
    const hn_kernels *kernels = site->method.kernels;
    const hn_conv conv = hn_conv_of(node);
    const size_t width = node->inputs[0]->shape.dims[2];
    depthwise d = {
        .stacks = hn_pieces(conv.kernel_height, kernels->stack_depth),
        .block_bytes = BLOCK * hn_vector_bytes(kernels),
    };
    HN_TRY(hn_lines_begin(site, hn_vector_bytes(kernels), &d.lines));
    d.taps = d.stacks * conv.kernel_width;
    d.line_bytes =
        (node->attributes.before[2] + width + node->attributes.after[2]) * d.stacks * d.block_bytes;
    d.filters = hn_aligned_alloc(site->arena, d.lines.groups * (2 + d.taps) * d.block_bytes);
    if (!d.filters) {
        return hn_out_of_memory(site->error);
    }
    for (size_t group = 0; group < d.lines.groups; group++) {
        for (size_t byte = 0; byte < d.lines.group_channels; byte++) {
            pack_channel(&d, hn_group_start(&d.lines, group) + byte, byte, filter_of(&d, group));
        }
    }
    HN_TRY(hn_site_scratch(site, site->threads * d.line_bytes, (void **)&d.stacked));
    return hn_site_add_job(site, (hn_job){run, &d, .count = node->shape.dims[1], .grain = 1},
                           sizeof d);
}
