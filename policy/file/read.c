// Reading a policy file.
#include <stdlib.h>
#include <string.h>

#include "policy/file/file.h"
#include "policy/file/name.h"
#include "policy/file/sections.h"
#include "policy/rules/settings.h"

static hunch_status read_cost(const hn_yaml *node, double *cost, hunch_error *error) {
    HN_TRY(hn_yaml_number(node, cost, error));
    if (node && *cost <= 0) {
        return hn_yaml_invalid(node, error, "%s: a cost must be above 0, not %s", node->key,
                               node->text);
    }
    if (node && (*cost < 1 / HN_POLICY_LARGEST || *cost > HN_POLICY_LARGEST)) {
        return hn_yaml_invalid(node, error, "%s: a cost must be from 1e-30 to 1e30, not %s",
                               node->key, node->text);
    }
    return HUNCH_OK;
}

// One line of `costs`. A question that is itself called "default" shares the default's line.
static hunch_status read_cost_entry(const hn_yaml *entry, const hunch_model *model, double *costs,
                                    double *usual, hunch_error *error) {
    const size_t question = hunch_model_find_question(model, entry->key, NULL);
    if (strcmp(entry->key, "default") == 0 ||
        (question == HUNCH_NOT_FOUND && hn_text_matches(entry->key, "default"))) {
        return read_cost(entry, usual, error);
    }
    if (question == HUNCH_NOT_FOUND) {
        hunch_model_find_question(model, entry->key, error);
        return hn_yaml_at(entry, HUNCH_ERROR_INVALID, error);
    }
    if (costs[question] > 0) {
        return hn_yaml_invalid(entry, error, "question \"%s\" is listed twice", entry->key);
    }
    return read_cost(entry, &costs[question], error);
}

static hunch_status read_costs(const hn_yaml *root, hunch_policy *policy, hunch_error *error) {
    const hn_yaml *entries = hn_yaml_get(root, "costs");
    const size_t count = policy->model->question_count;
    double *costs = policy->given_costs;
    double usual = 1;
    double total = 0;
    memset(costs, 0, count * sizeof *costs);
    HN_TRY(hn_yaml_map(entries, error));
    for (size_t i = 0; entries && i < entries->count; i++) {
        HN_TRY(read_cost_entry(&entries->items[i], policy->model, costs, &usual, error));
    }
    for (size_t q = 0; q < count; q++) {
        costs[q] = costs[q] > 0 ? costs[q] : usual;
    }
    HN_TRY(read_cost(hn_yaml_get(root, "scale_costs_to"), &total, error));
    hn_policy_set_costs(policy, costs, total);
    return HUNCH_OK;
}

static hunch_status read_rule(const hn_yaml *node, bool has_truth, hunch_policy *policy,
                              hunch_error *error) {
    if (!node) {
        return HUNCH_OK;
    }
    const char *name = NULL;
    HN_TRY(hn_yaml_text(node, &name, error));
    const hn_rule *rule = hn_rule_find(name, error);
    if (!rule) {
        return hn_yaml_at(node, HUNCH_ERROR_INVALID, error);
    }
    if (rule->needs_truth && !has_truth) {
        return hn_yaml_invalid(node, error,
                               "the policy \"%s\" needs the true label, so only eval can run it",
                               rule->name);
    }
    if (rule == &hn_rule_infogain && policy->model->head.multilabel) {
        rule = &hn_rule_infogain_multilabel;
    }
    return hn_yaml_at(node, hn_policy_set_rule(policy, rule, error), error);
}

// A probability or a rate of labels, which a regression has no use for.
static hunch_status read_share(const hn_yaml *node, const hunch_model *model, double *share,
                               hunch_error *error) {
    HN_TRY(hn_yaml_number(node, share, error));
    if (node && model->task == HUNCH_TASK_REGRESSION) {
        return hn_yaml_invalid(node, error, "%s needs labels, and this model predicts a value",
                               node->key);
    }
    if (node && (*share < 0 || *share >= 1)) {
        return hn_yaml_invalid(node, error, "%s must be from 0 to below 1, such as 0.95, not %s",
                               node->key, node->text);
    }
    return HUNCH_OK;
}

