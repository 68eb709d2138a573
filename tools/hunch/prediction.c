#include "tools/hunch/prediction.h"

#include <math.h>
#include <stdlib.h>

#include "policy/decision.h"
#include "policy/policy.h"
#include "tools/hunch/output.h"
#include "tools/hunch/terminal.h"

enum {
    BAR_WIDTH = 20,
};

hn_number_text cli_percent(double probability) {
    const int percent = (int)lround(probability * 100);
    hn_number_text text;
    if (percent == 0 && probability > 0) {
        return (hn_number_text){"<1%"};
    }
    if (percent == 100 && probability < 1) {
        return (hn_number_text){">99%"};
    }
    snprintf(text.text, sizeof text.text, "%d%%", percent);
    return text;
}

// A label is never certain, even where its probability rounds to 0 or 1.
static hn_number_text label_percent(hunch_prediction prediction) {
    return cli_percent(fmin(fmax(prediction.probability, 0.001), 0.999));
}

void cli_print_prediction(const hunch_model *model, hunch_prediction prediction) {
    if (prediction.label == HUNCH_NOT_FOUND) {
        fputs(hn_format_number(prediction.value, 4).text, stdout);
    } else {
        printf("%s (%s)", hunch_model_label(model, prediction.label),
               label_percent(prediction).text);
    }
}

// Finer than a whole percentage, so that a case near a cut is seen to be on its side of it.
static hn_number_text fine_percent(double probability) {
    return hn_format_number(100 * probability, 3);
}

void cli_print_result(const cli_inputs *inputs) {
    const hunch_decision decision = hunch_session_decision(inputs->session);
    if (decision == HUNCH_DECISION_NONE) {
        cli_print_prediction(inputs->model, hunch_session_prediction(inputs->session));
        return;
    }
    const hunch_threshold threshold = hunch_policy_threshold(inputs->policy);
    const double positive = fmin(hn_positive_probability(inputs->session), 0.999);
    printf("%s (%s%% %s; ",
           decision == HUNCH_DECISION_REFER
               ? "refer"
               : hunch_model_label(inputs->model, decision == HUNCH_DECISION_POSITIVE),
           fine_percent(positive).text, hunch_model_label(inputs->model, 1));
    if (threshold.refer_low < threshold.refer_high) {
        printf("the band for referral is %s%% to %s%%)", fine_percent(threshold.refer_low).text,
               fine_percent(threshold.refer_high).text);
    } else {
        printf("the threshold is %s%%)", fine_percent(threshold.value).text);
    }
}

void cli_print_caveat(const cli_inputs *inputs) {
    if (hunch_session_is_provisional(inputs->session)) {
        printf(
            "\n%sProvisional:%s questions remain, and a tuned threshold holds only after them.\n",
            cli_style(CLI_BOLD), cli_style(CLI_PLAIN));
    }
}

void cli_print_notice(const hunch_model *model) {
    if (hunch_model_notice(model)) {
        printf("\n%s%s%s\n", cli_style(CLI_YELLOW), hunch_model_notice(model),
               cli_style(CLI_PLAIN));
    }
}

void cli_json_add_notice(json_t **object, const hunch_model *model) {
    if (hunch_model_notice(model)) {
        cli_json_set(object, "notice", json_string(hunch_model_notice(model)));
    }
}

