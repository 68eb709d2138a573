#include "policy/study/metric.h"

#include <math.h>
#include <stdlib.h>

#include "policy/maths/head.h"

const char *const hn_metric_names[] = {"accuracy", "auc", "rmse"};

hn_metric hn_metric_of_task(hunch_task task) {
    return task == HUNCH_TASK_REGRESSION ? HN_METRIC_RMSE
           : task == HUNCH_TASK_BINARY   ? HN_METRIC_AUC
                                         : HN_METRIC_ACCURACY;
}

hunch_status hn_metric_check(hn_metric metric, const hn_table *table, hunch_error *error) {
    const hunch_model *model = table->model;
    if ((metric == HN_METRIC_RMSE) != (model->task == HUNCH_TASK_REGRESSION) ||
        (metric == HN_METRIC_AUC && model->label_count != 2)) {
        return hn_invalid(error, "%s does not suit a model with %zu labels; use %s",
                          hn_metric_names[metric], model->label_count,
                          hn_metric_names[hn_metric_of_task(model->task)]);
    }
    bool varied = metric != HN_METRIC_AUC;
    for (size_t i = 1; i < table->count; i++) {
        varied |= table->cases[i].truth.label != table->cases[0].truth.label;
    }
    return varied
               ? HUNCH_OK
               : hn_invalid(
                     error,
                     "%s: every case is \"%s\", and AUC needs both labels; use --metric accuracy",
                     table->path, model->labels[table->cases[0].truth.label]);
}

float hn_metric_mark(hn_metric metric, const hunch_model *model, const float *head_outputs,
                     hn_truth truth) {
    switch (metric) {
    case HN_METRIC_AUC: // Not the probability, which rounds to 1 and so makes ties.
        return (float)(hn_head_logit(model, head_outputs, 1) -
                       hn_head_logit(model, head_outputs, 0));
    case HN_METRIC_RMSE:
        return (float)(head_outputs[0] - truth.value);
    default:
        return hn_head_label(model, head_outputs) == truth.label ? 1 : 0;
    }
}

static int compare_marks(const void *a, const void *b, void *context) {
    const float *values = ((const hn_marks *)context)->values;
    const float first = values[*(const uint32_t *)a];
    const float second = values[*(const uint32_t *)b];
    return (first > second) - (first < second);
}

void hn_metric_prepare(hn_metric metric, hn_marks marks) {
    if (metric == HN_METRIC_AUC) {
        for (size_t i = 0; i < marks.count; i++) {
            marks.order[i] = (uint32_t)i;
        }
        qsort_r(marks.order, marks.count, sizeof *marks.order, compare_marks, &marks);
    }
}

// The chance that a case of the second label is marked above one of the first. A tie counts half.
static double auc(hn_marks marks, const uint32_t *weights) {
    double below[2] = {0, 0};
    double wins = 0;
    for (size_t i = 0; i < marks.count;) {
        const float value = marks.values[marks.order[i]];
        double tied[2] = {0, 0};
        do {
            const uint32_t index = marks.order[i++];
            tied[marks.cases[index].truth.label] += weights ? weights[index] : 1;
        } while (i < marks.count && marks.values[marks.order[i]] == value);
        wins += tied[1] * (below[0] + tied[0] / 2);
        below[0] += tied[0];
        below[1] += tied[1];
    }
    return below[0] > 0 && below[1] > 0 ? wins / (below[0] * below[1]) : NAN;
}

static double mean_square(hn_marks marks, const uint32_t *weights) {
    double sum = 0;
    double count = 0;
    for (size_t i = 0; i < marks.count; i++) {
        const double weight = weights ? weights[i] : 1;
        sum += weight * marks.values[i] * marks.values[i];
        count += weight;
    }
    return sum / count;
}

double hn_metric_value(hn_metric metric, hn_marks marks, const uint32_t *weights) {
    switch (metric) {
    case HN_METRIC_AUC:
        return auc(marks, weights);
    case HN_METRIC_RMSE:
        return sqrt(mean_square(marks, weights));
    default: // 0 and 1 are their own squares.
        return mean_square(marks, weights);
    }
}

double hn_curve_area(const double *budgets, const double *values, size_t count) {
    double area = 0;
    for (size_t i = 1; i < count; i++) {
        area += (budgets[i] - budgets[i - 1]) * (values[i] + values[i - 1]) / 2;
    }
    return count > 1 ? area / (budgets[count - 1] - budgets[0]) : values[0];
}

void hn_reliability_add(hn_reliability *reliability, double probability, bool right) {
    const size_t bins = HN_COUNT(reliability->excess);
    const size_t bin = probability < 1 ? (size_t)(probability * (double)bins) : bins - 1;
    reliability->excess[bin] += probability - right;
    reliability->count++;
}

double hn_calibration_error(const hn_reliability *reliability) {
    double total = 0;
    for (size_t bin = 0; bin < HN_COUNT(reliability->excess); bin++) {
        total += fabs(reliability->excess[bin]);
    }
    return total / (double)reliability->count;
}
