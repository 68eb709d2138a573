// A policy file's `never_ask`, `always_ask`, `critical` and `findings`.
#include "policy/file/sections.h"
#include "policy/rules/settings.h"

enum {
    NEVER,
    ALWAYS,
    CRITICAL,
    LIST_COUNT
};

static const char *const list_names[LIST_COUNT] = {"never_ask", "always_ask", "critical"};

static bool *listed(const hunch_policy *policy, size_t list, size_t question) {
    hn_standing *standing = &policy->standings[question];
    return list == NEVER    ? &policy->never_ask[question]
           : list == ALWAYS ? &standing->always_ask
                            : &standing->critical;
}

static hunch_status check_finding(const hn_yaml *node, const hunch_question *question,
                                  hunch_error *error) {
    return question->kind == HUNCH_KIND_YES_NO
               ? HUNCH_OK
               : hn_yaml_invalid(node, error, "\"%s\" is no finding: its kind is %s, not yes_no",
                                 question->id, hn_kind_names[question->kind]);
}

static hunch_status check_lists(const hn_yaml *root, const hunch_policy *policy,
                                hunch_error *error) {
    const hn_yaml *always = hn_yaml_get(root, list_names[ALWAYS]);
    const hn_yaml *critical = hn_yaml_get(root, list_names[CRITICAL]);
    double cost = 0;
    for (size_t q = 0; q < policy->model->question_count; q++) {
        const hunch_question *question = &policy->model->questions[q];
        const hn_standing standing = policy->standings[q];
        if (standing.always_ask && policy->never_ask[q]) {
            return hn_yaml_invalid(always, error, "\"%s\" is in never_ask too", question->id);
        }
        if (standing.critical && hn_decision_count(policy->model) == 0) {
            return hn_yaml_invalid(critical, error,
                                   "critical needs a model with two labels, or independent ones");
        }
        HN_TRY(standing.critical ? check_finding(critical, question, error) : HUNCH_OK);
        const bool due = standing.always_ask || (standing.critical && !policy->never_ask[q]);
        cost += due ? policy->costs[q] : 0;
    }
    return hn_budget_allows(policy->budget, 0, cost)
               ? HUNCH_OK
               : hn_yaml_invalid(always ? always : critical, error,
                                 "the questions that must be asked cost %s, and the budget is %s",
                                 hn_format_number(cost, 6).text,
                                 hn_format_number(policy->budget, 6).text);
}

static hunch_status read_finding(const hn_yaml *entry, hunch_policy *policy, hunch_error *error) {
    const size_t question = hunch_model_find_question(policy->model, entry->key, error);
    if (question == HUNCH_NOT_FOUND) {
        return hn_yaml_at(entry, HUNCH_ERROR_INVALID, error);
    }
    HN_TRY(check_finding(entry, &policy->model->questions[question], error));
    hn_standing *standing = &policy->standings[question];
    if (standing->judged) {
        return hn_yaml_invalid(entry, error, "question \"%s\" is listed twice", entry->key);
    }
    double cuts[2] = {NAN, NAN};
    HN_TRY(hn_yaml_numbers(entry, cuts, HN_COUNT(cuts), error));
    if (!(0 <= cuts[0] && cuts[0] <= cuts[1] && cuts[1] <= 1)) {
        return hn_yaml_invalid(entry, error, "%s must be [low, high], from 0 to 1", entry->key);
    }
    standing->judged = true;
    standing->cuts = (hn_range){cuts[0], cuts[1]};
    return HUNCH_OK;
}

hunch_status hn_standings_read(const hn_yaml *root, hunch_policy *policy, hn_arena *scratch,
                               hunch_error *error) {
    size_t *questions = NULL;
    HN_TRY(HN_ALLOC(scratch, questions, policy->model->question_count, error));
    for (size_t list = 0; list < LIST_COUNT; list++) {
        size_t count = 0;
        HN_TRY(hn_policy_read_questions(hn_yaml_get(root, list_names[list]), policy->model,
                                        questions, &count, error));
        for (size_t i = 0; i < count; i++) {
            *listed(policy, list, questions[i]) = true;
        }
    }
    const hn_yaml *findings = hn_yaml_get(root, "findings");
    HN_TRY(hn_yaml_map(findings, error));
    for (size_t i = 0; findings && i < findings->count; i++) {
        HN_TRY(read_finding(&findings->items[i], policy, error));
    }
    return check_lists(root, policy, error);
}

static void write_list(const hunch_policy *policy, size_t list, hn_yaml_writer *w) {
    size_t written = 0;
    for (size_t q = 0; q < policy->model->question_count; q++) {
        if (!*listed(policy, list, q)) {
            continue;
        }
        if (written++ == 0) {
            hn_yaml_begin_list(w, list_names[list], HN_YAML_ONE_LINE);
        }
        hn_yaml_put_text(w, NULL, policy->model->questions[q].id);
    }
    if (written > 0) {
        hn_yaml_end_list(w);
    }
}

void hn_standings_write(const hunch_policy *policy, hn_yaml_writer *w) {
    for (size_t list = 0; list < LIST_COUNT; list++) {
        write_list(policy, list, w);
    }
    size_t written = 0;
    for (size_t q = 0; q < policy->model->question_count; q++) {
        if (!policy->standings[q].judged) {
            continue;
        }
        if (written++ == 0) {
            hn_yaml_begin_map(w, "findings", HN_YAML_LINES);
        }
        hn_policy_put_range(w, policy->model->questions[q].id, policy->standings[q].cuts);
    }
    if (written > 0) {
        hn_yaml_end_map(w);
    }
}
