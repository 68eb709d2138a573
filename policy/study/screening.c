#include "policy/study/screening.h"

#include <math.h>
#include <stdlib.h>

#include "policy/study/evaluate.h"

static double share(size_t part, size_t whole) {
    return whole ? (double)part / (double)whole : NAN;
}

void hn_screening_add(hn_screening *total, double weight, const hn_study *study,
                      hunch_threshold threshold, const double *positives) {
    threshold = isnan(threshold.value) ? (hunch_threshold){0.5, 0.5, 0.5} : threshold;
    size_t cases[2] = {0}; // These three are by the true label.
    size_t above[2] = {0};
    size_t decided[2][HUNCH_DECISION_REFER + 1] = {0};
    for (size_t i = 0; i < study->count; i++) {
        const size_t label = study->cases[i].truth.label;
        cases[label]++;
        above[label] += positives[i] >= threshold.value;
        decided[label][hn_decide(threshold, positives[i])]++;
    }
    const size_t referred = decided[0][HUNCH_DECISION_REFER] + decided[1][HUNCH_DECISION_REFER];
    total->sensitivity += weight * share(above[1], cases[1]);
    total->specificity += weight * share(cases[0] - above[0], cases[0]);
    total->referred += weight * share(referred, study->count);
    total->missed += weight * share(decided[1][HUNCH_DECISION_NEGATIVE], cases[1]);
    total->false_alarms += weight * share(decided[0][HUNCH_DECISION_POSITIVE], cases[0]);
}

// A new case is equally likely to fall in each of the n + 1 gaps between n old ones. So a cut at
// the k-th worst of them fails it with a chance of k / (n + 1) at most. This is the largest such k.
static size_t rank_for(double target, size_t count) {
    return (size_t)fmin(floor((1 - target) * (double)(count + 1) + 1e-9), (double)count);
}

static hunch_status check_target(const hn_study *study, const char *name, double target,
                                 size_t label, hunch_error *error) {
    size_t count = 0;
    for (size_t i = 0; i < study->count; i++) {
        count += study->cases[i].truth.label == label;
    }
    if (target > 0 && rank_for(target, count) == 0) {
        return hn_invalid(
            error, "a %s of %s needs at least %.0f cases of \"%s\", and the table has %zu", name,
            hn_format_number(target, 0).text, fmax(ceil(target / (1 - target) - 1e-6), 1),
            study->model->labels[label], count);
    }
    return HUNCH_OK;
}

hunch_status hn_targets_check(const hn_study *study, hn_targets targets, hunch_error *error) {
    if (study->model->label_count != 2) {
        return hn_invalid(error, "a sensitivity needs a model with two labels, and this has %zu",
                          study->model->label_count);
    }
    HN_TRY(check_target(study, "sensitivity", targets.sensitivity, 1, error));
    return check_target(study, "specificity", targets.specificity, 0, error);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Sorts the probabilities of the cases with this true label into `sorted`, and returns how many.
static size_t sort_cases(const hn_study *study, const double *positives, size_t label,
                         double *sorted) {
    size_t count = 0;
    for (size_t i = 0; i < study->count; i++) {
        if (study->cases[i].truth.label == label) {
            sorted[count++] = positives[i];
        }
    }
    qsort(sorted, count, sizeof *sorted, ascending);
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

static hunch_threshold choose(const hn_study *study, const double *positives, hn_targets targets,
                              hunch_threshold old, double *sorted) {
    size_t count = sort_cases(study, positives, 1, sorted);
    const double value = beside(sorted[rank_for(targets.sensitivity, count) - 1], -1);
    if (targets.specificity > 0) {
        count = sort_cases(study, positives, 0, sorted);
        const double high = beside(sorted[count - rank_for(targets.specificity, count)], 1);
        return (hunch_threshold){value, value, fmax(value, high)};
    }
    return old.refer_low < old.refer_high
               ? (hunch_threshold){value, fmin(value, old.refer_low), fmax(value, old.refer_high)}
               : (hunch_threshold){value, value, value};
}

static hunch_status tune(hn_study *study, hunch_policy *policy, hn_targets targets,
                         hn_arena *scratch, hn_screening *reached, hunch_error *error) {
    const hn_evaluation evaluation = {
        .policy = policy, .budgets = &policy->budget, .budget_count = 1};
    hn_curve curve;
    double *sorted = NULL;
    HN_TRY(HN_ALLOC(scratch, sorted, study->count, error));
    HN_TRY(hn_evaluate(study, &evaluation, scratch, &curve, error));
    policy->threshold = choose(study, curve.positives, targets, policy->threshold, sorted);
    *reached = (hn_screening){0};
    hn_screening_add(reached, 1, study, policy->threshold, curve.positives);
    return HUNCH_OK;
}

hunch_status hn_tune_threshold(hn_study *study, hunch_policy *policy, hn_targets targets,
                               hn_screening *reached, hunch_error *error) {
    HN_TRY(hn_targets_check(study, targets, error));
    hn_arena scratch = {0};
    const hunch_status status = tune(study, policy, targets, &scratch, reached, error);
    hn_arena_free(&scratch);
    return status;
}
