// Greedy: the same order for every case, which tuning chooses.
#include "policy/session.h"
#include "policy/yaml.h"

// Minus the question's place in the order. Those that it leaves out share the last place.
static double score(hunch_session *session, size_t question) {
    const hunch_policy *policy = session->policy;
    size_t place = 0;
    while (place < policy->order_count && policy->order[place] != question) {
        place++;
    }
    return -(double)(place + 1);
}

static hunch_status read_settings(const hn_yaml *settings, hunch_policy *policy,
                                  hunch_error *error) {
    static const char *const keys[] = {"order"};
    HN_TRY(hn_yaml_keys(settings, HN_NAMES(keys, HN_COUNT(keys)), error));
    return hn_policy_read_questions(hn_yaml_get(settings, "order"), policy->model, policy->order,
                                    &policy->order_count, error);
}

static void write_settings(const hunch_policy *policy, FILE *stream) {
    fputs(policy->order_count ? "  order:\n" : "  order: []\n", stream);
    for (size_t i = 0; i < policy->order_count; i++) {
        fputs("    - ", stream);
        hn_yaml_write_text(stream, policy->model->questions[policy->order[i]].id);
        fputc('\n', stream);
    }
}

const hn_rule hn_rule_greedy = {
    .name = "greedy",
    .score = score,
    .read = read_settings,
    .write = write_settings,
};
