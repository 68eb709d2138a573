// Depthwise convolutions in static int8, a line of output and a block of 64 channels at a time.
//
// Four input lines are interleaved, so that each lane holds a column of one channel's window and
// one instruction sums it. Interleaving leaves the channels in the order that hn_narrow undoes.
#include "runtime/memory.h"
#include "runtime/vnni/vector.h"
#include "runtime/vnni/vnni.h"

enum {
    STACK = 4, // The lines in a lane.
};

typedef struct block {
    __m512i vectors[HN_BLOCK];
} block;

typedef struct depthwise {
    const hn_node *node;
    const int8_t *in;
    hn_place out;
    size_t stacks, taps;  // Stacks in a column of the window, and in all of it.
    const block *filters; // For each block of channels: starting sums, scales, and then the taps.
    block *lines;         // For each thread: [padded width][stacks].
    size_t padded_width, threads;
} depthwise;

HN_INLINE block interleave(const __m512i x[STACK]) {
    const __m512i low[] = {_mm512_unpacklo_epi8(x[0], x[1]), _mm512_unpacklo_epi8(x[2], x[3])};
    const __m512i high[] = {_mm512_unpackhi_epi8(x[0], x[1]), _mm512_unpackhi_epi8(x[2], x[3])};
    return (block){{_mm512_unpacklo_epi16(low[0], low[1]), _mm512_unpackhi_epi16(low[0], low[1]),
                    _mm512_unpacklo_epi16(high[0], high[1]),
                    _mm512_unpackhi_epi16(high[0], high[1])}};
}

// `top` counts the padding above the input. Lines past `depth` meet weights of zero.
HN_INLINE void stack_lines(const depthwise *d, size_t top, size_t channel, block *to,
                           size_t depth) {
    const hn_attributes *a = &d->node->attributes;
    const hn_shape in = d->node->inputs[0]->shape;
    const size_t stacks = d->stacks;
    const __m512i zero = _mm512_set1_epi8((int8_t)d->node->inputs[0]->format.zero_point);
    const int8_t *lines[STACK];
    __mmask64 present[STACK];
    HN_UNROLL for (size_t i = 0; i < depth; i++) {
        const size_t line = top + i - a->before[1]; // Above the input, this wraps around.
        lines[i] = d->in + (line < in.dims[1] ? line : 0) * in.dims[2] * in.dims[3] + channel;
        present[i] = line < in.dims[1] ? hn_first(in.dims[3] - channel) : 0;
    }
    to += a->before[2] * stacks;
    for (size_t x = 0; x < in.dims[2]; x++) {
        __m512i column[STACK];
        HN_UNROLL for (size_t i = 0; i < STACK; i++) {
            column[i] = i < depth ? hn_to_unsigned(_mm512_mask_loadu_epi8(
                                        zero, present[i], lines[i] + x * in.dims[3]))
                                  : zero;
        }
        to[x * stacks] = interleave(column);
    }
}

HN_INLINE void convolve_line(const depthwise *d, const block *restrict filter,
                             const block *restrict line, int8_t *restrict out, __mmask64 channels,
                             size_t taps) {
    const hn_int8_range range = hn_int8_range_of(d->node);
    const size_t step = d->node->attributes.stride[1] * d->stacks;
    const size_t width = d->node->shape.dims[2];
    const size_t out_stride = d->out.stride;
    for (size_t x = 0; x < width; x++, line += step) {
        block sums = filter[0];
        for (size_t tap = 0; tap < taps; tap++) {
            HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
                sums.vectors[v] =
                    hn_dot_bytes(sums.vectors[v], line[tap].vectors[v], filter[2 + tap].vectors[v]);
            }
        }
        HN_UNROLL for (size_t v = 0; v < HN_BLOCK; v++) {
            sums.vectors[v] =
                hn_rescale(sums.vectors[v], _mm512_castsi512_ps(filter[1].vectors[v]));
        }
        _mm512_mask_storeu_epi8(out + x * out_stride, channels, hn_narrow(sums.vectors, range));
    }
}

