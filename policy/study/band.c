#include "policy/study/band.h"

#include <math.h>
#include <stdlib.h>

// A new case is equally likely to fall in each of the n + 1 gaps between n old ones. So a cut at
// the k-th worst of them fails it with a chance of k / (n + 1) at most. This is the largest such k.
size_t hn_rank_for(double target, size_t count) {
    return (size_t)fmin(floor((1 - target) * (double)(count + 1) + 1e-9), (double)count);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

size_t hn_sample_sort(hn_sample sample, int truth) {
    size_t count = 0;
    for (size_t i = 0; i < sample.count; i++) {
        if (sample.truths[i] == truth) {
            sample.sorted[count++] = sample.probabilities[i];
        }
    }
    qsort(sample.sorted, count, sizeof *sample.sorted, ascending);
    return count;
}

// A short number just beside `p`, on the side that `direction` (±1) gives. The gap is wider than
// the rounding that differs between CPUs, so a case that set a cut stays on its side of it.
static double beside(double p, double direction) {
    const double gap = fmax(1e-4 * fmin(p, 1 - p), 1e-15);
    const double wanted = fmin(fmax(p + direction * 2 * gap, 0), 1);
    double rounded = wanted;
    for (int digits = 1; digits <= 17; digits++) {
        hn_parse_number(hn_format_number(wanted, digits).text, &rounded);
        if (fabs(rounded - wanted) <= gap) {
            break;
        }
    }
    return rounded;
}

hn_range hn_find_band(hn_sample sample, hn_ranks ranks) {
    hn_sample_sort(sample, 1);
    const double low = ranks.missed ? beside(sample.sorted[ranks.missed - 1], -1) : 0;
    const size_t count = hn_sample_sort(sample, 0);
    if (ranks.false_alarms == 0) {
        return (hn_range){low, 1};
    }
    return (hn_range){low, count ? beside(sample.sorted[count - ranks.false_alarms], 1) : low};
}
