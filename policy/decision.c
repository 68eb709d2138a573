#include "policy/decision.h"

#include "policy/session.h"
#include "policy/yaml.h"

double hn_positive_probability(const hunch_session *session) {
    hunch_prediction top[2];
    hunch_session_top(session, top, HN_COUNT(top));
    return top[0].label == 1 ? top[0].probability : top[1].probability;
}

hunch_decision hn_decide(hunch_threshold threshold, double positive_probability) {
    if (positive_probability >= threshold.refer_high) {
        return HUNCH_DECISION_POSITIVE;
    }
    return positive_probability < threshold.refer_low ? HUNCH_DECISION_NEGATIVE
                                                      : HUNCH_DECISION_REFER;
}

hunch_threshold hunch_policy_threshold(const hunch_policy *policy) {
    return policy->threshold;
}

hn_knowledge hn_session_knowledge(const hunch_session *session) {
    hn_knowledge known = {0};
    for (size_t q = 0; q < session->model->question_count; q++) {
        const hunch_step *step = session->step_of[q];
        if (step && !step->answer.cannot_tell) {
            known.count++;
            known.cost += session->policy->costs[q];
        }
        known.gaps |= step && step->answer.cannot_tell;
    }
    return known;
}

// Whether the case is as those that tuned the threshold were: the policy's own budget buys these
// answers, and with them it would ask no more.
static bool is_complete(const hunch_session *session, hn_knowledge known) {
    const hunch_policy *policy = session->policy;
    hunch_session *scratch = (hunch_session *)session; // Only its room for trials changes.
    return !known.gaps && hn_budget_allows(known.cost, 0, policy->stages.threshold_from) &&
           hn_budget_allows(policy->budget, known.cost, 0) &&
           hn_rollout_is_over(scratch, policy->budget, known.cost);
}

hunch_threshold hunch_session_threshold(const hunch_session *session) {
    const hunch_policy *policy = session->policy;
    if (!hn_session_has_case(session) || !policy || isnan(policy->threshold.value)) {
        return HN_NO_THRESHOLD;
    }
    const hn_knowledge known = hn_session_knowledge(session);
    if (is_complete(session, known)) {
        return policy->threshold;
    }
    const hn_range band = known.count < policy->stages.count ? policy->stages.cuts[known.count]
                                                             : (hn_range){0, INFINITY};
    return (hunch_threshold){band.low, band.low, band.high};
}

hunch_decision hunch_session_decision(const hunch_session *session) {
    const hunch_threshold threshold = hunch_session_threshold(session);
    return isnan(threshold.value) ? HUNCH_DECISION_NONE
                                  : hn_decide(threshold, hn_positive_probability(session));
}

bool hunch_session_is_provisional(hunch_session *session) {
    return hunch_session_decision(session) != HUNCH_DECISION_NONE &&
           hunch_session_stop_reason(session) == HUNCH_STOP_NONE;
}

const char *hunch_decision_name(hunch_decision decision) {
    static const char *const names[] = {NULL, "negative", "positive", "refer"};
    return (size_t)decision < HN_COUNT(names) ? names[decision] : NULL;
}

static hunch_status read_stages(const hn_yaml *node, hn_stages *stages, hunch_error *error) {
    static const char *const keys[] = {"threshold_from", "cuts"};
    const hn_yaml *cuts = hn_yaml_get(node, "cuts");
    const hn_yaml *items = NULL;
    HN_TRY(hn_yaml_keys(node, HN_NAMES(keys, HN_COUNT(keys)), error));
    HN_TRY(
        hn_policy_read_amount(hn_yaml_get(node, "threshold_from"), &stages->threshold_from, error));
    HN_TRY(hn_yaml_list(cuts, &items, &stages->count, error));
    if (stages->count > HN_MOST_STAGES) {
        return hn_yaml_invalid(cuts, error, "cuts: past the limit of %d", HN_MOST_STAGES);
    }
    for (size_t i = 0; i < stages->count; i++) {
        double band[2] = {0};
        HN_TRY(hn_yaml_numbers(&items[i], band, HN_COUNT(band), error));
        if (!(0 <= band[0] && band[0] <= band[1] && band[1] <= 1)) {
            return hn_yaml_invalid(&items[i], error, "cuts must be [low, high], from 0 to 1");
        }
        stages->cuts[i] = (hn_range){band[0], band[1]};
    }
    return HUNCH_OK;
}

hunch_status hn_threshold_read(const hn_yaml *root, hunch_policy *policy, hunch_error *error) {
    const hn_yaml *threshold = hn_yaml_get(root, "threshold");
    const hn_yaml *refer = hn_yaml_get(root, "refer");
    const hn_yaml *stages = hn_yaml_get(root, "stages");
    if (!threshold && stages) {
        return hn_yaml_invalid(stages, error, "stages needs a threshold");
    }
    if (!threshold) {
        return refer ? hn_yaml_invalid(refer, error, "refer needs a threshold within it")
                     : HUNCH_OK;
    }
    if (policy->model->label_count != 2) {
        return hn_yaml_invalid(threshold, error,
                               "threshold needs a model with two labels, and this has %zu",
                               policy->model->label_count);
    }
    double value = 0;
    HN_TRY(hn_yaml_number(threshold, &value, error));
    if (value < 0 || value > 1) {
        return hn_yaml_invalid(threshold, error,
                               "threshold must be a probability from 0 to 1, not %s",
                               threshold->text);
    }
    double band[2] = {value, value};
    HN_TRY(hn_yaml_numbers(refer, band, HN_COUNT(band), error));
    if (refer && !(0 <= band[0] && band[0] <= value && value <= band[1] && band[1] <= 1)) {
        return hn_yaml_invalid(
            refer, error, "refer must be [low, high], from 0 to 1 and around the threshold of %s",
            threshold->text);
    }
    policy->threshold = (hunch_threshold){value, band[0], band[1]};
    return read_stages(stages, &policy->stages, error);
}

void hn_threshold_write(const hunch_policy *policy, FILE *stream) {
    const hunch_threshold threshold = policy->threshold;
    const hn_stages *stages = &policy->stages;
    if (!isnan(threshold.value)) {
        fprintf(stream, "threshold: %s\n", hn_policy_number(threshold.value).text);
    }
    if (threshold.refer_low < threshold.refer_high) {
        fprintf(stream, "refer: [%s, %s]\n", hn_policy_number(threshold.refer_low).text,
                hn_policy_number(threshold.refer_high).text);
    }
    if (stages->count || stages->threshold_from > 0) {
        fprintf(stream, "stages:\n  threshold_from: %s\n  cuts:%s\n",
                hn_policy_number(stages->threshold_from).text, stages->count ? "" : " []");
    }
    for (const hn_range *band = stages->cuts; band < stages->cuts + stages->count; band++) {
        fprintf(stream, "    - [%s, %s]\n", hn_policy_number(band->low).text,
                hn_policy_number(band->high).text);
    }
}
