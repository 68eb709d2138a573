// Blending whole rows vectorises perfectly for any kind of pixel, and blending along a row does
// not. So x is resized in strips that are transposed, small enough to stay in the cache, on the way
// in and out. Those copies also turn the picture upright, at no further cost.
#include "runtime/image/resize.h"

enum {
    STRIP = HN_ROW_BLOCK
};

static hunch_status alloc_like(hn_picture like, size_t width, size_t height, hn_arena *arena,
                               hn_picture *picture, hunch_error *error) {
    *picture = like;
    picture->width = width;
    picture->height = height;
    return hn_picture_alloc(picture, arena, error);
}

static hunch_status resize_x(hn_picture from, const hn_axis *x, hn_picture to, hn_arena *arena,
                             hunch_error *error) {
    if (!x->taps) {
        hn_picture_copy(from, to);
        return HUNCH_OK;
    }
    hn_picture columns;
    hn_picture blended;
    HN_TRY(alloc_like(from, STRIP, from.width, arena, &columns, error));
    HN_TRY(alloc_like(from, STRIP, to.width, arena, &blended, error));
    for (size_t y = 0; y < from.height; y += STRIP) {
        const size_t rows = from.height - y < STRIP ? from.height - y : STRIP;
        columns.width = blended.width = rows;
        const hn_picture strip = hn_picture_cut(from, (hunch_region){0, y, from.width, rows});
        hn_picture_copy(hn_picture_transpose(strip), columns);
        hn_blend_rows(columns, x->taps, blended);
        hn_picture_copy(hn_picture_transpose(blended),
                        hn_picture_cut(to, (hunch_region){0, y, to.width, rows}));
    }
    return HUNCH_OK;
}

static hunch_status resize(hn_picture from, const hn_axis *x, const hn_axis *y, hn_picture to,
                           hn_arena *arena, hunch_error *error) {
    if (!y->taps) {
        return resize_x(from, x, to, arena, error);
    }
    hn_picture halfway;
    hn_picture blended;
    HN_TRY(alloc_like(from, to.width, from.height, arena, &halfway, error));
    HN_TRY(alloc_like(from, to.width, to.height, arena, &blended, error));
    HN_TRY(resize_x(from, x, halfway, arena, error));
    hn_blend_rows(halfway, y->taps, blended);
    hn_picture_copy(blended, to);
    return HUNCH_OK;
}

hunch_status hn_resize(hn_picture from, const hn_axis *x, const hn_axis *y, hn_picture to,
                       hunch_error *error) {
    hn_arena scratch = {0};
    const hunch_status status = resize(from, x, y, to, &scratch, error);
    hn_arena_free(&scratch);
    return status;
}
