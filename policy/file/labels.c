// A policy file's `labels`.
#include <math.h>
#include <string.h>

#include "policy/file/sections.h"
#include "policy/rules/settings.h"

// An item of the list, or a line of the mapping. A weight is NaN until it has been read.
static hunch_status read_entry(const hn_yaml *entry, bool weighted, const hunch_model *model,
                               double *weights, double *others, hunch_error *error) {
    const char *name = entry->key;
    HN_TRY(hn_yaml_text(weighted ? NULL : entry, &name, error));
    const size_t label = hunch_model_find_label(model, name, NULL);
    if (label == HUNCH_NOT_FOUND && weighted && hn_text_matches(name, "default")) {
        return hn_policy_read_amount(entry, others, error);
    }
    if (label == HUNCH_NOT_FOUND && hn_checklist_allows(model, name)) {
        return HUNCH_OK;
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

hunch_status hn_labels_read(const hn_yaml *node, hunch_policy *policy, hunch_error *error) {
    if (!node) {
        return HUNCH_OK;
    }
    const hunch_model *model = policy->model;
    if (model->task == HUNCH_TASK_REGRESSION) {
        return hn_yaml_invalid(node, error, "this model predicts a value, and has no labels");
    }
    if (model->task == HUNCH_TASK_MULTILABEL) {
        return hn_yaml_invalid(node, error, "independent labels take decisions, and no weights");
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
    const bool pasted = model->entries && node->kind == HN_YAML_SCALAR;
    if (pasted && !strchr(node->text, '\n')) {
        return hn_yaml_invalid(node, error,
                               "a pasted list needs \"labels: |\", and then its lines indented");
    }
    HN_TRY(pasted ? hn_checklist_read(node, model, weights, error) : HUNCH_OK);
    for (size_t i = 0; !pasted && i < count; i++) {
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
    return hn_priors_create(model, weights, &policy->arena, &policy->priors, error);
}

void hn_labels_write(const hunch_policy *policy, hn_yaml_writer *w) {
    const hunch_model *model = policy->model;
    const double *weights = policy->priors.weights;
    if (!weights) {
        return;
    }
    bool weighted = false;
    for (size_t y = 0; y < model->label_count; y++) {
        weighted |= weights[y] != 0 && weights[y] != 1;
    }
    (weighted ? hn_yaml_begin_map : hn_yaml_begin_list)(w, "labels", HN_YAML_LINES);
    for (size_t y = 0; y < model->label_count; y++) {
        if (weighted && weights[y] != 1) {
            hn_yaml_put_number(w, model->labels[y], weights[y]);
        } else if (!weighted && weights[y] == 1) {
            hn_yaml_put_text(w, NULL, model->labels[y]);
        }
    }
    (weighted ? hn_yaml_end_map : hn_yaml_end_list)(w);
}
