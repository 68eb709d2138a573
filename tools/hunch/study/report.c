// The results of `eval` as a table for people, and as JSON and CSV.
#include "tools/hunch/study/report.h"

#include <math.h>
#include <string.h>

#include "core/text/csv.h"
#include "tools/common/output.h"
#include "tools/common/terminal.h"
#include "tools/hunch/case/prediction.h"

const char *cli_metric_word(hn_metric metric) {
    static const char *const words[HN_METRIC_COUNT] = {"accuracy", "AUC", "RMSE"};
    return words[metric];
}

const char *cli_costs_phrase(hn_cost_model costs) {
    static const char *const phrases[HN_COST_MODEL_COUNT] = {
        "", " with costs scaled to 100", " with unit costs", " with random costs"};
    return phrases[costs];
}

hn_number_text cli_format_metric(hn_metric metric, double value, bool unit) {
    hn_number_text number;
    if (metric == HN_METRIC_ACCURACY) {
        snprintf(number.text, sizeof number.text, "%.1f%s", 100 * value, unit ? "%" : "");
    } else {
        const bool moderate = metric == HN_METRIC_AUC || (value >= 0.005 && value < 1e6);
        snprintf(number.text, sizeof number.text, moderate ? "%.3f" : "%.3g", value);
    }
    return number;
}

// For people

enum {
    COLUMN = 13, // Characters, at least.
};

static int characters(const char *text) {
    int count = 0;
    for (; *text; text++) {
        count += (*text & 0xc0) != 0x80;
    }
    return count;
}

static int column_width(const cli_entry *entry) {
    const int width = characters(entry->name);
    return width > COLUMN ? width : COLUMN;
}

static void print_estimate(hn_metric metric, const cli_entry *entry, hn_estimate estimate) {
    char margin[64] = "";
    if (!isnan(estimate.low)) {
        snprintf(margin, sizeof margin, " ±%s",
                 cli_format_metric(metric, (estimate.high - estimate.low) / 2, false).text);
    }
    printf("  %*s%s%s%s", column_width(entry) - characters(margin),
           cli_format_metric(metric, estimate.value, false).text, cli_style(CLI_DIM), margin,
           cli_style(CLI_PLAIN));
}

static void print_heading(const cli_results *results) {
    const hn_study *study = results->study;
    size_t draws = 1;
    for (size_t i = 0; i < results->count; i++) {
        draws = results->entries[i].curve.draws > draws ? results->entries[i].curve.draws : draws;
    }
    printf("%s: %s%s on %zu cases%s", study->model->name, cli_metric_word(study->metric),
           study->metric == HN_METRIC_ACCURACY ? " in %" : "", study->count,
           cli_costs_phrase(study->draws.costs));
    if (draws > 1) {
        printf(", mean of %zu draws", draws);
    }
    printf("%s\n\n%s  budget",
           isnan(results->entries[0].curve.area.low) ? "" : ", with 95% intervals",
           cli_style(CLI_BOLD));
    for (const cli_entry *e = results->entries; e < results->entries + results->count; e++) {
        printf("  %*s%s", column_width(e) - characters(e->name), "", e->name);
    }
    printf("%s%s\n", results->count == 1 ? "     spent" : "", cli_style(CLI_PLAIN));
}

// What stopping early saves, and how the shortlist does, at the largest budget.
static void print_ending(const cli_entry *entry) {
    const hn_point *last = &entry->curve.points[entry->curve.point_count - 1];
    const hn_stopping stop = entry->policy->stop;
    if (isnan(last->coverage) && stop.confidence == 0 && stop.worth == 0) {
        return;
    }
    printf("\nWith a budget of %g, %s spends %.2f on average.\n", last->budget, entry->name,
           last->spent);
    if (!isnan(last->coverage)) {
        printf("Its shortlists average %.1f labels, and %.1f%% of them hold the true one.\n",
               last->shortlist, 100 * last->coverage);
    }
}

