// CooP (Chauhan et al., 2023, Algorithm 2): ask what is uncertain, important and cheap.
#include "policy/rules/coop.h"

#include <math.h>

#include "policy/rules/settings.h"
#include "policy/session/session.h"

static const char *const form_names[HN_CIS_FORM_COUNT] = {"paper", "magnitude"};

static double score(hunch_session *session, size_t question) {
    const hunch_policy *policy = session->policy;
    const hn_coop *coop = hn_coop_of(policy);
    const double cis = coop->beta != 0 ? hn_cis(session, question, policy->cis) : 0;
    return hn_score(coop, hn_cpu(session, question), cis, policy->costs[question]);
}

// The most that CPU can be for any of the model's questions.
static double greatest_cpu(const hunch_model *model) {
    double greatest = 0;
    for (size_t q = 0; q < model->question_count; q++) {
        const double options = (double)model->questions[q].option_count;
        const bool any = model->questions[q].kind == HUNCH_KIND_ANY;
        greatest = fmax(greatest, any ? options * M_LN2 : log(options));
    }
    return greatest;
}

// The ranges stand in for those that tuning would measure. Swings cancel in the paper's form of
// CIS, so it is the smaller.
static hunch_status set_defaults(hunch_policy *policy, hunch_error *error) {
    (void)error;
    *hn_coop_of(policy) = (hn_coop){
        .alpha = 0.03,
        .beta = 1,
        .gamma = 0.1,
        .cpu_range = {0, greatest_cpu(policy->model)},
        .cis_range = {0, policy->cis == HN_CIS_PAPER ? 0.02 : 0.1},
        .cost_range = hn_policy_cost_span(policy),
    };
    return HUNCH_OK;
}

static void follow_costs(hunch_policy *policy) {
    hn_coop_of(policy)->cost_range = hn_policy_cost_span(policy);
}

static hunch_status read_range(const hn_yaml *node, hn_range *range, hunch_error *error) {
    double ends[] = {range->low, range->high};
    HN_TRY(hn_yaml_numbers(node, ends, HN_COUNT(ends), error));
    if (node && ends[0] > ends[1]) {
        return hn_yaml_invalid(node, error, "%s must be [low, high], in that order", node->key);
    }
    if (node && fmax(-ends[0], ends[1]) > HN_POLICY_LARGEST) {
        return hn_yaml_invalid(node, error, "%s is past the limit of 1e30", node->key);
    }
    *range = (hn_range){ends[0], ends[1]};
    return HUNCH_OK;
}

static hunch_status read_settings(const hn_yaml *settings, hunch_policy *policy,
                                  hunch_error *error) {
    static const char *const keys[] = {"alpha",     "beta",      "gamma",     "cis",
                                       "cpu_range", "cis_range", "cost_range"};
    HN_TRY(hn_yaml_keys(settings, HN_NAMES(keys, HN_COUNT(keys)), error));
    hn_coop *coop = hn_coop_of(policy);
    size_t form = policy->cis;
    HN_TRY(hn_yaml_choice(hn_yaml_get(settings, "cis"), HN_NAMES(form_names, HN_CIS_FORM_COUNT),
                          "form of CIS", &form, error));
    policy->cis = (hn_cis_form)form;
    HN_TRY(set_defaults(policy, error));
    HN_TRY(hn_policy_read_amount(hn_yaml_get(settings, "alpha"), &coop->alpha, error));
    HN_TRY(hn_policy_read_amount(hn_yaml_get(settings, "beta"), &coop->beta, error));
    HN_TRY(hn_policy_read_amount(hn_yaml_get(settings, "gamma"), &coop->gamma, error));
    HN_TRY(read_range(hn_yaml_get(settings, "cpu_range"), &coop->cpu_range, error));
    HN_TRY(read_range(hn_yaml_get(settings, "cis_range"), &coop->cis_range, error));
    return read_range(hn_yaml_get(settings, "cost_range"), &coop->cost_range, error);
}

static void write_settings(const hunch_policy *policy, hn_yaml_writer *w) {
    const hn_coop *coop = hn_coop_of(policy);
    hn_yaml_put_number(w, "alpha", coop->alpha);
    hn_yaml_put_number(w, "beta", coop->beta);
    hn_yaml_put_number(w, "gamma", coop->gamma);
    hn_yaml_put_text(w, "cis", form_names[policy->cis]);
    hn_policy_put_range(w, "cpu_range", coop->cpu_range);
    hn_policy_put_range(w, "cis_range", coop->cis_range);

    // The default is left out, so that it follows the costs when someone edits them.
    const hn_range span = hn_policy_cost_span(policy);
    if (coop->cost_range.low != span.low || coop->cost_range.high != span.high) {
        hn_policy_put_range(w, "cost_range", coop->cost_range);
    }
}

static void hash_settings(const hunch_policy *policy, uint64_t *hash) {
    const hn_coop *c = hn_coop_of(policy);
    HN_HASH(hash, c->alpha, c->beta, c->gamma, policy->cis, c->cpu_range.low, c->cpu_range.high,
            c->cis_range.low, c->cis_range.high, c->cost_range.low, c->cost_range.high);
}

const hn_rule hn_rule_coop = {
    .name = "coop",
    .score = score,
    .settings_size = sizeof(hn_coop),
    .set_defaults = set_defaults,
    .on_costs = follow_costs,
    .read = read_settings,
    .write = write_settings,
    .hash = hash_settings,
};
