// Sensitivity, specificity and referrals, as `eval` and `tune` report them.
#include <math.h>

#include "tools/common/output.h"
#include "tools/common/terminal.h"
#include "tools/hunch/study/report.h"

static bool has_band(hunch_threshold threshold) {
    return threshold.refer_low < threshold.refer_high;
}

void cli_print_threshold(const hunch_model *model, hunch_threshold threshold) {
    printf("\"%s\" from a probability of %s", model->labels[1],
           isnan(threshold.value) ? "0.5" : hn_format_number(threshold.value, 0).text);
    if (has_band(threshold)) {
        printf(", referring from %s to %s", hn_format_number(threshold.refer_low, 0).text,
               hn_format_number(threshold.refer_high, 0).text);
    }
}

void cli_print_screening(hunch_threshold threshold, const hn_point *points, size_t count) {
    const bool decides = !isnan(threshold.value);
    printf("%s  budget  sensitivity  specificity%s%s\n", cli_style(CLI_BOLD),
           decides ? "     referred       missed false alarms" : "", cli_style(CLI_PLAIN));
    for (const hn_point *point = points; point < points + count; point++) {
        const hn_screening *s = &point->screening;
        const double shares[] = {s->sensitivity, s->specificity, s->referred, s->missed,
                                 s->false_alarms};
        printf("%8g", point->budget);
        for (size_t i = 0; i < (decides ? HN_COUNT(shares) : 2); i++) {
            printf("%13s", isnan(shares[i])
                               ? "-"
                               : cli_format_metric(HN_METRIC_ACCURACY, shares[i], true).text);
        }
        putchar('\n');
    }
}

void cli_json_add_screening(json_t **object, const hn_screening *screening) {
    cli_json_set(object, "sensitivity", hn_json_number(screening->sensitivity));
    cli_json_set(object, "specificity", hn_json_number(screening->specificity));
    cli_json_set(object, "referred", hn_json_number(screening->referred));
    cli_json_set(object, "missed", hn_json_number(screening->missed));
    cli_json_set(object, "false_alarms", hn_json_number(screening->false_alarms));
}

void cli_json_add_threshold(json_t **object, hunch_threshold threshold) {
    cli_json_set(object, "threshold", json_real(isnan(threshold.value) ? 0.5 : threshold.value));
    cli_json_set(object, "refer",
                 has_band(threshold)
                     ? json_pack("[f, f]", threshold.refer_low, threshold.refer_high)
                     : json_null());
}