void cli_print_leaders(const cli_inputs *inputs) {
    hunch_prediction top[CLI_TOP_LABELS];
    const size_t count = hunch_session_top(inputs->session, top, HN_COUNT(top));
    if (count == 0) {
        printf("  Predicted value: %s", cli_style(CLI_BOLD));
        cli_print_prediction(inputs->model, hunch_session_prediction(inputs->session));
        printf("%s\n", cli_style(CLI_PLAIN));
    }
    for (size_t i = 0; i < count; i++) {
        printf("  %s", cli_style(i == 0 ? CLI_GREEN : CLI_DIM));
        cli_print_bar(top[i].probability, BAR_WIDTH);
        printf("%s%s %4s  %s%s\n", cli_style(CLI_PLAIN), i == 0 ? cli_style(CLI_BOLD) : "",
               label_percent(top[i]).text, hunch_model_label(inputs->model, top[i].label),
               cli_style(CLI_PLAIN));
    }
    if (hunch_session_familiarity(inputs->session) < HUNCH_UNFAMILIAR) {
        printf("\n  %sUnfamiliar:%s the concepts seen fit no known label well. The image may be\n"
               "  unclear, or show something that this model does not know.\n",
               cli_style(CLI_BOLD), cli_style(CLI_PLAIN));
    }
}

void cli_print_shortlist(const cli_inputs *inputs) {
    hunch_prediction top[2 * CLI_TOP_LABELS];
    const size_t length = hunch_session_shortlist_length(inputs->session);
    if (length == 0) {
        if (inputs->policy->shortlist.coverage > 0) {
            puts("There is no shortlist until hunch tune has fitted one.");
        }
        return;
    }
    const size_t count =
        hunch_session_top(inputs->session, top, length < HN_COUNT(top) ? length : HN_COUNT(top));
    printf("Shortlist, right for %s%% of cases:",
           hn_format_number(100 * hunch_policy_coverage(inputs->policy), 6).text);
    for (size_t i = 0; i < count; i++) {
        printf("%s %s", i ? "," : "", hunch_model_label(inputs->model, top[i].label));
    }
    if (length > count) {
        printf(" and %zu more", length - count);
    }
    puts(".");
}

// The names of the `length` likeliest labels.
static json_t *json_shortlist(const cli_inputs *inputs, size_t length) {
    hunch_prediction *top = calloc(length, sizeof *top);
    json_t *names = top ? json_array() : NULL;
    const size_t count = top ? hunch_session_top(inputs->session, top, length) : 0;
    for (size_t i = 0; i < count; i++) {
        cli_json_append(&names, json_string(hunch_model_label(inputs->model, top[i].label)));
    }
    free(top);
    return names;
}

static json_t *json_label(const hunch_model *model, hunch_prediction prediction) {
    return prediction.label == HUNCH_NOT_FOUND
               ? cli_json_number(prediction.value)
               : json_string(hunch_model_label(model, prediction.label));
}

json_t *cli_json_prediction(const hunch_model *model, hunch_prediction prediction) {
    return json_pack("{so so}", "label", json_label(model, prediction), "probability",
                     cli_json_number(prediction.probability));
}

void cli_json_add_leaders(json_t **object, const cli_inputs *inputs) {
    const hunch_prediction prediction = hunch_session_prediction(inputs->session);
    cli_json_set(object, "label", json_label(inputs->model, prediction));
    cli_json_set(object, "probability", cli_json_number(prediction.probability));

    hunch_prediction top[CLI_TOP_LABELS];
    const size_t count = hunch_session_top(inputs->session, top, HN_COUNT(top));
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        cli_json_append(&list, cli_json_prediction(inputs->model, top[i]));
    }
    cli_json_set(object, "top", list);
    const size_t length = hunch_session_shortlist_length(inputs->session);
    if (length > 0) {
        cli_json_set(object, "shortlist", json_shortlist(inputs, length));
    }

    const double familiarity = hunch_session_familiarity(inputs->session);
    cli_json_set(object, "familiarity", cli_json_number(familiarity));
    cli_json_set(object, "unfamiliar", json_boolean(familiarity < HUNCH_UNFAMILIAR));

    const char *decision = hunch_decision_name(hunch_session_decision(inputs->session));
    if (decision) {
        cli_json_set(object, "decision", json_string(decision));
        cli_json_set(object, "provisional",
                     json_boolean(hunch_session_is_provisional(inputs->session)));
    }
    cli_json_add_notice(object, inputs->model);
}
