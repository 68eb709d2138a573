// How good predictions are: accuracy, AUC and RMSE, and the area under a curve of them.
#ifndef HUNCH_POLICY_STUDY_METRIC_H
#define HUNCH_POLICY_STUDY_METRIC_H

#include "policy/study/table.h"

typedef enum hn_metric {
    HN_METRIC_ACCURACY,
    HN_METRIC_AUC,
    HN_METRIC_RMSE,
    HN_METRIC_COUNT,
} hn_metric;

extern const char *const hn_metric_names[HN_METRIC_COUNT];

// Accuracy for classes, AUC for one binary logit or independent labels, and RMSE for regression.
hn_metric hn_metric_of_task(hunch_task task);

// Fails if the metric has no meaning for this table's model or cases.
hunch_status hn_metric_check(hn_metric metric, const hn_table *table, hunch_error *error);

static inline bool hn_metric_is_better(hn_metric metric, double value, double than) {
    return metric == HN_METRIC_RMSE ? value < than : value > than;
}

// A case has a mark for each independent label, and otherwise one.
static inline size_t hn_mark_count(const hunch_model *model) {
    return model->head.multilabel ? model->label_count : 1;
}

// All that a metric needs of one prediction: whether it is right, its log odds, or its error.
void hn_metric_mark(hn_metric metric, const hunch_model *model, const float *head_outputs,
                    hn_truth truth, float *marks);

typedef struct hn_marks {
    const hunch_model *model;
    const hn_case *cases;
    size_t count;
    const float *values; // [cases][marks]
    uint32_t *order;     // [marks][cases] For hn_metric_prepare to fill.
} hn_marks;

// Call it once, before any number of calls to hn_metric_value.
void hn_metric_prepare(hn_metric metric, hn_marks marks);

// `weights` says how many times each case counts, or is NULL for once each. AUC is NaN unless both
// labels occur. Independent labels give the mean of those that have a value.
double hn_metric_value(hn_metric metric, hn_marks marks, const uint32_t *weights);

// The same for one of a case's marks.
double hn_metric_part(hn_metric metric, hn_marks marks, size_t part, const uint32_t *weights);

// The area under the lines between a curve's points, divided by its width so that it is in the
// metric's unit. Budgets increase. A curve of one point gives that point's value.
double hn_curve_area(const double *budgets, const double *values, size_t count);

// Expected calibration error of the top label, in 15 bins of equal width. Starts zeroed.
typedef struct hn_reliability {
    double excess[15]; // The probabilities shown, less the number of right labels.
    size_t count;
} hn_reliability;

void hn_reliability_add(hn_reliability *reliability, double probability, bool right);
double hn_calibration_error(const hn_reliability *reliability);

#endif
