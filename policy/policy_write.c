// Writing a policy file for people to read and edit.
#include <string.h>

#include "policy/policy.h"
#include "policy/yaml.h"

hn_number_text hn_policy_number(double value) {
    hn_number_text number = hn_format_number(value, 0);
    char *exponent = strchr(number.text, 'e');
    if (exponent && !strchr(number.text, '.')) {
        memmove(exponent + 2, exponent, strlen(exponent) + 1);
        exponent[0] = '.';
        exponent[1] = '0';
    }
    return number;
}

// The cost that most questions have, so that the fewest need a line of their own.
static double default_cost(const hunch_policy *policy) {
    const size_t count = policy->model->question_count;
    const double *costs = policy->given_costs;
    double commonest = 1;
    size_t most = 0;
    for (size_t q = 0; q < count; q++) {
        if (strcmp(policy->model->questions[q].id, "default") == 0) {
            return costs[q];
        }
        size_t same = 0;
        for (size_t other = q; other < count; other++) {
            same += costs[other] == costs[q];
        }
        if (same > most) {
            most = same;
            commonest = costs[q];
        }
    }
    return commonest;
}

static void write_costs(const hunch_policy *policy, FILE *stream) {
    const double usual = default_cost(policy);
    fprintf(stream, "costs:\n  default: %s\n", hn_policy_number(usual).text);
    for (size_t q = 0; q < policy->model->question_count; q++) {
        if (policy->given_costs[q] != usual) {
            fputs("  ", stream);
            hn_yaml_write_text(stream, policy->model->questions[q].id);
            fprintf(stream, ": %s\n", hn_policy_number(policy->given_costs[q]).text);
        }
    }
    if (policy->total_cost > 0) {
        fprintf(stream, "scale_costs_to: %s\n", hn_policy_number(policy->total_cost).text);
    }
}

static void write_never_ask(const hunch_policy *policy, FILE *stream) {
    bool any = false;
    for (size_t q = 0; q < policy->model->question_count; q++) {
        if (policy->never_ask[q]) {
            fputs(any ? ", " : "never_ask: [", stream);
            hn_yaml_write_text(stream, policy->model->questions[q].id);
            any = true;
        }
    }
    if (any) {
        fputs("]\n", stream);
    }
}

static void write_stop(hn_stopping stop, FILE *stream) {
    if (stop.confidence > 0 || stop.worth > 0) {
        fprintf(stream, "stop:\n  confidence: %s\n  worth: %s\n",
                hn_policy_number(stop.confidence).text, hn_policy_number(stop.worth).text);
    }
}

static void write_shortlist(const hn_shortlist *shortlist, FILE *stream) {
    if (shortlist->coverage > 0) {
        fprintf(stream, "shortlist:\n  coverage: %s\n  floors: [",
                hn_policy_number(shortlist->coverage).text);
        for (size_t i = 0; i < shortlist->floor_count; i++) {
            fprintf(stream, "%s%s", i ? ", " : "", hn_policy_number(shortlist->floors[i]).text);
        }
        fputs("]\n", stream);
    }
}

void hn_policy_write(const hunch_policy *policy, FILE *stream) {
    fprintf(stream, "budget: %s\n", hn_policy_number(policy->budget).text);
    hn_threshold_write(policy, stream);
    write_costs(policy, stream);
    write_never_ask(policy, stream);
    if (policy->when_unaffordable != HN_UNAFFORDABLE_SKIP) {
        fprintf(stream, "when_unaffordable: %s\n",
                hn_when_unaffordable_names[policy->when_unaffordable]);
    }
    write_stop(policy->stop, stream);
    write_shortlist(&policy->shortlist, stream);
    fprintf(stream, "policy: %s\n", policy->rule->name);
    if (policy->rule->write) {
        fprintf(stream, "%s:\n", policy->rule->name);
        policy->rule->write(policy, stream);
    }
    hn_priors_write(policy, stream);
}
