// hunch tune: fits a policy to validation cases.
#include <fnmatch.h>

#include "policy/file/file.h"
#include "policy/rules/rules.h"
#include "policy/study/evaluate.h"
#include "policy/study/tune.h"
#include "tools/common/output.h"
#include "tools/common/terminal.h"
#include "tools/hunch/case/prediction.h"
#include "tools/hunch/study/report.h"
#include "tools/hunch/study/trial.h"

enum {
    MODEL,
    TABLE,
    POLICY,
    OUTPUT,
    ANSWERS,
    SENSITIVITY,
    SPECIFICITY,
    FINDINGS,
    SHARED
};

static const cli_flag flags[] = {
    [MODEL] = CLI_MODEL_OPERAND,
    [TABLE] = {.value = "TABLE",
               .required = true,
               .help = "Validation cases with their true answers, as CSV"},
    [POLICY] = CLI_POLICY_FLAG,
    [OUTPUT] = {.name = "output",
                .letter = 'o',
                .value = "FILE",
                .type = CLI_OUTPUT,
                .required = true,
                .help = "Where to write the tuned policy"},
    [ANSWERS] = {.name = "answers",
                 .value = "TABLE",
                 .help = "More labels and answers, for infogain to learn how people answer"},
    [SENSITIVITY] = {.name = "sensitivity",
                     .value = "S",
                     .type = CLI_NUMBER,
                     .positive = true,
                     .help = "Set the threshold that finds this share of the positive cases"},
    [SPECIFICITY] = {.name = "specificity",
                     .value = "S",
                     .type = CLI_NUMBER,
                     .positive = true,
                     .help = "Also refer the cases above that threshold but short of this one's"},
    [FINDINGS] = {.name = "findings",
                  .help = "Also give each yes_no question its own cuts, for the same targets"},
    [SHARED] = CLI_TRIAL_FLAGS,
};

// The area that tuning aims at, as real sessions give it.
static hunch_status measure(cli_trial *trial, const hunch_policy *policy, double *area,
                            hunch_error *error) {
    HN_TRY(hn_study_deal(&trial->study, policy, error));
    const hn_tuning_budgets budgets = hn_tuning_budgets_of(&trial->study, policy);
    const hn_evaluation evaluation = {
        .policy = policy, .budgets = budgets.values, .budget_count = budgets.count};
    hn_curve curve;
    HN_TRY(hn_evaluate(&trial->study, &evaluation, &trial->inputs.arena, &curve, error));
    *area = curve.area.value;
    return HUNCH_OK;
}

static hunch_status screen(cli_trial *trial, hunch_policy *policy, hn_targets targets,
                           hn_point *reached, hunch_error *error) {
    HN_TRY(hn_tune_threshold(&trial->study, policy, targets, error));
    const hn_evaluation evaluation = {
        .policy = policy, .budgets = &policy->budget, .budget_count = 1};
    hn_curve curve;
    HN_TRY(hn_evaluate(&trial->study, &evaluation, &trial->inputs.arena, &curve, error));
    *reached = curve.points[0];
    return HUNCH_OK;
}

