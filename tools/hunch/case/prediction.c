#include "tools/hunch/case/prediction.h"

#include <math.h>
#include <string.h>

#include "policy/session/decision.h"
#include "policy/session/policy.h"
#include "policy/session/session.h"
#include "tools/common/output.h"
#include "tools/common/terminal.h"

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

// The fewest digits, from 3, with which the case is seen to be on its side of each cut.
static int digits_to_tell(double positive, hunch_threshold cuts) {
    int digits = 3;
    for (; digits < 9; digits++) {
        const hn_number_text shown = hn_format_number(100 * positive, digits);
        if (strcmp(shown.text, hn_format_number(100 * cuts.refer_low, digits).text) != 0 &&
            strcmp(shown.text, hn_format_number(100 * cuts.refer_high, digits).text) != 0) {
            break;
        }
    }
    return digits;
}

// Such as "crow (91%), wren (72%)".
static void print_present(const cli_inputs *inputs) {
    size_t count = 0;
    for (size_t y = 0; y < inputs->model->label_count; y++) {
        if (hunch_session_has_label(inputs->session, y)) {
            fputs(count++ ? ", " : "", stdout);
            cli_print_prediction(
                inputs->model,
                (hunch_prediction){.label = y,
                                   .probability = hn_positive_probability(inputs->session, y)});
        }
    }
    fputs(count ? "" : "no label", stdout);
}

void cli_print_result(const cli_inputs *inputs) {
    if (hunch_session_correction(inputs->session)) {
        printf("%s (by your word)", hunch_session_correction(inputs->session));
        return;
    }
    if (hn_session_is_blank(inputs->session)) {
        fputs("none", stdout);
        return;
    }
    const hunch_decision decision = hunch_session_decision(inputs->session);
    const size_t critical = hunch_session_critical(inputs->session);
    if (decision && critical != HUNCH_NOT_FOUND) {
        printf("positive (%s is confirmed, and is critical)",
               inputs->model->questions[critical].id);
        return;
    }
    if (inputs->model->head.multilabel) {
        printf("%s%s", decision ? hunch_decision_name(decision) : "", decision ? ", with " : "");
        print_present(inputs);
        return;
    }
    if (decision == HUNCH_DECISION_NONE) {
        cli_print_prediction(inputs->model, hunch_session_prediction(inputs->session));
        return;
    }
    const hunch_threshold cuts = hunch_session_threshold(inputs->session);
    const double positive = hn_positive_probability(inputs->session, 0);
    const int digits = digits_to_tell(positive, cuts);
    const hn_number_text shown = hn_format_number(100 * positive, digits);
    const hn_number_text low = hn_format_number(100 * cuts.refer_low, digits);
    printf("%s (%s%% %s; ", hunch_decision_name(decision),
           strcmp(shown.text, "100") == 0 ? ">99.9" : shown.text,
           hunch_model_label(inputs->model, 1));
    if (decision != hn_decide(cuts, positive)) {
        fputs("a critical finding has not been ruled out)", stdout);
    } else if (isinf(cuts.refer_high)) {
        fputs("the policy has no cuts for these answers)", stdout);
    } else if (cuts.refer_low < cuts.refer_high) {
        printf("the band for referral is %s%% to %s%%)", low.text,
               hn_format_number(100 * cuts.refer_high, digits).text);
    } else {
        printf("the threshold is %s%%)", low.text);
    }
}

