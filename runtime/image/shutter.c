#include "runtime/image/shutter.h"

#include <math.h>
#include <stdlib.h>

typedef struct row {
    hn_picture pixels;
    double x, y; // Of its first pixel, in the image.
    uint32_t shade;
} row;

// Hides the pixels that lie strictly between two places.
static void hide(row r, double left, double right) {
    const double width = (double)r.pixels.width;
    const size_t end = (size_t)fmin(fmax(ceil(right) - r.x, 0), width);
    for (size_t x = (size_t)fmin(fmax(floor(left) + 1 - r.x, 0), width); x < end; x++) {
        for (size_t c = 0; c < r.pixels.channels; c++) {
            hn_sample_set(hn_picture_at(r.pixels, x, 0), c, r.pixels.sample_size, r.shade);
        }
    }
}

// Hides all but what lies between each pair of these edges, which are in order.
static void show_between(row r, const double *edges, size_t count) {
    for (size_t i = 0; i <= count; i += 2) {
        hide(r, i ? edges[i - 1] : -INFINITY, i < count ? edges[i] : INFINITY);
    }
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// A side counts from its top down to just above its foot, so that a corner is crossed once. On the
// polygon's lowest row it is the other way round, so that this row shows too.
static void apply_polygon(const hn_dicom_shutter *s, row r) {
    bool lowest = true;
    for (size_t i = 0; i < s->corner_count; i++) {
        lowest &= s->corners[i].y <= r.y;
    }
    double edges[HN_DICOM_MOST_CORNERS];
    size_t count = 0;
    for (size_t i = 0; i < s->corner_count; i++) {
        const hn_dicom_point a = s->corners[i];
        const hn_dicom_point b = s->corners[(i + 1) % s->corner_count];
        if (lowest ? (a.y < r.y) != (b.y < r.y) : (a.y <= r.y) != (b.y <= r.y)) {
            edges[count++] = a.x + (r.y - a.y) * ((double)b.x - a.x) / ((double)b.y - a.y);
        }
    }
    qsort(edges, count, sizeof *edges, compare);
    show_between(r, edges, count);
}

void hn_shutter_apply(const hn_dicom_shutter *s, hn_dicom_point origin, hn_picture picture) {
    for (size_t y = 0; y < picture.height; y++) {
        const row r = {hn_picture_cut(picture, (hunch_region){0, y, picture.width, 1}), origin.x,
                       origin.y + (double)y, picture.sample_size == 1 ? s->shade >> 8 : s->shade};
        if (s->last.x > s->first.x) {
            const bool crosses = r.y >= s->first.y && r.y <= s->last.y;
            show_between(r, (double[]){s->first.x, s->last.x}, crosses ? 2 : 0);
        }
        if (s->radius > 0) {
            const double half = sqrt(pow(s->radius, 2) - pow(r.y - s->centre.y, 2));
            show_between(r, (double[]){s->centre.x - half, s->centre.x + half}, half >= 0 ? 2 : 0);
        }
        if (s->corner_count) {
            apply_polygon(s, r);
        }
    }
}