static hunch_status read_stop(const hn_yaml *node, hunch_policy *policy, hunch_error *error) {
    static const char *const keys[] = {"confidence", "worth"};
    HN_TRY(hn_yaml_keys(node, HN_NAMES(keys, HN_COUNT(keys)), error));
    HN_TRY(read_share(hn_yaml_get(node, "confidence"), policy->model, &policy->stop.confidence,
                      error));
    return hn_policy_read_amount(hn_yaml_get(node, "worth"), &policy->stop.worth, error);
}

static hunch_status read_limits(const hn_yaml *node, double coverage, hn_by_step *limits,
                                hunch_error *error) {
    const hn_yaml *items = NULL;
    HN_TRY(hn_yaml_list(node, &items, &limits->count, error));
    if (limits->count > HN_SHORTLIST_STEPS) {
        return hn_yaml_invalid(node, error, "%s: past the limit of %d", node->key,
                               HN_SHORTLIST_STEPS);
    }
    if (limits->count > 0 && coverage == 0) {
        return hn_yaml_invalid(node, error, "%s need the coverage that they were tuned for",
                               node->key);
    }
    for (size_t i = 0; i < limits->count; i++) {
        HN_TRY(hn_yaml_number(&items[i], &limits->values[i], error));
        if (limits->values[i] < 0 || limits->values[i] > 1) {
            return hn_yaml_invalid(&items[i], error, "%s must be from 0 to 1, not %s", node->key,
                                   items[i].text);
        }
    }
    return HUNCH_OK;
}

static hunch_status read_shortlist(const hn_yaml *node, hunch_policy *policy, hunch_error *error) {
    const char *const *names = hn_shortlist_limit_names;
    const char *const keys[] = {"coverage", names[0], names[1], names[2]};
    hn_shortlist *shortlist = &policy->shortlist;
    if (node && policy->model->head.multilabel) {
        return hn_yaml_invalid(node, error, "a shortlist needs a model that chooses one label");
    }
    HN_TRY(hn_yaml_keys(node, HN_NAMES(keys, HN_COUNT(keys)), error));
    HN_TRY(read_share(hn_yaml_get(node, "coverage"), policy->model, &shortlist->coverage, error));
    for (size_t i = 0; i < HN_SHORTLIST_LIMITS; i++) {
        HN_TRY(read_limits(hn_yaml_get(node, names[i]), shortlist->coverage, &shortlist->limits[i],
                           error));
    }
    if (shortlist->limits[HN_SHORTLIST_FLOORS].count &&
        shortlist->limits[HN_SHORTLIST_TAILS].count) {
        return hn_yaml_invalid(node, error, "a shortlist has tails or floors, not both");
    }
    return HUNCH_OK;
}

static hunch_status check_keys(const hn_yaml *root, hunch_error *error) {
    static const char *const common[] = {
        "budget", "costs",      "scale_costs_to", "never_ask", "policy",   "when_unaffordable",
        "stop",   "shortlist",  "labels",         "threshold", "refer",    "stages",
        "place",  "always_ask", "critical",       "findings",  "decisions"};
    const char *keys[HN_COUNT(common) + HN_RULE_COUNT];
    size_t count = HN_COUNT(common);
    memcpy((void *)keys, (const void *)common, sizeof common);
    for (size_t i = 0; i < HN_RULE_COUNT; i++) {
        if (hn_rules[i]->read) {
            keys[count++] = hn_rules[i]->name;
        }
    }
    return hn_yaml_keys(root, HN_NAMES(keys, count), error);
}

