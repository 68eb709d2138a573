// The results of `eval` as an SVG plot: the metric against the budget, a line for each policy.
#include <math.h>
#include <string.h>

#include "tools/hunch/study/report.h"

// Pixels.
enum {
    LEFT = 68,
    RIGHT = 628,
    TOP = 88,
    BOTTOM = 428,
    HEIGHT = 488,
    LABEL_LEFT = RIGHT + 22,
    LABEL_PITCH = 17,
    LETTER_WIDTH = 8, // Generous, since the font is the reader's.
};

enum {
    MOST_DOTS = 31, // A line with more points than this has no dots.
};

// The first six are Okabe and Ito's, which people with any kind of colour vision can tell apart.
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#6a3d9a", "#8c564b"};
#define INK "#1f2933"
#define GREY "#616e7c"

typedef struct axis {
    double low, high, step;
} axis;

typedef struct plot {
    FILE *stream;
    const cli_results *results;
    axis x, y;
} plot;

// About `ticks` steps of 1, 2 or 5 times a power of ten, and none smaller than `finest`.
static double round_step(double width, double ticks, double finest) {
    const double rough = fmax(width / ticks, finest);
    const double power = pow(10, floor(log10(rough)));
    const double digit = rough / power;
    return power * (digit < 1.5 ? 1 : digit < 3.5 ? 2 : digit < 7.5 ? 5 : 10);
}

static axis budget_axis(const hn_curve *curve) {
    const double low = curve->points[0].budget;
    const double high = curve->points[curve->point_count - 1].budget;
    if (high - low <= high * 1e-6) {
        return (axis){0, fmax(2 * high, 1), round_step(fmax(2 * high, 1), 4, 0)};
    }
    bool whole = true;
    for (size_t b = 0; b < curve->point_count; b++) {
        whole &= curve->points[b].budget == floor(curve->points[b].budget);
    }
    return (axis){low, high, round_step(high - low, 8, whole ? 1 : 1e-300)};
}

static axis metric_axis(const cli_results *results) {
    double low = INFINITY;
    double high = 0;
    for (const cli_entry *e = results->entries; e < results->entries + results->count; e++) {
        for (const hn_point *p = e->curve.points; p < e->curve.points + e->curve.point_count; p++) {
            low = fmin(low, fmin(p->metric.value, p->metric.low));
            high = fmax(high, fmax(p->metric.value, p->metric.high));
        }
    }
    const double step = round_step(high - low, 5, high > 0 ? high / 200 : 0.01);
    const double top = fmax(ceil(high / step - 1e-9), 1);
    return (axis){fmin(floor(low / step + 1e-9), top - 1) * step, top * step, step};
}

static double x_of(const plot *p, double budget) {
    return LEFT + (RIGHT - LEFT) * (budget - p->x.low) / (p->x.high - p->x.low);
}

static double y_of(const plot *p, double value) {
    return BOTTOM - (BOTTOM - TOP) * (value - p->y.low) / (p->y.high - p->y.low);
}

static void write_text(FILE *stream, const char *text) {
    for (; *text; text += hn_text_hazard(text) ? HN_HAZARD_SIZE : 1) {
        fprintf(stream, strchr("&<>\"", *text) ? "&#%d;" : "%c",
                hn_text_hazard(text) ? '?' : *text);
    }
}

// Skyline is a ceiling rather than a rival, so it is grey and dashed.
static bool is_ceiling(const cli_entry *entry) {
    return entry->policy->rule->needs_truth;
}

static const char *colour_of(const plot *p, size_t index) {
    size_t rivals = 0;
    for (size_t i = 0; i < index; i++) {
        rivals += !is_ceiling(&p->results->entries[i]);
    }
    return is_ceiling(&p->results->entries[index]) ? GREY : colours[rivals % HN_COUNT(colours)];
}

static void write_titles(const plot *p) {
    const hn_study *study = p->results->study;
    const char *metric =
        study->metric == HN_METRIC_ACCURACY ? "Accuracy" : cli_metric_word(study->metric);
    fprintf(p->stream,
            "<text x='24' y='36' font-size='19' font-weight='600' fill='" INK
            "'>%s against budget</text>\n<text x='24' y='58'>",
            metric);
    write_text(p->stream, study->model->name);
    fprintf(
        p->stream, ", %zu cases%s.%s</text>\n", study->count, cli_costs_phrase(study->draws.costs),
        isnan(p->results->entries[0].curve.area.low) ? "" : " Bands are 95% bootstrap intervals.");
    fprintf(p->stream, "<text x='%d' y='%d' text-anchor='middle'>Budget</text>\n",
            (LEFT + RIGHT) / 2, BOTTOM + 44);
    if (study->model->notice) {
        fputs("<text x='24' y='75' font-size='11'>", p->stream);
        write_text(p->stream, study->model->notice);
        fputs("</text>\n", p->stream);
    }
}

static void write_axes(const plot *p) {
    const bool percent = p->results->study->metric == HN_METRIC_ACCURACY;
    for (long i = 0; i <= lround((p->y.high - p->y.low) / p->y.step); i++) {
        const double value = p->y.low + (double)i * p->y.step;
        fprintf(
            p->stream,
            "<path d='M%d %.1fH%d' stroke='%s'/><text x='%d' y='%.1f' text-anchor='end'>%g%s</text>\n",
            LEFT, y_of(p, value), RIGHT, i == 0 ? "#9aa5b1" : "#e4e7eb", LEFT - 10,
            y_of(p, value) + 4.5, percent ? 100 * value : value, percent ? "%" : "");
    }
    for (long i = lround(ceil(p->x.low / p->x.step - 1e-9));
         (double)i <= p->x.high / p->x.step + 1e-9; i++) {
        const double budget = (double)i * p->x.step;
        fprintf(
            p->stream,
            "<path d='M%.1f %dv5' stroke='#9aa5b1'/><text x='%.1f' y='%d' text-anchor='middle'>%g</text>\n",
            x_of(p, budget), BOTTOM, x_of(p, budget), BOTTOM + 21, budget);
    }
}

