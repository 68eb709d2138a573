// Writing a policy file for people to read and edit.
#include <string.h>

#include "policy/file/file.h"
#include "policy/file/sections.h"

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

static void write_costs(const hunch_policy *policy, hn_yaml_writer *w) {
    const double usual = default_cost(policy);
    hn_yaml_begin_map(w, "costs", HN_YAML_LINES);
    hn_yaml_put_number(w, "default", usual);
    for (size_t q = 0; q < policy->model->question_count; q++) {
        if (policy->given_costs[q] != usual) {
            hn_yaml_put_number(w, policy->model->questions[q].id, policy->given_costs[q]);
        }
    }
    hn_yaml_end_map(w);
    if (policy->total_cost > 0) {
        hn_yaml_put_number(w, "scale_costs_to", policy->total_cost);
    }
}

static void write_stop(hn_stopping stop, hn_yaml_writer *w) {
    if (stop.confidence > 0 || stop.worth > 0) {
        hn_yaml_begin_map(w, "stop", HN_YAML_LINES);
        hn_yaml_put_number(w, "confidence", stop.confidence);
        hn_yaml_put_number(w, "worth", stop.worth);
        hn_yaml_end_map(w);
    }
}

static void write_shortlist(const hn_shortlist *shortlist, hn_yaml_writer *w) {
    if (shortlist->coverage > 0) {
        hn_yaml_begin_map(w, "shortlist", HN_YAML_LINES);
        hn_yaml_put_number(w, "coverage", shortlist->coverage);
        for (size_t i = 0; i < HN_SHORTLIST_LIMITS; i++) {
            const hn_by_step *limits = &shortlist->limits[i];
            if (limits->count > 0) {
                hn_yaml_put_numbers(w, hn_shortlist_limit_names[i], limits->values, limits->count);
            }
        }
        hn_yaml_end_map(w);
    }
}

static void write_policy(hn_yaml_writer *w, const void *context) {
    const hunch_policy *policy = context;
    hn_yaml_put_number(w, "budget", policy->budget);
    hn_threshold_write(policy, w);
    write_costs(policy, w);
    hn_standings_write(policy, w);
    if (policy->when_unaffordable != HN_UNAFFORDABLE_SKIP) {
        hn_yaml_put_text(w, "when_unaffordable",
                         hn_when_unaffordable_names[policy->when_unaffordable]);
    }
    write_stop(policy->stop, w);
    write_shortlist(&policy->shortlist, w);
    hn_yaml_put_text(w, "policy", policy->rule->name);
    if (policy->rule->write) {
        hn_yaml_begin_map(w, policy->rule->name, HN_YAML_LINES);
        policy->rule->write(policy, w);
        hn_yaml_end_map(w);
    }
    hn_place_write(policy, w);
    hn_labels_write(policy, w);
}

hunch_status hn_policy_write(FILE *stream, const void *context, hunch_error *error) {
    return hn_yaml_write(stream, write_policy, context, error);
}