static void print_unaided(hn_unaided unaided) {
    const char *lead = "\nBefore any answer: ";
    if (!isnan(unaided.concept_error)) {
        printf("%sconcept error %.1f%%", lead, 100 * unaided.concept_error);
        lead = ", ";
    }
    if (!isnan(unaided.concept_rmse)) {
        printf("%sconcept RMSE %.3f", lead, unaided.concept_rmse);
        lead = ", ";
    }
    if (!isnan(unaided.calibration_error)) {
        printf("%scalibration error %.3f", lead, unaided.calibration_error);
    }
    putchar('\n');
}

void cli_print_results(const cli_results *results) {
    const hn_metric metric = results->study->metric;
    const hn_curve *first = &results->entries[0].curve;
    print_heading(results);
    for (size_t b = 0; b < first->point_count; b++) {
        printf("%8g", first->points[b].budget);
        for (const cli_entry *e = results->entries; e < results->entries + results->count; e++) {
            print_estimate(metric, e, e->curve.points[b].metric);
        }
        if (results->count == 1) {
            printf("  %8.2f", first->points[b].spent);
        }
        putchar('\n');
    }
    if (first->point_count > 1) {
        printf("%8s", "area");
        for (const cli_entry *e = results->entries; e < results->entries + results->count; e++) {
            print_estimate(metric, e, e->curve.area);
        }
        putchar('\n');
    }
    for (const cli_entry *e = results->entries; e < results->entries + results->count; e++) {
        print_ending(e);
    }
    const hunch_model *model = results->study->model;
    for (const cli_entry *e = results->entries;
         hn_decision_count(model) > 0 && e < results->entries + results->count; e++) {
        printf("\n%s: ", e->name);
        cli_print_screening(results->study, e->policy, e->curve.points, e->curve.point_count);
    }
    print_unaided(results->unaided);
    cli_print_notice(model);
}

// JSON. jansson passes a failed allocation on as NULL, up to cli_json_write.

// A whole budget is written as a whole number.
static json_t *budget_json(double budget) {
    return budget == floor(budget) && budget < 1e15 ? json_integer((json_int_t)budget)
                                                    : json_real(budget);
}

static json_t *point_json(const hn_point *point) {
    return json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "budget", budget_json(point->budget),
        "value", hn_json_number(point->metric.value), "low", hn_json_number(point->metric.low),
        "high", hn_json_number(point->metric.high), "spent", hn_json_number(point->spent),
        "top_five", hn_json_number(point->top_five), "shortlisted", hn_json_number(point->listed),
        "calibration_error", hn_json_number(point->calibration_error), "coverage",
        hn_json_number(point->coverage), "shortlist_length", hn_json_number(point->shortlist));
}

static json_t *entry_json(const cli_results *results, const cli_entry *entry) {
    const hn_study *study = results->study;
    const hn_estimate area = entry->curve.area;
    json_t *points = json_array();
    for (size_t b = 0; b < entry->curve.point_count; b++) {
        json_t *point = point_json(&entry->curve.points[b]);
        cli_json_add_screening(&point, entry->policy, &entry->curve.points[b]);
        hn_json_append(&points, point);
    }
    // clang-format off
    return json_pack("{s:s, s:s, s:s, s:I, s:s, s:I, s:o, s:{s:o, s:o, s:o}, s:o, s:o, s:o}",
        "policy", entry->policy->rule->name,
        "name", entry->name,
        "metric", hn_metric_names[study->metric],
        "cases", (json_int_t)study->count,
        "costs", hn_cost_model_names[study->draws.costs],
        "draws", (json_int_t)entry->curve.draws,
        "curve", points,
        "area", "value", hn_json_number(area.value), "low", hn_json_number(area.low),
                "high", hn_json_number(area.high),
        "concept_error", hn_json_number(results->unaided.concept_error),
        "concept_rmse", hn_json_number(results->unaided.concept_rmse),
        "calibration_error", hn_json_number(results->unaided.calibration_error));
    // clang-format on
}

