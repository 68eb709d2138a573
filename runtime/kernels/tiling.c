#include "runtime/kernels/tiling.h"

enum {
    BAND_BYTES = 300 << 10, // Of a band's transformed rows,
    SUMS_ROWS = 1800,       // and the rows of sums that they give.
    FEWEST_TILES = 18,      // With fewer, transforming the weights again costs too much.
};

hn_tile_plan hn_tile_plan_of(const hn_node *conv, const size_t taps[2]) {
    const size_t channels = hn_conv_of(conv).inputs;
    hn_tile_plan t = {
        .grid = hn_grid_of(conv), .form.taps = hn_most(taps[0], taps[1]), .points = 1};
    for (size_t axis = 0; axis < 2; axis++) {
        const size_t stride = t.stride[axis] = t.grid.stride[axis];
        t.taps[axis] = taps[axis];
        t.outputs[axis] = 1;
        t.pieces[axis] = axis == 0 ? t.grid.reach[0] : 1;
        if (taps[axis] > 1) {
            const size_t segments = hn_pieces(t.grid.reach[axis], stride * taps[axis]);
            t.form.axes++;
            t.points *= HN_POINTS;
            t.outputs[axis] = HN_POINTS + 1 - taps[axis];
            t.pieces[axis] = segments * (axis == 0 ? stride : 1);
            t.grid.count[axis] = hn_pieces(t.grid.count[axis], t.outputs[axis]);
            t.grid.stride[axis] = stride * t.outputs[axis];
            t.grid.reach[axis] = stride * ((segments - 1) * taps[axis] + HN_POINTS);
        }
    }
    t.piece_bytes = channels * (taps[1] > 1 ? t.stride[1] : t.grid.reach[1]);
    t.piece_words = hn_round_up(t.piece_bytes, 2);
    t.words = t.pieces[0] * t.pieces[1] * t.piece_words;
    const size_t cached =
        hn_most(BAND_BYTES / (t.points * t.words * sizeof(int16_t)), FEWEST_TILES);
    t.band_tiles = hn_least(hn_least(cached, SUMS_ROWS / t.points), HN_BAND_PIXELS);
    return t;
}

size_t hn_pieces_at(const hn_tile_plan *t, hn_conv conv, size_t point) {
    const size_t down = t->form.axes == 2 ? point / HN_POINTS : point;
    const size_t lines = down == HN_POINTS - 1 ? (t->taps[0] - 1) * t->stride[0] : 0;
    const size_t columns = point % HN_POINTS == HN_POINTS - 1 ? (t->taps[1] - 1) * t->stride[1] : 0;
    size_t count = t->pieces[0] * t->pieces[1];
    while (count > 1 && (hn_piece_line(t, count - 1) + lines >= conv.kernel_height ||
                         hn_piece_column(t, count - 1) + columns >= conv.kernel_width)) {
        count--;
    }
    return count;
}
