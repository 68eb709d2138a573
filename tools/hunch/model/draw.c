#include "tools/hunch/model/draw.h"

#include <math.h>

typedef struct canvas {
    unsigned char *rgb;
    size_t width, height;
    double line; // Its thickness, in pixels.
} canvas;

// The points at `radius` from a rectangle's edge: that edge itself, or a ring about a point.
typedef struct outline {
    double x, y, half_width, half_height, radius;
} outline;

// The page's colours: for the first subject, for the others, and for a part.
static const unsigned char first[] = {98, 201, 178};
static const unsigned char other[] = {255, 255, 255};
static const unsigned char part[] = {255, 214, 64};
static const unsigned char shadow[] = {22, 26, 26};

static double distance(outline o, double x, double y) {
    const double across = fabs(x - o.x) - o.half_width;
    const double down = fabs(y - o.y) - o.half_height;
    return fabs(hypot(fmax(across, 0), fmax(down, 0)) + fmin(fmax(across, down), 0) - o.radius);
}

static size_t within(double place, size_t length) {
    return (size_t)fmin(fmax(place, 0), (double)length);
}

static void stroke(canvas c, outline o, double thickness, const unsigned char colour[3]) {
    const double reach = o.radius + thickness + 1;
    const size_t left = within(o.x - o.half_width - reach, c.width);
    const size_t right = within(o.x + o.half_width + reach, c.width);
    const size_t bottom = within(o.y + o.half_height + reach, c.height);
    for (size_t y = within(o.y - o.half_height - reach, c.height); y < bottom; y++) {
        for (size_t x = left; x < right; x++) {
            const double cover =
                fmin(thickness / 2 + 0.5 - distance(o, (double)x + 0.5, (double)y + 0.5), 1);
            unsigned char *pixel = c.rgb + 3 * (y * c.width + x);
            for (size_t i = 0; cover > 0 && i < 3; i++) {
                pixel[i] = (unsigned char)lround(pixel[i] + cover * (colour[i] - pixel[i]));
            }
        }
    }
}

// A dark edge makes it show on any background.
static void draw(canvas c, outline o, const unsigned char colour[3]) {
    stroke(c, o, c.line + 1.5, shadow);
    stroke(c, o, c.line, colour);
}

hunch_status cli_draw_subjects(const hunch_preview *preview, hunch_subjects subjects,
                               const bool *marked, size_t questions, hn_arena *arena,
                               hunch_pixels *drawn, hunch_error *error) {
    const hunch_pixels from = preview->pixels;
    canvas c = {NULL, from.width, from.height,
                fmax(1.5, hypot((double)from.width, (double)from.height) / 500)};
    HN_TRY(HN_ALLOC(arena, c.rgb, 3 * c.width * c.height, error));
    for (size_t i = 0; i < 3 * c.width * c.height; i++) {
        c.rgb[i] =
            ((const unsigned char *)from.data)[from.format == HUNCH_PIXELS_GREY8 ? i / 3 : i];
    }
    const double scale = (double)from.width / (double)preview->full_width;
    for (size_t i = subjects.count; i-- > 0;) {
        const hunch_region r = subjects.items[i].region;
        const double half[] = {(double)r.width * scale / 2, (double)r.height * scale / 2};
        if (r.width) {
            draw(c,
                 (outline){(double)r.x * scale + half[0], (double)r.y * scale + half[1], half[0],
                           half[1], 0},
                 i == 0 ? first : other);
        }
        const hunch_sighting *s = subjects.items[i].sightings;
        for (size_t q = 0; s && q < questions; q++) {
            if (marked[q] && s[q].visible >= HUNCH_SEEN) {
                draw(c, (outline){s[q].x * scale, s[q].y * scale, .radius = 2.5 * c.line}, part);
            }
        }
    }
    *drawn = (hunch_pixels){c.rgb, HUNCH_PIXELS_RGB8, c.width, c.height, .stride = 3 * c.width};
    return HUNCH_OK;
}
