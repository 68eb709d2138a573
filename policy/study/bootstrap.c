#include "policy/study/bootstrap.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/split_mix.h"

hunch_status hn_bootstrap_begin(hn_bootstrap *bootstrap, hn_arena *arena, hunch_error *error) {
    hn_bootstrap *b = bootstrap;
    HN_TRY(HN_ALLOC(arena, b->orders, b->budget_count * hn_study_marks(b->study), error));
    HN_TRY(HN_ALLOC(arena, b->weights, b->study->threads * b->study->count, error));
    HN_TRY(HN_ALLOC(arena, b->sums, (1 + b->resamples) * b->budget_count, error));
    return HN_ALLOC(arena, b->samples, 1 + b->resamples, error);
}

hn_marks hn_bootstrap_marks(const hn_bootstrap *bootstrap, size_t budget) {
    const hn_study *study = bootstrap->study;
    const size_t first = budget * hn_study_marks(study);
    return (hn_marks){study->model, study->cases, study->count, bootstrap->marks + first,
                      bootstrap->orders + first};
}

static void prepare_budget(void *context, size_t thread, size_t budget) {
    (void)thread;
    const hn_bootstrap *b = context;
    hn_metric_prepare(b->study->metric, hn_bootstrap_marks(b, budget));
}

// How many times each case is picked, in as many picks as there are cases.
static void resample(const hn_study *study, size_t row, uint32_t *weights) {
    const uint64_t stream = hn_split_mix(~study->draws.seed, row); // Apart from those of the draws.
    memset(weights, 0, study->count * sizeof *weights);
    for (size_t i = 0; i < study->count; i++) {
        weights[(size_t)(hn_uniform(stream, i) * (double)study->count)]++;
    }
}

static void add_row(void *context, size_t thread, size_t row) {
    const hn_bootstrap *b = context;
    uint32_t *weights = row > 0 ? b->weights + thread * b->study->count : NULL;
    if (weights) {
        resample(b->study, row, weights);
    }
    for (size_t i = 0; i < b->budget_count; i++) {
        b->sums[row * b->budget_count + i] +=
            hn_metric_value(b->study->metric, hn_bootstrap_marks(b, i), weights);
    }
}

void hn_bootstrap_add(hn_bootstrap *bootstrap, const float *marks) {
    bootstrap->marks = marks;
    bootstrap->draws++;
    hn_study_each(bootstrap->study, (hn_stage){0}, bootstrap->budget_count, prepare_budget,
                  bootstrap);
    hn_study_each(bootstrap->study, (hn_stage){0}, 1 + bootstrap->resamples, add_row, bootstrap);
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// From `samples`. A resample with only one label has no AUC, and is left out.
static hn_estimate estimate(const hn_bootstrap *b) {
    const double draws = (double)b->draws;
    double *sorted = b->samples + 1;
    size_t count = 0;
    for (size_t i = 0; i < b->resamples; i++) {
        sorted[count] = sorted[i];
        count += !isnan(sorted[i]);
    }
    if (count == 0) {
        return (hn_estimate){b->samples[0] / draws, NAN, NAN};
    }
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    const size_t tail = count / 40;
    return (hn_estimate){b->samples[0] / draws, sorted[tail] / draws,
                         sorted[count - 1 - tail] / draws};
}

hn_estimate hn_bootstrap_point(const hn_bootstrap *bootstrap, size_t budget) {
    for (size_t row = 0; row <= bootstrap->resamples; row++) {
        bootstrap->samples[row] = bootstrap->sums[row * bootstrap->budget_count + budget];
    }
    return estimate(bootstrap);
}

hn_estimate hn_bootstrap_area(const hn_bootstrap *bootstrap) {
    const size_t count = bootstrap->budget_count;
    for (size_t row = 0; row <= bootstrap->resamples; row++) {
        bootstrap->samples[row] =
            hn_curve_area(bootstrap->budgets, bootstrap->sums + row * count, count);
    }
    return estimate(bootstrap);
}
