#include "runtime/image/plan.h"

#include <math.h>

// How each EXIF orientation is turned upright: transposed first, then mirrored.
static const struct {
    bool transposed, mirror_x, mirror_y;
} orientations[] = {
    [2] = {false, true, false}, [3] = {false, true, true}, [4] = {false, false, true},
    [5] = {true, false, false}, [6] = {true, true, false}, [7] = {true, true, true},
    [8] = {true, false, true},
};

// One axis of the upright image.
typedef struct side {
    hn_span stored; // Where the region lies, counted in the stored image's direction.
    bool reversed;  // Whether the result runs against that direction.
    size_t resized, cropped;
} side;

static side side_of(size_t length, size_t first, size_t count, bool mirrored, bool flipped) {
    return (side){.stored = {mirrored ? length - first - count : first, count},
                  .reversed = mirrored != flipped,
                  .resized = count,
                  .cropped = count};
}

hunch_status hn_plan_check_size(size_t width, size_t height, hunch_error *error) {
    if (!width || !height) {
        return hn_invalid(error, "%zux%zu pixels is no image", width, height);
    }
    if (width > HN_MAX_IMAGE_SIDE || height > HN_MAX_IMAGE_SIDE ||
        width * height > HN_MAX_IMAGE_PIXELS) {
        return hn_fail(error, HUNCH_ERROR_LIMIT,
                       "%zux%zu pixels is past the limit of %d megapixels, or %d on a side", width,
                       height, HN_MAX_IMAGE_PIXELS / 1000000, HN_MAX_IMAGE_SIDE);
    }
    return HUNCH_OK;
}

static hunch_status settle_region(hunch_region *r, size_t width, size_t height,
                                  hunch_error *error) {
    if (!r->x && !r->y && !r->width && !r->height) {
        *r = (hunch_region){0, 0, width, height};
    }
    if (!r->width || r->width > width || r->x > width - r->width || !r->height ||
        r->height > height || r->y > height - r->height) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT,
                       "the region %zu,%zu,%zu,%zu is not a part of the image, which is %zux%zu",
                       r->x, r->y, r->width, r->height, width, height);
    }
    return HUNCH_OK;
}

// A subject's box may pass the edge by a tenth of its length, as those from labelling tools do.
static void trim(size_t first, size_t *count, size_t length) {
    if (first<length && * count> length - first && *count - (length - first) <= *count / 10) {
        *count = length - first;
    }
}

// Widens one axis of a subject's box to `wanted`, as far as the image allows.
static void widen(size_t *first, size_t *count, size_t wanted, size_t length) {
    wanted = hn_least(wanted, length);
    const size_t spare = (wanted - *count) / 2;
    *first = hn_least(*first - hn_least(*first, spare), length - wanted);
    *count = wanted;
}

// A square a tenth longer than the box, as in training. It keeps the subject's shape, and spares
// a bill or a tail that the box has missed.
static void frame(hunch_region *box, size_t width, size_t height) {
    const size_t longer = box->width > box->height ? box->width : box->height;
    widen(&box->x, &box->width, longer + longer / 10, width);
    widen(&box->y, &box->height, longer + longer / 10, height);
}

// As torchvision's Resize, which rounds the longer side down.
static void set_sizes(const hn_preprocessing *p, side *x, side *y) {
    if (p->shorter_side) {
        const size_t shorter = x->resized < y->resized ? x->resized : y->resized;
        x->resized = x->resized * p->shorter_side / shorter;
        y->resized = y->resized * p->shorter_side / shorter;
    } else if (p->resize_width) {
        x->resized = p->resize_width;
        y->resized = p->resize_height;
    }
    x->cropped = p->width;
    y->cropped = p->height;
}

static void fit_within(hn_size bounds, side *x, side *y) {
    const double across = bounds.width ? (double)bounds.width / (double)x->resized : 1;
    const double down = bounds.height ? (double)bounds.height / (double)y->resized : 1;
    const double scale = fmin(1, fmin(across, down));
    x->cropped = x->resized = (size_t)fmax(1, round((double)x->resized * scale));
    y->cropped = y->resized = (size_t)fmax(1, round((double)y->resized * scale));
}

// A central crop would cut the head off a bird that was boxed tightly. Squeezing the box names more
// birds rightly than padding it does.
static void squeeze_into_crop(side *s) {
    s->resized = hn_least(s->resized, s->cropped);
}