void cli_print_caveat(const cli_inputs *inputs) {
    if (hunch_session_is_provisional(inputs->session)) {
        printf("\n%sProvisional:%s questions remain, and their answers may change this.\n",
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

static void print_label(const hunch_model *model, hunch_prediction label, bool leads) {
    printf("  %s", cli_style(leads ? CLI_GREEN : CLI_DIM));
    cli_print_bar(label.probability, BAR_WIDTH);
    printf("%s%s %4s  %s%s", cli_style(CLI_PLAIN), leads ? cli_style(CLI_BOLD) : "",
           label_percent(label).text, hunch_model_label(model, label.label), cli_style(CLI_PLAIN));
}

// A line for the likely findings, and one for the critical ones that are not ruled out.
static void print_findings(const cli_inputs *inputs) {
    for (int suspected = 0; suspected <= 1; suspected++) {
        size_t count = 0;
        for (size_t q = 0; q < inputs->model->question_count; q++) {
            if (!(suspected ? hunch_session_suspects(inputs->session, q)
                            : hunch_session_finding(inputs->session, q) == HUNCH_FINDING_LIKELY)) {
                continue;
            }
            if (count++ == 0) {
                printf("\n  %s%s:%s", cli_style(CLI_BOLD),
                       suspected ? "Critical, and not ruled out" : "Likely, by the model",
                       cli_style(CLI_PLAIN));
            }
            printf("%s %s", count > 1 ? "," : "", inputs->model->questions[q].id);
        }
        fputs(count ? "\n" : "", stdout);
    }
}

void cli_print_leaders(const cli_inputs *inputs) {
    if (hn_session_is_blank(inputs->session)) {
        puts("  There is no image, so the label will come from your answers alone.");
        return;
    }
    const bool multilabel = inputs->model->head.multilabel;
    hunch_prediction top[HN_MAX_MULTILABELS];
    const size_t count =
        hunch_session_top(inputs->session, top, multilabel ? HN_COUNT(top) : HN_TOP_LABELS);
    if (count == 0) {
        printf("  Predicted value: %s", cli_style(CLI_BOLD));
        cli_print_prediction(inputs->model, hunch_session_prediction(inputs->session));
        printf("%s\n", cli_style(CLI_PLAIN));
    }
    const bool decides = hunch_session_decision(inputs->session) != HUNCH_DECISION_NONE;
    for (size_t i = 0; i < count; i++) {
        const char *own =
            hunch_decision_name(hunch_session_label_decision(inputs->session, top[i].label));
        // A decision may go against the likelier label.
        print_label(inputs->model, top[i],
                    hunch_session_has_label(inputs->session, top[i].label) &&
                        (multilabel || !decides));
        printf("%s%s\n", own ? ": " : "", own ? own : "");
    }
    print_findings(inputs);
    const char *excluded =
        hunch_model_label(inputs->model, hunch_session_excluded(inputs->session));
    const char *rarity = hunch_model_label(inputs->model, hunch_session_rarity(inputs->session));
    if (rarity) {
        printf("\n  %sA rarity:%s it looks like %s, which is not expected here.\n",
               cli_style(CLI_BOLD), cli_style(CLI_PLAIN), rarity);
    }
    if (excluded && excluded != rarity) {
        printf("\n  %sNot on the list:%s it looks more like %s, which the policy leaves out.\n",
               cli_style(CLI_BOLD), cli_style(CLI_PLAIN), excluded);
    }
    if (hunch_session_familiarity(inputs->session) < HUNCH_UNFAMILIAR) {
        printf("\n  %sUnfamiliar:%s the concepts seen fit no known label well. The image may be\n"
               "  unclear, or show something that this model does not know.\n",
               cli_style(CLI_BOLD), cli_style(CLI_PLAIN));
    }
}

void cli_print_shortlist(const cli_inputs *inputs) {
    hunch_prediction top[2 * HN_TOP_LABELS];
    const size_t length = hunch_session_shortlist_length(inputs->session);
    if (length == 0 || hn_session_is_blank(inputs->session) ||
        hunch_session_correction(inputs->session)) {
        if (inputs->policy->shortlist.coverage > 0 && hunch_policy_coverage(inputs->policy) == 0) {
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

void cli_json_add_leaders(json_t **object, const cli_inputs *inputs) {
    hn_json_merge(object,
                  hn_session_describe(inputs->session, HUNCH_PART_RESULT | HUNCH_PART_RANKING));
    cli_json_omit_null(*object, "shortlist");
    if (hunch_session_decision(inputs->session) == HUNCH_DECISION_NONE) {
        json_object_del(*object, "decision");
        json_object_del(*object, "cuts");
        json_object_del(*object, "provisional");
    }
    cli_json_add_notice(object, inputs->model);
}
