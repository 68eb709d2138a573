#include "policy/priors.h"

#include <math.h>

#include "policy/head.h"
#include "policy/policy.h"
#include "policy/yaml.h"

// Below any logit that a head gives, and still finite.
#define RULED_OUT (-1e36F)

hunch_status hn_priors_set(hunch_policy *policy, const double *weights, hunch_error *error) {
    const hunch_model *model = policy->model;
    hn_priors *priors = &policy->priors;
    HN_TRY(HN_ALLOC(&policy->arena, priors->weights, model->label_count, error));
    HN_TRY(HN_ALLOC(&policy->arena, priors->logits, model->label_count, error));
    for (size_t y = 0; y < model->label_count; y++) {
        priors->weights[y] = weights[y];
        priors->excludes |= weights[y] == 0;
        priors->logits[y] =
            weights[y] > 0 ? (float)(log(weights[y]) * hn_head_temperature(model)) : RULED_OUT;
    }
    return HUNCH_OK;
}

bool hn_policy_allows(const hunch_policy *policy, size_t label) {
    return !policy || !policy->priors.weights || policy->priors.weights[label] > 0;
}

hn_exclusion hn_priors_exclusion(const hunch_policy *policy, const float *outputs) {
    const hunch_model *model = policy->model;
    const double top = hn_head_logit(model, outputs, hn_head_label(model, outputs));
    double masses[2] = {0}; // Of the labels left out, and of the others.
    hunch_prediction likeliest = {.label = HUNCH_NOT_FOUND};
    for (size_t y = 0; y < model->label_count; y++) {
        const double mass =
            exp((hn_head_logit(model, outputs, y) - top) / hn_head_temperature(model));
        masses[hn_policy_allows(policy, y)] += mass;
        if (!hn_policy_allows(policy, y) && mass > likeliest.probability) {
            likeliest = (hunch_prediction){.label = y, .probability = mass};
        }
    }
    // The credit falls from 1 where the two are level, and stays above 0 for those who divide by
    // it.
    const double credit = fmax(2 * masses[1] / (masses[0] + masses[1]), 1e-9);
    return credit < 1 ? (hn_exclusion){likeliest.label, credit} : HN_NO_EXCLUSION;
}

// An item of the list, or a line of the mapping. A weight is NaN until it has been read.
static hunch_status read_entry(const hn_yaml *entry, bool weighted, const hunch_model *model,
                               double *weights, double *others, hunch_error *error) {
    const char *name = entry->key;
    HN_TRY(hn_yaml_text(weighted ? NULL : entry, &name, error));
    const size_t label = hunch_model_find_label(model, name, NULL);
    if (label == HUNCH_NOT_FOUND && weighted && hn_text_matches(name, "default")) {
        return hn_policy_read_amount(entry, others, error);
    }
    if (label == HUNCH_NOT_FOUND) {
        hunch_model_find_label(model, name, error);
        return hn_yaml_at(entry, HUNCH_ERROR_INVALID, error);
    }
    if (weighted && !isnan(weights[label])) {
        return hn_yaml_invalid(entry, error, "label \"%s\" is listed twice", name);
    }
    weights[label] = 1;
    return hn_policy_read_amount(weighted ? entry : NULL, &weights[label], error);
}

hunch_status hn_priors_read(const hn_yaml *node, hunch_policy *policy, hunch_error *error) {
    if (!node) {
        return HUNCH_OK;
    }
    const hunch_model *model = policy->model;
    if (model->task == HUNCH_TASK_REGRESSION) {
        return hn_yaml_invalid(node, error, "this model predicts a value, and has no labels");
    }
    const bool weighted = node->kind == HN_YAML_MAP;
    const hn_yaml *entries = node->items;
    size_t count = node->count;
    double others = weighted;
    double *weights = NULL;
    HN_TRY(hn_yaml_list(weighted ? NULL : node, &entries, &count, error));
    HN_TRY(HN_ALLOC(&policy->arena, weights, model->label_count, error));
    for (size_t y = 0; y < model->label_count; y++) {
        weights[y] = NAN;
    }
    for (size_t i = 0; i < count; i++) {
        HN_TRY(read_entry(&entries[i], weighted, model, weights, &others, error));
    }
    size_t allowed = 0;
    for (size_t y = 0; y < model->label_count; y++) {
        weights[y] = isnan(weights[y]) ? others : weights[y];
        allowed += weights[y] > 0;
    }
    if (allowed < 2) {
        return hn_yaml_invalid(node, error, "labels must allow at least two, not %zu", allowed);
    }
    return hn_priors_set(policy, weights, error);
}

void hn_priors_write(const hunch_policy *policy, FILE *stream) {
    const double *weights = policy->priors.weights;
    if (!weights) {
        return;
    }
    bool weighted = false;
    for (size_t y = 0; y < policy->model->label_count; y++) {
        weighted |= weights[y] != 0 && weights[y] != 1;
    }
    fputs("labels:\n", stream);
    for (size_t y = 0; y < policy->model->label_count; y++) {
        if (weighted ? weights[y] != 1 : weights[y] == 1) {
            fputs(weighted ? "  " : "  - ", stream);
            hn_yaml_write_text(stream, policy->model->labels[y]);
            fprintf(stream, weighted ? ": %s\n" : "\n", hn_policy_number(weights[y]).text);
        }
    }
}
