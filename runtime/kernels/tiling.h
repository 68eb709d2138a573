// How a convolution of any size and stride is laid onto one of Winograd's forms.
//
// Along an axis with a stride of s, every s-th tap makes a filter with a stride of 1. Those are cut
// into segments of the form's taps, with zeros to fill the last. All of the segments add to the
// same outputs, so they are treated as further channels: a row has a piece for each. Across, the s
// pixels are neighbours in memory, and make one piece.
#ifndef HUNCH_RUNTIME_KERNELS_TILING_H
#define HUNCH_RUNTIME_KERNELS_TILING_H

#include "runtime/kernels/band.h"
#include "runtime/kernels/kernels.h"

// Each pair is down and across.
typedef struct hn_tile_plan {
    hn_form form;
    hn_grid grid;               // Of tiles.
    size_t taps[2], outputs[2]; // Of a tile. Both are 1 along an axis without a transform.
    size_t points;              // In all.
    size_t stride[2];           // The convolution's.
    size_t pieces[2];
    size_t piece_bytes;
    size_t piece_words, words; // An even number for a piece, and that for all of them.
    size_t band_tiles;         // The most that stay in the cache.
} hn_tile_plan;

// Of `taps`, one is 3 or 4, and the other is the same or 1.
hn_tile_plan hn_tile_plan_of(const hn_node *conv, const size_t taps[2]);

// Where a piece's first tap is in the window, in pixels.
static inline size_t hn_piece_line(const hn_tile_plan *t, size_t piece) {
    const size_t down = piece / t->pieces[1];
    return down / t->stride[0] * t->stride[0] * t->taps[0] + down % t->stride[0];
}

static inline size_t hn_piece_column(const hn_tile_plan *t, size_t piece) {
    return piece % t->pieces[1] * t->stride[1] * t->taps[1];
}

// How many of the pieces, from the first, have any weights at a point. At infinity a segment's
// weight is its last tap, which may be one of the zeros that fill it.
size_t hn_pieces_at(const hn_tile_plan *t, hn_conv conv, size_t point);

#endif