static void write_band(const plot *p, size_t index) {
    const hn_curve *curve = &p->results->entries[index].curve;
    if (isnan(curve->area.low)) {
        return;
    }
    fprintf(p->stream, "<polygon fill='%s' fill-opacity='0.11' points='", colour_of(p, index));
    for (size_t b = 0; b < curve->point_count; b++) {
        fprintf(p->stream, "%.1f,%.1f ", x_of(p, curve->points[b].budget),
                y_of(p, curve->points[b].metric.high));
    }
    for (size_t b = curve->point_count; b-- > 0;) {
        fprintf(p->stream, "%.1f,%.1f ", x_of(p, curve->points[b].budget),
                y_of(p, curve->points[b].metric.low));
    }
    fputs("'/>\n", p->stream);
}

static void write_line(const plot *p, size_t index) {
    const cli_entry *entry = &p->results->entries[index];
    const hn_point *points = entry->curve.points;
    const size_t count = entry->curve.point_count;
    fprintf(p->stream, "<polyline fill='none' stroke='%s' stroke-linejoin='round' %s points='",
            colour_of(p, index),
            is_ceiling(entry) ? "stroke-width='1.5' stroke-dasharray='5 4'"
                              : "stroke-width='2.25'");
    for (size_t b = 0; b < count; b++) {
        fprintf(p->stream, "%.1f,%.1f ", x_of(p, points[b].budget),
                y_of(p, points[b].metric.value));
    }
    fputs("'/>\n", p->stream);
    for (size_t b = count > MOST_DOTS || is_ceiling(entry) ? count - 1 : 0; b < count; b++) {
        fprintf(p->stream, "<circle cx='%.1f' cy='%.1f' r='3.25' fill='%s' stroke='#fff'/>\n",
                x_of(p, points[b].budget), y_of(p, points[b].metric.value), colour_of(p, index));
    }
}

static const hn_point *last_point(const plot *p, size_t index) {
    const hn_curve *curve = &p->results->entries[index].curve;
    return &curve->points[curve->point_count - 1];
}

static void write_label(const plot *p, size_t index, double y) {
    const hn_point *last = last_point(p, index);
    const char *colour = colour_of(p, index);
    fprintf(p->stream, "<path d='M%.1f %.1fL%d %.1f' stroke='%s' stroke-opacity='0.5'/>",
            x_of(p, last->budget) + 6, y_of(p, last->metric.value), LABEL_LEFT - 4, y, colour);
    fprintf(p->stream, "<text x='%d' y='%.1f'>%s <tspan fill='%s' font-weight='600'>", LABEL_LEFT,
            y + 4.5, cli_format_metric(p->results->study->metric, last->metric.value, true).text,
            colour);
    write_text(p->stream, p->results->entries[index].name);
    fputs("</tspan></text>\n", p->stream);
}

// Each label goes beside the end of its line, or as near as its neighbours allow.
static void write_labels(const plot *p) {
    const size_t count = p->results->count;
    size_t order[CLI_MAX_ENTRIES];
    for (size_t i = 0; i < count; i++) {
        size_t at = i;
        for (;
             at > 0 && last_point(p, order[at - 1])->metric.value < last_point(p, i)->metric.value;
             at--) {
            order[at] = order[at - 1];
        }
        order[at] = i;
    }
    double y = 0;
    for (size_t i = 0; i < count; i++) {
        const double lowest = BOTTOM - (double)(count - 1 - i) * LABEL_PITCH;
        y = fmin(fmax(y_of(p, last_point(p, order[i])->metric.value), y + LABEL_PITCH), lowest);
        write_label(p, order[i], y);
    }
}

hunch_status cli_write_plot(FILE *stream, const void *context, hunch_error *error) {
    const cli_results *results = context;
    const plot p = {stream, results, budget_axis(&results->entries[0].curve), metric_axis(results)};
    if (!isfinite(p.y.high)) {
        return hn_invalid(error, "the errors are too large to plot");
    }
    size_t longest = 0;
    for (size_t i = 0; i < results->count; i++) {
        const size_t length = strlen(results->entries[i].name);
        longest = length > longest ? length : longest;
    }
    const size_t width = LABEL_LEFT + (longest + 9) * LETTER_WIDTH;
    fprintf(stream,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%zu' height='%d' viewBox='0 0 %zu %d' "
            "font-family='Inter, Helvetica, Arial, sans-serif' font-size='13' fill='" GREY "'>\n"
            "<rect width='100%%' height='100%%' rx='8' fill='#fff'/>\n",
            width, HEIGHT, width, HEIGHT);
    write_titles(&p);
    write_axes(&p);
    for (size_t i = 0; i < results->count; i++) {
        write_band(&p, i);
    }
    for (size_t i = results->count; i-- > 0;) { // The first policy lies on top.
        write_line(&p, i);
    }
    write_labels(&p);
    fputs("</svg>\n", stream);
    return HUNCH_OK;
}