hunch_status cli_write_json(FILE *stream, const void *context, hunch_error *error) {
    const cli_results *results = context;
    for (size_t i = 0; i < results->count; i++) {
        json_t *line = entry_json(results, &results->entries[i]);
        cli_json_add_threshold(&line, results->entries[i].policy);
        cli_json_add_notice(&line, results->study->model);
        HN_TRY(cli_json_write(stream, line, error));
    }
    return HUNCH_OK;
}

// Regression has a value, and null for the label and its probability.
static json_t *value_json(const hunch_model *model, hunch_prediction prediction) {
    return model->task == HUNCH_TASK_REGRESSION ? hn_json_number(prediction.value) : NULL;
}

static json_t *step_json(const hunch_model *model, const hn_trace_step *step) {
    // clang-format off
    return json_pack("{s:s, s:o, s:o, s:o, s:o, s:s?, s:o, s:o*}",
        "question", model->questions[step->choice.question].id,
        "cpu", hn_json_number(step->choice.cpu),
        "cis", hn_json_number(step->choice.cis),
        "cost", hn_json_number(step->choice.cost),
        "score", hn_json_number(step->choice.score),
        "label_after", hunch_model_label(model, step->after.label),
        "probability_after", hn_json_number(step->after.probability),
        "value_after", value_json(model, step->after));
    // clang-format on
}

static json_t *trace_json(const cli_results *results, const cli_entry *entry, size_t index) {
    const hunch_model *model = results->study->model;
    const hn_trace *trace = &entry->curve.traces[index];
    json_t *steps = json_array();
    for (size_t i = 0; i < trace->step_count; i++) {
        hn_json_append(&steps, step_json(model, &trace->steps[i]));
    }
    // clang-format off
    return json_pack("{s:s*, s:o, s:s?, s:o, s:o*, s:o}",
        "name", results->count > 1 ? entry->name : NULL,
        "id", hn_json_text(results->study->cases[index].id),
        "label", hunch_model_label(model, trace->before.label),
        "probability", hn_json_number(trace->before.probability),
        "value", value_json(model, trace->before),
        "steps", steps);
    // clang-format on
}

hunch_status cli_write_traces(FILE *stream, const void *context, hunch_error *error) {
    const cli_results *results = context;
    for (const cli_entry *e = results->entries; e < results->entries + results->count; e++) {
        for (size_t i = 0; i < results->study->count; i++) {
            HN_TRY(cli_json_write(stream, trace_json(results, e, i), error));
        }
    }
    return HUNCH_OK;
}

// CSV

static void write_numbers(hn_csv_writer *w, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        hn_csv_number(w, numbers[i], 9);
    }
}

hunch_status cli_write_csv(FILE *stream, const void *context, hunch_error *error) {
    const cli_results *results = context;
    const bool screens = hn_decision_count(results->study->model) == 1;
    hn_csv_writer w = {.stream = stream};
    hn_csv_names(&w, "name,policy,metric,budget,value,low,high,spent,calibration_error");
    if (screens) {
        hn_csv_names(&w, "sensitivity,specificity,referred,missed,false_alarms");
    }
    HN_TRY(hn_csv_end_row(&w, error));
    for (const cli_entry *e = results->entries; e < results->entries + results->count; e++) {
        for (const hn_point *p = e->curve.points; p < e->curve.points + e->curve.point_count; p++) {
            const double numbers[] = {p->budget,      p->metric.value, p->metric.low,
                                      p->metric.high, p->spent,        p->calibration_error};
            hn_csv_text(&w, e->name);
            hn_csv_text(&w, e->policy->rule->name);
            hn_csv_text(&w, hn_metric_names[results->study->metric]);
            write_numbers(&w, numbers, HN_COUNT(numbers));
            if (screens) {
                const hn_screening *s = p->screenings;
                const double shares[] = {s->sensitivity, s->specificity, s->referred, s->missed,
                                         s->false_alarms};
                write_numbers(&w, shares, HN_COUNT(shares));
            }
            HN_TRY(hn_csv_end_row(&w, error));
        }
    }
    return HUNCH_OK;
}