static void run_block(const depthwise *d, size_t y, size_t channel, block *line) {
    const size_t *dims = d->node->shape.dims;
    const size_t top = y * d->node->attributes.stride[0];
    const block *filter = d->filters + channel / HN_VECTOR_BYTES * (2 + d->taps);
    int8_t *out = (int8_t *)d->out.data + y * dims[2] * d->out.stride + channel;
    const __mmask64 channels = hn_first(dims[3] - channel);
    if (d->node->inputs[1]->shape.dims[1] == 3 && d->taps == 3) { // Its filter fits in registers.
        const block held[] = {filter[0], filter[1], filter[2], filter[3], filter[4]};
        stack_lines(d, top, channel, line, 3);
        convolve_line(d, held, line, out, channels, 3);
        return;
    }
    for (size_t i = 0; i < d->stacks; i++) {
        stack_lines(d, top + i * STACK, channel, line + i, STACK);
    }
    convolve_line(d, filter, line, out, channels, d->taps);
}

static void run_share(void *context, size_t share, size_t one) {
    (void)one;
    const depthwise *d = context;
    const size_t *dims = d->node->shape.dims;
    const hn_node *x = d->node->inputs[0];
    const __m512i zero = hn_to_unsigned(_mm512_set1_epi8((int8_t)x->format.zero_point));
    block *line = d->lines + share * d->padded_width * d->stacks;
    for (size_t i = 0; i < d->padded_width * d->stacks; i++) {
        line[i] = (block){{zero, zero, zero, zero}};
    }
    const size_t end = hn_share_start(dims[1], share + 1, d->threads);
    for (size_t y = hn_share_start(dims[1], share, d->threads); y < end; y++) {
        for (size_t channel = 0; channel < dims[3]; channel += HN_VECTOR_BYTES) {
            run_block(d, y, channel, line);
        }
    }
}

static void pack_channel(const depthwise *d, size_t channel, block *filters) {
    const hn_conv conv = hn_conv_of(d->node);
    const int8_t *weights = (const int8_t *)d->node->inputs[1]->data + channel * conv.taps;
    const size_t byte = channel % HN_VECTOR_BYTES;
    const size_t lane = byte / 4 % HN_BLOCK * HN_LANES + byte / HN_LANES * 4 + byte % 4;
    block *filter = filters + channel / HN_VECTOR_BYTES * (2 + d->taps);
    const uint32_t zero = (uint32_t)(d->node->inputs[0]->format.zero_point - INT8_MIN);
    uint32_t start = (uint32_t)hn_conv_bias_steps(d->node, channel); // It wraps, as the sums do.
    for (size_t y = 0; y < conv.kernel_height; y++) {
        for (size_t x = 0; x < conv.kernel_width; x++, weights++) {
            ((int8_t *)&filter[2 + x * d->stacks + y / STACK])[lane * STACK + y % STACK] = *weights;
            start -= zero * (uint32_t)*weights;
        }
    }
    ((uint32_t *)&filter[0])[lane] = start;
    ((float *)&filter[1])[lane] = hn_conv_rescale(d->node, channel);
}

hunch_status hn_vnni_depthwise(const hn_site *site) {
    const hn_node *node = site->node;
    const hn_conv conv = hn_conv_of(node);
    depthwise d = {
        .node = node,
        .in = hn_site_input(site, 0).data,
        .out = site->out,
        .stacks = hn_pieces(conv.kernel_height, STACK),
        .taps = hn_pieces(conv.kernel_height, STACK) * conv.kernel_width,
        .padded_width =
            node->attributes.before[2] + node->inputs[0]->shape.dims[2] + node->attributes.after[2],
        .threads = pthreadpool_get_threads_count(site->pool),
    };
    block *filters = hn_aligned_alloc(site->arena, hn_pieces(conv.outputs, HN_VECTOR_BYTES) *
                                                       (2 + d.taps) * sizeof(block));
    if (!filters) {
        return hn_out_of_memory(site->error);
    }
    for (size_t channel = 0; channel < conv.outputs; channel++) {
        pack_channel(&d, channel, filters);
    }
    d.filters = filters;
    HN_TRY(hn_site_scratch(site, d.threads * d.padded_width * d.stacks * sizeof(block),
                           (void **)&d.lines));
    return hn_site_add_job(site, (hn_job){run_share, &d, sizeof d, d.threads, 1});
}
