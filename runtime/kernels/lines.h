// What the drivers of depthwise convolutions share. An item of their job is a line of output,
// which they make a group of channels at a time.
#ifndef HUNCH_RUNTIME_KERNELS_LINES_H
#define HUNCH_RUNTIME_KERNELS_LINES_H

#include <string.h>

#include "runtime/kernels/layer.h"

typedef struct hn_lines {
    const hn_kernels *kernels;
    const hn_node *node;
    const int8_t *in;
    const int8_t *blank; // A line of padding.
    hn_place out;
    hn_finish finish;
    size_t line_bytes, out_bytes; // Of a line of the input, and of the output.
    size_t groups, group_channels;
    // So many groups go down all of a piece's lines together. With a small cache that is a few, so
    // that a line of the input is still there for the next line of output.
    size_t sweep;
} hn_lines;

static inline hunch_status hn_lines_begin(const hn_site *site, size_t most_channels, hn_lines *l) {
    const hn_node *x = site->node->inputs[0];
    const size_t channels = x->shape.dims[3];
    const size_t size = hn_type_size(x->format.type);
    const size_t line_bytes = x->shape.dims[2] * channels * size;
    int8_t *blank = NULL;
    HN_TRY(HN_ALLOC(site->arena, blank, line_bytes, site->error));
    *l = (hn_lines){
        .kernels = site->method.kernels,
        .node = site->node,
        .in = hn_site_input(site, 0).data,
        .blank = memset(blank, x->format.zero_point, line_bytes),
        .out = site->out,
        .finish = hn_finish_of(site->method.kernels, site->node),
        .line_bytes = line_bytes,
        .out_bytes = site->node->shape.dims[2] * site->out.stride * size,
        .groups = hn_pieces(channels, most_channels),
        .group_channels = hn_least(channels, most_channels),
    };
    const bool wide = l->kernels->band_bytes && channels * size > 3 * HN_CACHE_LINE;
    l->sweep = wide ? HN_CACHE_LINE / (most_channels * size) : l->groups;
    return HUNCH_OK;
}

static inline hn_span hn_sweep_from(const hn_lines *l, size_t group) {
    return (hn_span){group, hn_least(l->sweep, l->groups - group)};
}

// The last group overlaps the one before, so that it is whole.
static inline size_t hn_group_start(const hn_lines *l, size_t group) {
    return hn_least(group * l->group_channels, l->node->shape.dims[3] - l->group_channels);
}

// Line `i` of the windows that make line `y` of the output.
static inline const int8_t *hn_line_under(const hn_lines *l, size_t y, size_t i) {
    const hn_attributes *a = &l->node->attributes;
    const size_t *dims = l->node->inputs[0]->shape.dims;
    const size_t line = y * a->stride[0] + i - a->before[1]; // Above the input, this wraps around.
    return line < dims[1] ? l->in + line * l->line_bytes : l->blank;
}

static inline int8_t *hn_output_line(const hn_lines *l, size_t y) {
    return (int8_t *)l->out.data + y * l->out_bytes;
}

#endif
