// A policy file's `threshold`, `refer` and `stages`, and `decisions`, which has them for each
// label.
#include "policy/file/sections.h"
#include "policy/rules/settings.h"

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

static hunch_status read_cuts(const hn_yaml *root, hn_cuts *cuts, hunch_error *error) {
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
    *cuts = (hn_cuts){.threshold = {value, band[0], band[1]}};
    return read_stages(stages, &cuts->stages, error);
}

static hunch_status read_decisions(const hn_yaml *node, hunch_policy *policy, hunch_error *error) {
    static const char *const keys[] = {"threshold", "refer", "stages"};
    if (node && !policy->model->head.multilabel) {
        return hn_yaml_invalid(node, error, "decisions needs a model with independent labels");
    }
    HN_TRY(hn_yaml_map(node, error));
    uint64_t listed = 0;
    for (size_t i = 0; node && i < node->count; i++) {
        const hn_yaml *entry = &node->items[i];
        const size_t label = hunch_model_find_label(policy->model, entry->key, error);
        if (label == HUNCH_NOT_FOUND) {
            return hn_yaml_at(entry, HUNCH_ERROR_INVALID, error);
        }
        if (listed >> label & 1) {
            return hn_yaml_invalid(entry, error, "label \"%s\" is listed twice", entry->key);
        }
        listed |= UINT64_C(1) << label;
        if (!hn_yaml_get(entry, "threshold")) {
            return hn_yaml_invalid(entry, error, "%s needs a threshold, as in {threshold: 0.3}",
                                   entry->key);
        }
        HN_TRY(hn_yaml_keys(entry, HN_NAMES(keys, HN_COUNT(keys)), error));
        HN_TRY(read_cuts(entry, &policy->cuts[label], error));
    }
    return HUNCH_OK;
}

hunch_status hn_threshold_read(const hn_yaml *root, hunch_policy *policy, hunch_error *error) {
    const hn_yaml *threshold = hn_yaml_get(root, "threshold");
    const size_t count = hn_decision_count(policy->model);
    if (threshold && count == 0) {
        return hn_yaml_invalid(threshold, error,
                               "threshold needs a model with two labels, and this has %zu",
                               policy->model->label_count);
    }
    hn_cuts usual = {.threshold = HN_NO_THRESHOLD};
    HN_TRY(read_cuts(root, &usual, error));
    for (size_t d = 0; d < count; d++) {
        policy->cuts[d] = usual;
    }
    return read_decisions(hn_yaml_get(root, "decisions"), policy, error);
}

static void write_cuts(const hn_cuts *cuts, hn_yaml_writer *w) {
    const hunch_threshold threshold = cuts->threshold;
    const hn_stages *stages = &cuts->stages;
    if (!isnan(threshold.value)) {
        hn_yaml_put_number(w, "threshold", threshold.value);
    }
    if (threshold.refer_low < threshold.refer_high) {
        hn_policy_put_range(w, "refer", (hn_range){threshold.refer_low, threshold.refer_high});
    }
    if (stages->count || stages->threshold_from > 0) {
        hn_yaml_begin_map(w, "stages", HN_YAML_LINES);
        hn_yaml_put_number(w, "threshold_from", stages->threshold_from);
        hn_yaml_begin_list(w, "cuts", HN_YAML_LINES);
        for (size_t i = 0; i < stages->count; i++) {
            hn_policy_put_range(w, NULL, stages->cuts[i]);
        }
        hn_yaml_end_list(w);
        hn_yaml_end_map(w);
    }
}

void hn_threshold_write(const hunch_policy *policy, hn_yaml_writer *w) {
    const hunch_model *model = policy->model;
    if (hn_decision_count(model) == 1) {
        write_cuts(policy->cuts, w);
    }
    bool begun = false;
    for (size_t y = 0; model->head.multilabel && y < model->label_count; y++) {
        if (isnan(policy->cuts[y].threshold.value)) {
            continue;
        }
        if (!begun) {
            hn_yaml_begin_map(w, "decisions", HN_YAML_LINES);
        }
        begun = true;
        hn_yaml_begin_map(w, model->labels[y], HN_YAML_LINES);
        write_cuts(&policy->cuts[y], w);
        hn_yaml_end_map(w);
    }
    if (begun) {
        hn_yaml_end_map(w);
    }
}
