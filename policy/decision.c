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

hunch_decision hunch_session_decision(const hunch_session *session) {
    if (!hn_session_has_case(session) || !session->policy ||
        isnan(session->policy->threshold.value)) {
        return HUNCH_DECISION_NONE;
    }
    return hn_decide(session->policy->threshold, hn_positive_probability(session));
}

bool hunch_session_is_provisional(hunch_session *session) {
    return hunch_session_decision(session) != HUNCH_DECISION_NONE &&
           hunch_session_stop_reason(session) == HUNCH_STOP_NONE;
}

const char *hunch_decision_name(hunch_decision decision) {
    static const char *const names[] = {NULL, "negative", "positive", "refer"};
    return (size_t)decision < HN_COUNT(names) ? names[decision] : NULL;
}

hunch_status hn_threshold_read(const hn_yaml *root, hunch_policy *policy, hunch_error *error) {
    const hn_yaml *threshold = hn_yaml_get(root, "threshold");
    const hn_yaml *refer = hn_yaml_get(root, "refer");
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
    return HUNCH_OK;
}

void hn_threshold_write(hunch_threshold threshold, FILE *stream) {
    if (!isnan(threshold.value)) {
        fprintf(stream, "threshold: %s\n", hn_policy_number(threshold.value).text);
    }
    if (threshold.refer_low < threshold.refer_high) {
        fprintf(stream, "refer: [%s, %s]\n", hn_policy_number(threshold.refer_low).text,
                hn_policy_number(threshold.refer_high).text);
    }
}
