#include "runtime/kernels/band.h"

#include <string.h>

#include "runtime/kernels/kernels.h"

hn_grid hn_grid_of(const hn_node *conv) {
    const hn_conv sizes = hn_conv_of(conv);
    const size_t width = sizes.pointwise ? 1 : conv->shape.dims[2];
    return (hn_grid){
        .count = {hn_shape_rows(conv->shape) / width, width},
        .stride = {conv->attributes.stride[0], conv->attributes.stride[1]},
        .reach = {sizes.kernel_height, sizes.kernel_width},
    };
}

// The pixels under so many windows.
static size_t extent(const hn_grid *grid, size_t axis, size_t windows) {
    return (windows - 1) * grid->stride[axis] + grid->reach[axis];
}

hn_band_plan hn_band_plan_for(const hn_site *site, hn_grid grid, hn_holding holds) {
    const hn_conv sizes = hn_conv_of(site->node);
    const hn_shape x = site->node->inputs[0]->shape;
    const size_t *before = site->node->attributes.before;
    const size_t width = sizes.pointwise ? 1 : x.dims[2];
    const size_t lines = hn_shape_rows(x) / width;
    const size_t padded = hn_most(before[2] + width, extent(&grid, 1, grid.count[1]));
    const size_t pixel_bytes = sizes.inputs * (holds == HN_WORDS ? sizeof(int16_t) : 1);
    return (hn_band_plan){
        .node = site->node,
        .kernels = site->method.kernels,
        .holds = holds,
        .grid = grid,
        .input = hn_site_input(site, 0).data,
        .channels = sizes.inputs,
        .lines = lines,
        .line_bytes = width * sizes.inputs,
        .pixel_bytes = pixel_bytes,
        .pitch = padded * pixel_bytes,
        .copied = holds != HN_SIGNED_BYTES || padded > width || before[1] > 0 ||
                  extent(&grid, 0, grid.count[0]) > lines,
    };
}

size_t hn_band_size(const hn_band_plan *plan, size_t windows) {
    const hn_grid *grid = &plan->grid;
    const size_t spanned = hn_least(hn_pieces(windows, grid->count[1]) + 1, grid->count[0]);
    return plan->copied ? extent(grid, 0, spanned) * plan->pitch : 0;
}

static void pad(const hn_band_plan *plan, uint8_t *to, size_t size) {
    const int zero_point = plan->node->inputs[0]->format.zero_point;
    if (plan->holds != HN_WORDS) {
        memset(to, zero_point - (plan->holds == HN_UNSIGNED_BYTES ? INT8_MIN : 0), size);
        return;
    }
    for (size_t i = 0; i < size / sizeof(int16_t); i++) {
        ((int16_t *)to)[i] = (int16_t)zero_point;
    }
}

// `lines` counts those of the padding above the input too. The set's loops write whole vectors, so
// the band is filled from its start to its end.
static void copy_lines(const hn_band_plan *plan, hn_span lines, uint8_t *to) {
    const size_t *before = plan->node->attributes.before;
    const size_t left = before[2] * plan->pixel_bytes;
    const size_t right = plan->pitch - left - plan->line_bytes / plan->channels * plan->pixel_bytes;
    const size_t end = lines.first + lines.count;
    for (size_t at = lines.first, count = 0; at < end; at += count, to += count * plan->pitch) {
        const size_t line = at - before[1]; // Above the input, this wraps around.
        count =
            line < plan->lines && left + right == 0 ? hn_least(end - at, plan->lines - line) : 1;
        if (line >= plan->lines) {
            pad(plan, to, plan->pitch);
            continue;
        }
        const int8_t *from = plan->input + line * plan->line_bytes;
        pad(plan, to, left);
        if (plan->holds == HN_SIGNED_BYTES) {
            memcpy(to + left, from, count * plan->line_bytes);
        } else {
            (plan->holds == HN_WORDS ? plan->kernels->widen : plan->kernels->flip)(
                from, count * plan->line_bytes, to + left);
        }
        pad(plan, to + count * plan->pitch - right, right);
    }
}

void hn_band_fill(const hn_band_plan *plan, hn_span windows, uint8_t *band,
                  const uint8_t **starts) {
    const hn_grid grid = plan->grid;
    const size_t top = windows.first / grid.count[1];
    const size_t spanned = (windows.first + windows.count - 1) / grid.count[1] - top + 1;
    const hn_span lines = {top * grid.stride[0], extent(&grid, 0, spanned)};
    const uint8_t *line = band;
    if (plan->copied) {
        copy_lines(plan, lines, band);
    } else {
        line = (const uint8_t *)plan->input + lines.first * plan->pitch;
    }
    const size_t across = grid.stride[1] * plan->pixel_bytes;
    const size_t down = grid.stride[0] * plan->pitch;
    for (size_t i = 0, x = windows.first % grid.count[1]; i < windows.count; i++) {
        starts[i] = line + x * across;
        if (++x == grid.count[1]) {
            x = 0;
            line += down;
        }
    }
}
