// CooP (Chauhan et al., 2023, Algorithm 2): ask what is uncertain, important and cheap.
#include <math.h>

#include "policy/session.h"
#include "policy/yaml.h"

static double score(hunch_session *session, size_t question) {
    const hn_coop *coop = &session->policy->coop;
    const double cis = coop->beta != 0 ? hn_cis(session, question, coop->cis) : 0;
    return hn_score(coop, hn_cpu(session, question), cis, session->policy->costs[question]);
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
    hn_coop *coop = &policy->coop;
    size_t form = coop->cis;
    HN_TRY(hn_yaml_choice(hn_yaml_get(settings, "cis"),
                          HN_NAMES(hn_cis_form_names, HN_CIS_FORM_COUNT), "form of CIS", &form,
                          error));
    *coop = hn_coop_untuned(policy->model, (hn_cis_form)form);
    coop->cost_range = hn_policy_cost_span(policy);
    HN_TRY(hn_policy_read_amount(hn_yaml_get(settings, "alpha"), &coop->alpha, error));
    HN_TRY(hn_policy_read_amount(hn_yaml_get(settings, "beta"), &coop->beta, error));
    HN_TRY(hn_policy_read_amount(hn_yaml_get(settings, "gamma"), &coop->gamma, error));
    HN_TRY(read_range(hn_yaml_get(settings, "cpu_range"), &coop->cpu_range, error));
    HN_TRY(read_range(hn_yaml_get(settings, "cis_range"), &coop->cis_range, error));
    return read_range(hn_yaml_get(settings, "cost_range"), &coop->cost_range, error);
}

static void write_range(const char *key, hn_range range, FILE *stream) {
    fprintf(stream, "  %s: [%s, %s]\n", key, hn_policy_number(range.low).text,
            hn_policy_number(range.high).text);
}

static void write_settings(const hunch_policy *policy, FILE *stream) {
    const hn_coop *coop = &policy->coop;
    fprintf(stream, "  alpha: %s\n", hn_policy_number(coop->alpha).text);
    fprintf(stream, "  beta: %s\n", hn_policy_number(coop->beta).text);
    fprintf(stream, "  gamma: %s\n", hn_policy_number(coop->gamma).text);
    fprintf(stream, "  cis: %s\n", hn_cis_form_names[coop->cis]);
    write_range("cpu_range", coop->cpu_range, stream);
    write_range("cis_range", coop->cis_range, stream);

    // The default is left out, so that it follows the costs when someone edits them.
    const hn_range span = hn_policy_cost_span(policy);
    if (coop->cost_range.low != span.low || coop->cost_range.high != span.high) {
        write_range("cost_range", coop->cost_range, stream);
    }
}

const hn_rule hn_rule_coop = {
    .name = "coop",
    .score = score,
    .read = read_settings,
    .write = write_settings,
};
