#include "runtime/find/boxes.h"

#include <stdlib.h>

#include "core/graph/graph.h"

// Two boxes are of one subject if they share this much of their union, or of the smaller.
#define SAME_UNION 0.45
#define SAME_SMALLER 0.75
// Those that share this much of their union with the best are averaged with it, which steadies it.
#define AGREEING_UNION 0.6

typedef struct box {
    double logit;
    double edges[4]; // Left, top, right and bottom, as shares of the finder's picture.
} box;

static box box_of(const float *row) {
    box b = {.logit = row[0]};
    for (size_t i = 0; i < HN_COUNT(b.edges); i++) {
        b.edges[i] = fmin(fmax(row[1 + i], 0), 1);
    }
    return b;
}

static double probability(box b) {
    return 1 / (1 + exp(-b.logit));
}

static double shared_area(box a, box b) {
    return fmax(fmin(a.edges[2], b.edges[2]) - fmax(a.edges[0], b.edges[0]), 0) *
           fmax(fmin(a.edges[3], b.edges[3]) - fmax(a.edges[1], b.edges[1]), 0);
}

static double area(box b) {
    return shared_area(b, b);
}

static double overlap(box a, box b) {
    return shared_area(a, b) / (area(a) + area(b) - shared_area(a, b));
}

static bool repeats(box b, const box *chosen, size_t count) {
    bool same = false;
    for (size_t i = 0; i < count; i++) {
        same |= overlap(b, chosen[i]) > SAME_UNION ||
                shared_area(b, chosen[i]) > SAME_SMALLER * fmin(area(b), area(chosen[i]));
    }
    return same;
}

typedef struct proposals {
    const float *rows, *end;
    double least; // The logit of the threshold.
} proposals;

// The best box that repeats none of those chosen. Its area is 0 if there is none.
static box best_new(proposals p, const box *chosen, size_t count) {
    box best = {.logit = p.least};
    for (const float *row = p.rows; row < p.end; row += HN_BOX_VALUES) {
        if (row[0] > best.logit && area(box_of(row)) > 0 && !repeats(box_of(row), chosen, count)) {
            best = box_of(row);
        }
    }
    return best;
}

static box steadied(proposals p, box best) {
    box mean = {.logit = best.logit};
    double total = 0;
    for (const float *row = p.rows; row < p.end; row += HN_BOX_VALUES) {
        if (row[0] > p.least && overlap(box_of(row), best) > AGREEING_UNION) {
            const box b = box_of(row);
            total += probability(b);
            for (size_t i = 0; i < HN_COUNT(b.edges); i++) {
                mean.edges[i] += (b.edges[i] - mean.edges[i]) * probability(b) / total;
            }
        }
    }
    return mean;
}

// A subject stands out by its size, as far as it is one.
static int by_prominence(const void *first, const void *second) {
    const double a = probability(*(const box *)first) * sqrt(area(*(const box *)first));
    const double b = probability(*(const box *)second) * sqrt(area(*(const box *)second));
    return (a < b) - (a > b);
}

// At least one pixel, within the image.
static hn_span in_pixels(double low, double high, hn_stretch stretch, size_t length) {
    const double last = (double)length - 1;
    const double first = fmin(fmax(round(stretch.start + low * stretch.length), 0), last);
    const double end =
        fmin(fmax(round(stretch.start + high * stretch.length), first + 1), last + 1);
    return (hn_span){(size_t)first, (size_t)(end - first)};
}

hn_boxes hn_boxes_choose(const hn_finder *finder, const float *rows, const hn_plan *plan,
                         bool checked) {
    proposals p = {rows, rows + hn_shape_count(finder->graph->output->shape),
                   log(finder->threshold / (1 - finder->threshold))};
    box chosen[HUNCH_MAX_SUBJECTS];
    size_t most = HUNCH_MAX_SUBJECTS;
    if (checked && area(best_new(p, NULL, 0)) == 0) {
        p.least = log(finder->threshold / (2 - finder->threshold));
        most = 1;
    }
    hn_boxes boxes = {0};
    for (; boxes.count < most; boxes.count++) {
        const box best = best_new(p, chosen, boxes.count);
        if (area(best) == 0) {
            break;
        }
        chosen[boxes.count] = steadied(p, best);
    }
    qsort(chosen, boxes.count, sizeof *chosen, by_prominence);
    for (size_t i = 0; i < boxes.count; i++) {
        const double *edges = chosen[i].edges;
        const hn_span x = in_pixels(edges[0], edges[2], plan->across, plan->upright.width);
        const hn_span y = in_pixels(edges[1], edges[3], plan->down, plan->upright.height);
        boxes.regions[i] = (hunch_region){x.first, y.first, x.count, y.count};
    }
    return boxes;
}