static hunch_status tune(cli_trial *trial, const cli_value *args, hunch_policy **policy,
                         hunch_error *error) {
    const char *output = args[OUTPUT].text;
    HN_TRY(cli_open_model(&trial->inputs, args[MODEL].text, error));
    HN_TRY(cli_check_spares(output, trial->inputs.model_path, error));
    HN_TRY(cli_check_spares(output, args[TABLE].text, error));
    HN_TRY(cli_check_replaceable(output, error));
    if (fnmatch("*.csv", output, FNM_CASEFOLD) == 0 || fnmatch("*.hunch", output, 0) == 0) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "%s: is no name for a policy, which is YAML",
                       output);
    }
    HN_TRY(hn_policy_read(trial->inputs.model, args[POLICY].text, &trial->inputs.policy, error));
    HN_TRY(hn_policy_copy(trial->inputs.policy, policy, error));
    if (args[ANSWERS].given) {
        if ((*policy)->rule != &hn_rule_infogain) {
            return hn_invalid(error, "--answers needs a policy file with policy: infogain");
        }
        HN_TRY(cli_check_spares(output, args[ANSWERS].text, error));
        HN_TRY(hn_table_read(trial->inputs.model, args[ANSWERS].text, HN_TABLE_TRUTH,
                             cli_progress(), &trial->answered, error));
    }
    HN_TRY(cli_open_trial(trial, args[TABLE].text, args + SHARED, error));

    const hn_study *study = &trial->study;
    if (study->draws.costs == HN_COSTS_UNIT || study->draws.costs == HN_COSTS_SCALED) {
        // The file gets the costs that its settings are for.
        hn_draw((hn_draws){.costs = study->draws.costs}, 0, *policy, *policy);
    }
    const hn_targets targets = {args[SENSITIVITY].number, args[SPECIFICITY].number};
    const bool screens = args[SENSITIVITY].given;
    HN_TRY(screens ? hn_targets_check(study, targets, error) : HUNCH_OK);
    double before = 0;
    double after = 0;
    HN_TRY(measure(trial, *policy, &before, error));
    HN_TRY(args[FINDINGS].given ? hn_tune_findings(&trial->study, *policy, targets, error)
                                : HUNCH_OK);
    HN_TRY(hn_tune(&trial->study, *policy, error));
    HN_TRY(measure(trial, *policy, &after, error));
    hn_point reached = {0};
    HN_TRY(screens ? screen(trial, *policy, targets, &reached, error) : HUNCH_OK);

    char summary[256];
    snprintf(summary, sizeof summary, "Tuned on %zu cases%s. Their mean %s up to the budget is %s",
             study->count, cli_costs_phrase(study->draws.costs), cli_metric_word(study->metric),
             cli_format_metric(study->metric, after, true).text);
    HN_TRY(hn_policy_save(*policy, trial->inputs.policy, summary, output, error));
    if (args[SHARED + CLI_TRIAL_JSON].given) {
        json_t *line = json_pack("{s:s, s:s, s:I, s:o, s:o, s:o}", "policy", (*policy)->rule->name,
                                 "metric", hn_metric_names[study->metric], "cases",
                                 (json_int_t)study->count, "area_before", hn_json_number(before),
                                 "area", hn_json_number(after), "output", hn_json_text(output));
        if (screens) {
            cli_json_add_threshold(&line, *policy);
            cli_json_add_screening(&line, *policy, &reached);
        }
        cli_json_add_notice(&line, study->model);
        return cli_json_print(line, error);
    }
    printf("%s, from %s.\n", summary, cli_format_metric(study->metric, before, true).text);
    if (screens) {
        fputs(study->model->head.multilabel ? "For " : "It says ", stdout);
        cli_print_screening(study, *policy, &reached, 1);
        putchar('\n');
    }
    fputs("Wrote ", stdout);
    cli_print_plain(output);
    puts((*policy)->rule->save ? ", and the answer model that it names, beside it" : "");
    puts("To make it the model's default wherever that is copied, see `hunch pack`.");
    cli_print_notice(study->model);
    return HUNCH_OK;
}

static int run(const cli_value *args) {
    for (size_t target = SENSITIVITY; target <= SPECIFICITY; target++) {
        if (args[target].number >= 1) {
            return cli_bad_usage("--%s must be below 1, such as 0.95", flags[target].name);
        }
    }
    if (args[SPECIFICITY].given && !args[SENSITIVITY].given) {
        return cli_bad_usage("--specificity needs --sensitivity");
    }
    if (args[FINDINGS].given && !args[SPECIFICITY].given) {
        return cli_bad_usage("--findings needs --sensitivity and --specificity");
    }
    cli_trial trial = {0};
    hunch_policy *policy = NULL;
    hunch_error error;
    const hunch_status status = tune(&trial, args, &policy, &error);
    hunch_policy_free(policy);
    cli_close_trial(&trial);
    return cli_report(status, &error);
}

const cli_command cli_tune_command = {
    .name = "tune",
    .summary = "Fit a policy to validation cases",
    .details = "The tuned policy keeps the costs and the budget of the one it starts from.\n\n"
               "  hunch tune birds val.csv --policy policy.yaml -o tuned.yaml\n",
    CLI_FLAGS(flags),
    .run = run,
};