static size_t choose_reduction(size_t most, hn_filter filter, side x, side y) {
    for (size_t n = most; n > 1; n /= 2) {
        if (hn_filter_allows_reduction(filter, x.stored.count, x.resized, n) &&
            hn_filter_allows_reduction(filter, y.stored.count, y.resized, n)) {
            return n;
        }
    }
    return 1;
}

// The resized pixels that torchvision's CenterCrop keeps. It rounds half a pixel to the even one.
static hn_span kept_by_crop(side s) {
    if (s.resized <= s.cropped) {
        return (hn_span){0, s.resized};
    }
    const size_t spare = s.resized - s.cropped;
    return (hn_span){spare / 2 + (spare % 4 == 3), s.cropped};
}

static hn_stretch stretch_of(side s, size_t first, bool flipped) {
    const hn_span kept = kept_by_crop(s);
    const double scale = (double)s.stored.count / (double)s.resized * (flipped ? -1 : 1);
    const size_t padding = (s.cropped - kept.count) / 2;
    const size_t edge = flipped ? first + s.stored.count : first;
    return (hn_stretch){(double)edge + ((double)kept.first - (double)padding) * scale,
                        (double)s.cropped * scale};
}

// Prepares the axis, and finds the reduced pixels that it needs from the stored image.
static hunch_status plan_side(side s, hn_filter filter, size_t reduction, hn_arena *arena,
                              hn_axis *axis, hn_span *window, hunch_error *error) {
    // Only reduced pixels wholly inside the region count, so nothing outside it shows.
    const size_t end = s.stored.first + s.stored.count;
    const size_t low = (s.stored.first + reduction - 1) / reduction;
    const size_t high = end / reduction;
    const size_t lost = s.reversed ? end - high * reduction : low * reduction - s.stored.first;
    const hn_scaling scaling = {.filter = filter,
                                .length = high - low,
                                .start = -(double)lost / (double)reduction,
                                .extent = (double)s.stored.count / (double)reduction,
                                .reduction = reduction,
                                .resized = s.resized,
                                .kept = kept_by_crop(s)};
    HN_TRY(hn_axis_prepare(&scaling, arena, axis, error));
    const hn_span needed = axis->source;
    *window = (hn_span){s.reversed ? high - needed.first - needed.count : low + needed.first,
                        needed.count};
    return HUNCH_OK;
}

hunch_status hn_plan_make(hn_image_header header, const hunch_image *image, hn_goal goal,
                          hn_arena *arena, hn_plan *plan, hunch_error *error) {
    HN_TRY(hn_plan_check_size(header.width, header.height, error));
    const size_t turn = header.orientation < HN_COUNT(orientations) ? header.orientation : 1;
    const bool transposed = orientations[turn].transposed;
    const size_t width = transposed ? header.height : header.width;
    const size_t height = transposed ? header.width : header.height;
    hunch_region region = image->region;
    const hn_preprocessing *p = goal.preprocessing;
    if (p && p->framed) {
        trim(region.x, &region.width, width);
        trim(region.y, &region.height, height);
    }
    HN_TRY(settle_region(&region, width, height, error));
    if (p && p->framed) {
        frame(&region, width, height);
    }

    side x = side_of(width, region.x, region.width, orientations[turn].mirror_x, image->flip);
    side y = side_of(height, region.y, region.height, orientations[turn].mirror_y, false);
    const hn_filter filter = p ? p->filter : HN_FILTER_BICUBIC;
    if (p) {
        set_sizes(p, &x, &y);
    } else {
        fit_within(goal.bounds, &x, &y);
    }
    if (image->region.width && !goal.crops_region) {
        squeeze_into_crop(&x);
        squeeze_into_crop(&y);
    }
    *plan = (hn_plan){.upright = {width, height},
                      .across = stretch_of(x, region.x, image->flip),
                      .down = stretch_of(y, region.y, false),
                      .reduction = choose_reduction(header.most_reduction, filter, x, y),
                      .transposed = transposed,
                      .mirror_x = x.reversed,
                      .mirror_y = y.reversed,
                      .width = x.cropped,
                      .height = y.cropped};
    hn_span across;
    hn_span down;
    HN_TRY(plan_side(x, filter, plan->reduction, arena, &plan->x, &across, error));
    HN_TRY(plan_side(y, filter, plan->reduction, arena, &plan->y, &down, error));
    plan->window = transposed ? (hunch_region){down.first, across.first, down.count, across.count}
                              : (hunch_region){across.first, down.first, across.count, down.count};
    plan->placed = (hunch_region){(x.cropped - plan->x.count) / 2, (y.cropped - plan->y.count) / 2,
                                  plan->x.count, plan->y.count};
    return HUNCH_OK;
}
