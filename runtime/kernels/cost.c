// Costs are counted in additions of vectors.
#include "runtime/kernels/cost.h"

#include "runtime/kernels/drivers.h"
#include "runtime/kernels/layer.h"
#include "runtime/kernels/tiling.h"

const hn_method hn_conv_methods[] = {
    {"bytes", hn_drive_bytes, .taps = {1, 1}},
    {"words", hn_drive_words, .taps = {1, 1}},
    {"winograd 1x3", hn_drive_winograd, .taps = {1, 3}},
    {"winograd 3x1", hn_drive_winograd, .taps = {3, 1}},
    {"winograd 3x3", hn_drive_winograd, .taps = {3, 3}},
    {"winograd 1x4", hn_drive_winograd, .taps = {1, 4}},
    {"winograd 4x1", hn_drive_winograd, .taps = {4, 1}},
    {"winograd 4x4", hn_drive_winograd, .taps = {4, 4}},
};

enum {
    FINISH = 7,        // For a vector of results.
    SPLIT_ROW = 50,    // For a row,
    SPLIT_VECTOR = 25, // for each vector of it,
    SPLIT_SUMS = 10,   // and for each vector of its sums.
    WIDEN = 3,         // For a vector of words.
    KEEP_SUMS = 3,     // For a vector of them that goes through memory.
};

// For one axis and for two. For a vector: of inputs, of sums, and of weights.
static const double transforms[][3] = {{28, 35, 20}, {280, 300, 150}};

bool hn_kernels_offer(const hn_kernels *kernels, hn_method method) {
    return method.prepare == hn_drive_bytes ||
           (method.prepare == hn_drive_words ? kernels->widen != NULL
                                             : kernels->pack_words != NULL);
}

// A picture's neighbouring values are large together, so that most of its steps have to be split.
static bool is_picture(const hn_node *x) {
    while (x->op == HN_OP_CONVERT || (hn_op_keeps_format(x->op) && x->input_count == 1)) {
        x = x->inputs[0];
    }
    return x->op == HN_OP_INPUT;
}

static double direct_cost(const hn_kernels *kernels, const hn_node *node, bool words) {
    const hn_conv conv = hn_conv_of(node);
    const hn_runs window = {conv.kernel_height, conv.kernel_width * conv.inputs * (words ? 2 : 1),
                            0};
    const double vectors = (double)hn_pieces(conv.outputs, kernels->lanes);
    const double step = words ? kernels->word_cost : kernels->byte_cost;
    const double row = (double)(window.count * hn_pieces(window.bytes, hn_vector_bytes(kernels)));
    double pixel = vectors * ((double)hn_steps_of(window) * step + FINISH);
    if (words) {
        pixel += WIDEN * row;
    } else if (kernels->split_row) {
        pixel *= is_picture(node->inputs[0]) ? 2 : 1;
        pixel += SPLIT_ROW + SPLIT_VECTOR * row + SPLIT_SUMS * vectors;
    }
    return pixel * (double)hn_shape_rows(node->shape);
}

static double winograd_cost(const hn_kernels *kernels, const hn_node *node, const size_t taps[2]) {
    const hn_tile_plan t = hn_tile_plan_of(node, taps);
    const double *transform = transforms[t.form.axes - 1];
    const size_t tiles = t.grid.count[0] * t.grid.count[1];
    const double vectors = (double)hn_pieces(hn_shape_channels(node->shape), kernels->lanes);
    const double steps = (double)t.words / 2;
    const double inputs =
        (double)(t.pieces[0] * t.pieces[1] * hn_pieces(t.piece_bytes, 2 * kernels->lanes));
    const double sums = (double)t.points * (steps * kernels->word_cost + KEEP_SUMS) + transform[1] +
                        (double)(t.outputs[0] * t.outputs[1] * FINISH);
    return (double)tiles * (inputs * transform[0] + vectors * sums) +
           (double)hn_pieces(tiles, t.band_tiles) * vectors * steps * transform[2];
}

// Each axis of Winograd's method takes three bits from the sums. No input is larger than 2^7.
static bool sums_fit(const hn_node *node, const size_t taps[2]) {
    const hn_conv conv = hn_conv_of(node);
    const size_t limit = (size_t)1 << (31 - 7 - 3 * ((taps[0] > 1) + (taps[1] > 1)));
    const int8_t *weights = node->inputs[1]->data;
    for (size_t c = 0; conv.taps * -INT8_MIN >= limit && c < conv.outputs; c++) {
        if (hn_magnitude_of(weights + c * conv.taps, conv.taps) >= limit) {
            return false;
        }
    }
    return true;
}

hn_method hn_cheapest_conv(const hn_kernels *kernels, const hn_node *conv) {
    hn_method best = {0};
    double least = INFINITY;
    for (size_t i = 0; i < HN_COUNT(hn_conv_methods); i++) {
        const hn_method method = hn_conv_methods[i];
        const bool winograd = method.prepare == hn_drive_winograd;
        if (!hn_kernels_offer(kernels, method) || (winograd && conv->format.type != HN_INT8)) {
            continue;
        }
        const double cost = winograd ? winograd_cost(kernels, conv, method.taps)
                                     : direct_cost(kernels, conv, method.prepare == hn_drive_words);
        if (cost < least && (!winograd || sums_fit(conv, method.taps))) {
            least = cost;
            best = method;
        }
    }
    best.kernels = kernels;
    return best;
}