static hunch_status read_text(const char *path, bool has_truth, hunch_policy *policy,
                              hn_arena *scratch, hunch_error *error) {
    const hn_yaml *root = NULL;
    const uint64_t unset = hn_policy_hash_settings(policy);
    HN_TRY(hn_mapping_keep(&policy->files.text, &policy->arena, error));
    const hn_bytes bytes = {(unsigned char *)policy->files.text.data, policy->files.text.size};
    HN_TRY(hn_yaml_parse(scratch, path, bytes, &root, error));
    if (root->kind == HN_YAML_NULL) {
        return hn_invalid(error, "%s: is empty; a policy file needs a key, such as budget", path);
    }
    HN_TRY(check_keys(root, error));
    HN_TRY(hn_policy_read_amount(hn_yaml_get(root, "budget"), &policy->budget, error));
    HN_TRY(hn_threshold_read(root, policy, error));
    HN_TRY(read_costs(root, policy, error));
    HN_TRY(hn_standings_read(root, policy, scratch, error));
    size_t when = policy->when_unaffordable;
    HN_TRY(hn_yaml_choice(hn_yaml_get(root, "when_unaffordable"),
                          HN_NAMES(hn_when_unaffordable_names, HN_UNAFFORDABLE_COUNT),
                          "value for when_unaffordable", &when, error));
    policy->when_unaffordable = (hn_when_unaffordable)when;
    HN_TRY(read_stop(hn_yaml_get(root, "stop"), policy, error));
    HN_TRY(read_shortlist(hn_yaml_get(root, "shortlist"), policy, error));
    HN_TRY(hn_labels_read(hn_yaml_get(root, "labels"), policy, error));
    HN_TRY(hn_place_read(hn_yaml_get(root, "place"), policy, error));
    HN_TRY(read_rule(hn_yaml_get(root, "policy"), has_truth, policy, error));

    // Every rule's settings are checked, so that changing `policy:` uncovers no old mistake.
    for (size_t i = 0; i < HN_RULE_COUNT; i++) {
        if (hn_rules[i]->read) {
            HN_TRY(hn_rules[i]->read(hn_yaml_get(root, hn_rules[i]->name), policy, error));
        }
    }
    return hn_policy_give_name(policy, unset, error);
}

typedef struct source {
    const char *path;
    hn_mapping text;
    bool carried;
} source;

static hunch_status parse(const hunch_model *model, source from, bool has_truth,
                          hunch_policy **policy, hunch_error *error) {
    HN_TRY(hn_policy_create(model, policy, error));
    (*policy)->files.text = from.text;
    (*policy)->carried = from.carried;
    hn_arena scratch = {0};
    const hunch_status status = read_text(from.path, has_truth, *policy, &scratch, error);
    hn_arena_free(&scratch);
    if (status != HUNCH_OK) {
        hunch_policy_free(*policy);
        *policy = NULL;
    }
    return status;
}

hunch_status hn_policy_parse(const hunch_model *model, const char *path, hn_mapping text,
                             hunch_policy **policy, hunch_error *error) {
    return parse(model, (source){.path = path, .text = text}, true, policy, error);
}

hunch_status hn_policy_read_carried(const hunch_model *model, hunch_policy **policy,
                                    hunch_error *error) {
    const source inside = {"the policy inside the model", model->policy.text, .carried = true};
    return inside.text.size ? parse(model, inside, false, policy, error)
                            : hn_policy_create(model, policy, error);
}

static hunch_status load(const hunch_model *model, const char *path, bool has_truth,
                         hunch_policy **policy, hunch_error *error) {
    *policy = NULL;
    path = path ? path : model->policy_path;
    if (!path) {
        return hn_policy_read_carried(model, policy, error);
    }
    hn_bytes bytes;
    HN_TRY(hn_file_read(path, HN_YAML_MAX_MIB * HN_MIB, &bytes, error));
    const source file = {.path = path, .text = {bytes.data, bytes.size}};
    const hunch_status status = parse(model, file, has_truth, policy, error);
    free(bytes.data);
    return status;
}

hunch_status hunch_policy_load(const hunch_model *model, const char *path, hunch_policy **policy,
                               hunch_error *error) {
    return load(model, path, false, policy, error);
}

hunch_status hn_policy_read(const hunch_model *model, const char *path, hunch_policy **policy,
                            hunch_error *error) {
    return load(model, path, true, policy, error);
}

hunch_status hn_carry_policy(hunch_model *model, const char *path, hunch_error *error) {
    hunch_policy *policy = NULL;
    HN_TRY(hunch_policy_load(model, path, &policy, error));
    hn_policy_files files = policy->files;
    hunch_status status = hn_mapping_keep(&files.text, &model->arena, error);
    if (status == HUNCH_OK) {
        status = hn_mapping_keep(&files.answers, &model->arena, error);
    }
    model->policy = files;
    hunch_policy_free(policy);
    return status;
}
