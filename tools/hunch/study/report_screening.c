// Sensitivity, specificity and referrals, as `eval` and `tune` report them.
#include <math.h>

#include "tools/common/output.h"
#include "tools/common/terminal.h"
#include "tools/hunch/study/report.h"

static bool has_band(hunch_threshold threshold) {
    return threshold.refer_low < threshold.refer_high;
}

static void print_threshold(const hunch_model *model, hunch_threshold threshold) {
    printf("\"%s\" from a probability of %s", model->labels[1],
           isnan(threshold.value) ? "0.5" : hn_format_number(threshold.value, 0).text);
    if (has_band(threshold)) {
        printf(", referring from %s to %s", hn_format_number(threshold.refer_low, 0).text,
               hn_format_number(threshold.refer_high, 0).text);
    }
}

static void print_shares(const hn_screening *s, bool decides) {
    const double shares[] = {s->sensitivity, s->specificity, s->referred, s->missed,
                             s->false_alarms};
    for (size_t i = 0; i < (decides ? HN_COUNT(shares) : 2); i++) {
        printf("%13s", isnan(shares[i])
                           ? "-"
                           : cli_format_metric(HN_METRIC_ACCURACY, shares[i], true).text);
    }
}

static void print_table(hunch_threshold threshold, const hn_point *points, size_t count) {
    const bool decides = !isnan(threshold.value);
    printf("%s  budget  sensitivity  specificity%s%s\n", cli_style(CLI_BOLD),
           decides ? "     referred       missed false alarms" : "", cli_style(CLI_PLAIN));
    for (const hn_point *point = points; point < points + count; point++) {
        printf("%8g", point->budget);
        print_shares(point->screenings, decides);
        putchar('\n');
    }
}

static void print_labels(const hn_study *study, const hn_point *point) {
    printf(
        "each label at a budget of %g\n\n%s%10s  sensitivity  specificity     referred       missed false alarms%s\n",
        point->budget, cli_style(CLI_BOLD), cli_metric_word(study->metric), cli_style(CLI_PLAIN));
    for (size_t y = 0; y < study->model->label_count; y++) {
        const hn_screening *s = &point->screenings[y];
        printf("%10s",
               isnan(s->metric) ? "-" : cli_format_metric(study->metric, s->metric, true).text);
        print_shares(s, true);
        printf("  %s\n", study->model->labels[y]);
    }
}

void cli_print_screening(const hn_study *study, const hunch_policy *policy, const hn_point *points,
                         size_t count) {
    if (study->model->head.multilabel) {
        print_labels(study, &points[count - 1]);
        return;
    }
    print_threshold(study->model, policy->cuts[0].threshold);
    fputs("\n\n", stdout);
    print_table(policy->cuts[0].threshold, points, count);
}

static json_t *screening_json(const hn_screening *s) {
    // clang-format off
    return json_pack("{s:o, s:o, s:o, s:o, s:o}",
        "sensitivity", hn_json_number(s->sensitivity),
        "specificity", hn_json_number(s->specificity),
        "referred", hn_json_number(s->referred),
        "missed", hn_json_number(s->missed),
        "false_alarms", hn_json_number(s->false_alarms));
    // clang-format on
}

static json_t *threshold_json(hunch_threshold threshold) {
    return json_pack(
        "{s:f, s:o}", "threshold", isnan(threshold.value) ? 0.5 : threshold.value, "refer",
        has_band(threshold) ? json_pack("[f, f]", threshold.refer_low, threshold.refer_high)
                            : json_null());
}

void cli_json_add_screening(json_t **object, const hunch_policy *policy, const hn_point *point) {
    const hunch_model *model = policy->model;
    if (hn_decision_count(model) == 1) {
        hn_json_merge(object, screening_json(point->screenings));
    } else if (model->head.multilabel) {
        json_t *labels = json_object();
        for (size_t y = 0; y < model->label_count; y++) {
            json_t *own = json_pack("{s:o}", "value", hn_json_number(point->screenings[y].metric));
            hn_json_merge(&own, screening_json(&point->screenings[y]));
            hn_json_merge(&own, threshold_json(policy->cuts[y].threshold));
            cli_json_set(&labels, model->labels[y], own);
        }
        cli_json_set(object, "labels", labels);
    }
}

void cli_json_add_threshold(json_t **object, const hunch_policy *policy) {
    if (hn_decision_count(policy->model) == 1) {
        hn_json_merge(object, threshold_json(policy->cuts[0].threshold));
    }
}
