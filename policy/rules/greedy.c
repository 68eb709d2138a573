// Greedy: the same order for every case, which tuning chooses.
#include "policy/rules/greedy.h"

#include "policy/rules/settings.h"
#include "policy/session/session.h"

// Minus the question's place in the order. Those that it leaves out share the last place.
static double score(hunch_session *session, size_t question) {
    const hn_greedy *greedy = hn_greedy_of(session->policy);
    size_t place = 0;
    while (place < greedy->count && greedy->order[place] != question) {
        place++;
    }
    return -(double)(place + 1);
}

static hunch_status own_the_order(hunch_policy *policy, hunch_error *error) {
    hn_greedy *greedy = hn_greedy_of(policy);
    const size_t *order = greedy->order;
    HN_TRY(HN_ALLOC(&policy->arena, greedy->order, policy->model->question_count, error));
    for (size_t i = 0; i < greedy->count; i++) {
        greedy->order[i] = order[i];
    }
    return HUNCH_OK;
}

static hunch_status read_settings(const hn_yaml *settings, hunch_policy *policy,
                                  hunch_error *error) {
    static const char *const keys[] = {"order"};
    hn_greedy *greedy = hn_greedy_of(policy);
    HN_TRY(hn_yaml_keys(settings, HN_NAMES(keys, HN_COUNT(keys)), error));
    return hn_policy_read_questions(hn_yaml_get(settings, "order"), policy->model, greedy->order,
                                    &greedy->count, error);
}

static void write_settings(const hunch_policy *policy, hn_yaml_writer *w) {
    const hn_greedy *greedy = hn_greedy_of(policy);
    hn_yaml_begin_list(w, "order", HN_YAML_LINES);
    for (size_t i = 0; i < greedy->count; i++) {
        hn_yaml_put_text(w, NULL, policy->model->questions[greedy->order[i]].id);
    }
    hn_yaml_end_list(w);
}

static void hash_settings(const hunch_policy *policy, uint64_t *hash) {
    const hn_greedy *greedy = hn_greedy_of(policy);
    for (size_t i = 0; i < greedy->count; i++) {
        HN_HASH(hash, (double)greedy->order[i]);
    }
}

const hn_rule hn_rule_greedy = {
    .name = "greedy",
    .score = score,
    .settings_size = sizeof(hn_greedy),
    .set_defaults = own_the_order,
    .on_copied = own_the_order,
    .read = read_settings,
    .write = write_settings,
    .hash = hash_settings,
};
