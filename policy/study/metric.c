#include "policy/study/metric.h"

#include <math.h>
#include <stdlib.h>

#include "policy/maths/head.h"

const char *const hn_metric_names[] = {"accuracy", "auc", "rmse"};

hn_metric hn_metric_of_task(hunch_task task) {
    return task == HUNCH_TASK_REGRESSION ? HN_METRIC_RMSE
           : task == HUNCH_TASK_CLASSES  ? HN_METRIC_ACCURACY
                                         : HN_METRIC_AUC;
}

hunch_status hn_metric_check(hn_metric metric, const hn_table *table, hunch_error *error) {
    const hunch_model *model = table->model;
    if ((metric == HN_METRIC_RMSE) != (model->task == HUNCH_TASK_REGRESSION) ||
        (metric == HN_METRIC_AUC && hn_decision_count(model) == 0)) {
        return hn_invalid(error, "%s does not suit a model with %zu labels; use %s",
                          hn_metric_names[metric], model->label_count,
                          hn_metric_names[hn_metric_of_task(model->task)]);
    }
    bool varied = metric != HN_METRIC_AUC;
    for (size_t d = 0; !varied && d < hn_decision_count(model); d++) {
        bool seen[3] = {false};
        for (size_t i = 0; i < table->count; i++) {
            seen[1 + hn_truth_of(model, table->cases[i].truth, d)] = true;
        }
        varied = seen[1] && seen[2];
    }
    if (!varied && model->head.multilabel) {
        return hn_invalid(error,
                          "%s: AUC needs a label that is both 1 and 0; use --metric accuracy",
                          table->path);
    }
    return varied
               ? HUNCH_OK
               : hn_invalid(
                     error,
                     "%s: every case is \"%s\", and AUC needs both labels; use --metric accuracy",
                     table->path, model->labels[table->cases[0].truth.label]);
}

// AUC takes the log odds, since a probability rounds to 1 and so makes ties.
void hn_metric_mark(hn_metric metric, const hunch_model *model, const float *head_outputs,
                    hn_truth truth, float *marks) {
    if (model->head.multilabel) {
        for (size_t y = 0; y < model->label_count; y++) {
            const int is = hn_truth_of(model, truth, y);
            marks[y] = metric == HN_METRIC_AUC ? head_outputs[y]
                       : is < 0                ? NAN
                                               : (float)((head_outputs[y] >= 0) == is);
        }
    } else if (metric == HN_METRIC_AUC) {
        *marks =
            (float)(hn_head_logit(model, head_outputs, 1) - hn_head_logit(model, head_outputs, 0));
    } else if (metric == HN_METRIC_RMSE) {
        *marks = (float)(head_outputs[0] - truth.value);
    } else {
        *marks = hn_head_label(model, head_outputs) == truth.label ? 1 : 0;
    }
}

// One mark of each case.
typedef struct column {
    const float *values;
    size_t stride;
} column;

static column column_of(hn_marks marks, size_t part) {
    return (column){marks.values + part, hn_mark_count(marks.model)};
}

static float mark_at(column c, size_t index) {
    return c.values[index * c.stride];
}

static int compare_marks(const void *a, const void *b, void *context) {
    const float first = mark_at(*(const column *)context, *(const uint32_t *)a);
    const float second = mark_at(*(const column *)context, *(const uint32_t *)b);
    return (first > second) - (first < second);
}

void hn_metric_prepare(hn_metric metric, hn_marks marks) {
    for (size_t part = 0; metric == HN_METRIC_AUC && part < hn_mark_count(marks.model); part++) {
        uint32_t *order = marks.order + part * marks.count;
        column c = column_of(marks, part);
        for (size_t i = 0; i < marks.count; i++) {
            order[i] = (uint32_t)i;
        }
        qsort_r(order, marks.count, sizeof *order, compare_marks, &c);
    }
}

// The chance that a positive case is marked above a negative one. A tie counts half.
static double auc(hn_marks marks, size_t part, const uint32_t *weights) {
    const uint32_t *order = marks.order + part * marks.count;
    const column c = column_of(marks, part);
    double negatives = 0;
    double positives = 0;
    double wins = 0;
    for (size_t i = 0; i < marks.count;) {
        const float value = mark_at(c, order[i]);
        double tied[3] = {0}; // Unknown, negative and positive.
        do {
            const uint32_t index = order[i++];
            tied[1 + hn_truth_of(marks.model, marks.cases[index].truth, part)] +=
                weights ? weights[index] : 1;
        } while (i < marks.count && mark_at(c, order[i]) == value);
        wins += tied[2] * (negatives + tied[1] / 2);
        negatives += tied[1];
        positives += tied[2];
    }
    return negatives > 0 && positives > 0 ? wins / (negatives * positives) : NAN;
}

static double mean_square(column c, size_t cases, const uint32_t *weights) {
    double sum = 0;
    double count = 0;
    for (size_t i = 0; i < cases; i++) {
        const double mark = mark_at(c, i);
        if (!isnan(mark)) {
            const double weight = weights ? weights[i] : 1;
            sum += weight * mark * mark;
            count += weight;
        }
    }
    return sum / count;
}

double hn_metric_part(hn_metric metric, hn_marks marks, size_t part, const uint32_t *weights) {
    if (metric == HN_METRIC_AUC) {
        return auc(marks, part, weights);
    }
    const double mean = mean_square(column_of(marks, part), marks.count, weights);
    return metric == HN_METRIC_RMSE ? sqrt(mean) : mean; // 0 and 1 are their own squares.
}

double hn_metric_value(hn_metric metric, hn_marks marks, const uint32_t *weights) {
    double sum = 0;
    double count = 0;
    for (size_t part = 0; part < hn_mark_count(marks.model); part++) {
        const double value = hn_metric_part(metric, marks, part, weights);
        sum += isnan(value) ? 0 : value;
        count += !isnan(value);
    }
    return sum / count;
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
