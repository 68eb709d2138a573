// hunch eval: plays a table's answers under each policy, and reports the metric at each budget.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "policy/rules/coop.h"
#include "policy/rules/rules.h"
#include "tools/common/output.h"
#include "tools/hunch/study/report.h"
#include "tools/hunch/study/trial.h"

enum {
    MOST_BUDGETS = 1001,
};

enum {
    RANDOM,
    SKYLINE,
    CPU_ONLY,
    CIS_ONLY
};
static const char *const baseline_names[] = {"random", "skyline", "cpu_only", "cis_only"};

enum {
    MODEL,
    TABLE,
    POLICY,
    BASELINES,
    BUDGET,
    BUDGETS,
    NO_IMAGE,
    BOOTSTRAP,
    PLOT,
    CSV,
    TRACE,
    SAVE_RAW,
    SHARED
};

static const cli_flag flags[] = {
    [MODEL] = CLI_MODEL_OPERAND,
    [TABLE] = {.value = "TABLE", .required = true, .help = "Cases with their true answers, as CSV"},
    [POLICY] = {.name = "policy",
                .value = "FILE",
                .repeats = true,
                .help = "Each policy to play; by default, the model's own"},
    [BASELINES] = {.name = "baselines",
                   .value = "NAME",
                   CLI_CHOICES(baseline_names),
                   .commas = true,
                   .help = "Add these, with the first policy's costs"},
    [BUDGET] = {.name = "budget",
                .value = "B",
                .type = CLI_NUMBER,
                .most = HN_POLICY_LARGEST,
                .help = "Report each whole budget up to B (default: the policies' largest)"},
    [BUDGETS] = {.name = "budgets",
                 .value = "B",
                 .type = CLI_NUMBER,
                 .most = HN_POLICY_LARGEST,
                 .commas = true,
                 .help = "Report just these budgets"},
    [NO_IMAGE] = {.name = "no-image", .help = "Play each case as a description, with no image"},
    [BOOTSTRAP] = {.name = "bootstrap",
                   .value = "N",
                   .type = CLI_INTEGER,
                   .most = 100000,
                   .fallback = "1000",
                   .help = "Resamples for the 95% intervals, or 0 for none"},
    [PLOT] = {.name = "plot",
              .value = "FILE.svg",
              .picture = ".svg",
              .type = CLI_OUTPUT,
              .help = "Draw the curves"},
    [CSV] = {.name = "csv", .value = "FILE", .type = CLI_OUTPUT, .help = "Write the curves as CSV"},
    [TRACE] = {.name = "trace",
               .value = "FILE",
               .type = CLI_OUTPUT,
               .help = "Write each case's questions as a line of JSON"},
    [SAVE_RAW] = {.name = "save-raw",
                  .value = "FILE",
                  .type = CLI_OUTPUT,
                  .help =
                      "Write the table with raw: columns, so that later runs skip the backbone"},
    [SHARED] = CLI_TRIAL_FLAGS,
};

// Policies

// The file's name without its folder or extension. NULL if memory runs out.
static const char *stem_of(hn_arena *arena, const char *path) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const char *dot = strrchr(name, '.');
    return hn_arena_printf(arena, "%.*s",
                           (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name);
}

static bool names_differ(const cli_results *results) {
    const hn_names names = HN_FIELD_NAMES(results->entries, results->count, name);
    return hn_names_check_unique(names, "", NULL) == HUNCH_OK;
}

static hunch_status set_name(hn_arena *arena, cli_entry *entry, const char *bytes,
                             hunch_error *error) {
    json_t *text = bytes ? hn_json_text(bytes) : NULL;
    char *name = text ? hn_arena_printf(arena, "%s", json_string_value(text)) : NULL;
    json_decref(text);
    if (!name) {
        return hn_out_of_memory(error);
    }
    hn_text_make_plain(name);
    entry->name = name;
    return HUNCH_OK;
}

// Policies go by their rules' names if those tell them apart, else by their files', else by paths.
static hunch_status tell_apart(hn_arena *arena, cli_results *results, hunch_error *error) {
    for (int whole_path = 0; whole_path <= 1 && !names_differ(results); whole_path++) {
        for (cli_entry *e = results->entries; e < results->entries + results->count; e++) {
            if (e->path) {
                HN_TRY(set_name(arena, e, whole_path ? e->path : stem_of(arena, e->path), error));
            }
        }
    }
    return HUNCH_OK;
}

static hunch_status add_baseline(cli_results *results, size_t baseline, hunch_error *error) {
    cli_entry *entry = &results->entries[results->count++];
    entry->name = baseline_names[baseline];
    HN_TRY(hn_policy_copy(results->entries[0].policy, &entry->policy, error));
    hunch_policy *policy = entry->policy;
    const hn_rule *rule = baseline == RANDOM    ? &hn_rule_random
                          : baseline == SKYLINE ? &hn_rule_skyline
                                                : &hn_rule_coop;
    policy->shortlist =
        (hn_shortlist){0}; // Its limits hold only for the rule that they were tuned with.
    hn_coop_of(policy)->alpha = baseline == CPU_ONLY;
    hn_coop_of(policy)->beta = baseline == CIS_ONLY;
    hn_coop_of(policy)->gamma = 0;
    return hn_policy_set_rule(policy, rule, error);
}

static hunch_status open_policies(cli_trial *trial, const cli_value *args, cli_results *results,
                                  hunch_error *error) {
    do {
        cli_entry *entry = &results->entries[results->count];
        entry->path = args[POLICY].given ? args[POLICY].all[results->count].text : NULL;
        results->count++;
        HN_TRY(cli_read_policy(trial, entry->path, &entry->policy, error));
        entry->name = entry->policy->rule->name;
    } while (results->count < args[POLICY].count);
    for (size_t i = 0; i < args[BASELINES].count; i++) {
        HN_TRY(add_baseline(results, args[BASELINES].all[i].integer, error));
    }
    return tell_apart(&trial->inputs.arena, results, error);
}

// Budgets

typedef struct budgets {
    double values[MOST_BUDGETS];
    size_t count;
} budgets;

static int compare_budgets(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void take_listed_budgets(const cli_value *listed, budgets *list) {
    for (size_t i = 0; i < listed->count; i++) {
        list->values[i] = listed->all[i].number;
    }
    qsort(list->values, listed->count, sizeof *list->values, compare_budgets);
    for (size_t i = 0; i < listed->count; i++) {
        if (i == 0 || list->values[i] > list->values[list->count - 1]) {
            list->values[list->count++] = list->values[i];
        }
    }
}

static hunch_status choose_budgets(const cli_value *args, const cli_results *results, budgets *list,
                                   hunch_error *error) {
    if (args[BUDGETS].given) {
        take_listed_budgets(&args[BUDGETS], list);
        return HUNCH_OK;
    }
    double top = args[BUDGET].number;
    for (size_t i = 0; !args[BUDGET].given && i < results->count; i++) {
        top = fmax(top, results->entries[i].policy->budget);
    }
    if (top > MOST_BUDGETS - 1) {
        return hn_fail(
            error, HUNCH_ERROR_LIMIT,
            "a budget of %g is too large to report at each whole step; list some with --budgets",
            top);
    }
    for (; (double)list->count < top; list->count++) {
        list->values[list->count] = (double)list->count;
    }
    list->values[list->count++] = top;
    return HUNCH_OK;
}

// The command

static hunch_status check_outputs(const cli_trial *trial, const cli_value *args,
                                  hunch_error *error) {
    for (size_t output = PLOT; output <= SAVE_RAW; output++) {
        const char *path = args[output].text;
        HN_TRY(cli_check_spares(path, trial->inputs.model_path, error));
        HN_TRY(cli_check_spares(path, args[TABLE].text, error));
        HN_TRY(cli_check_spares(path, trial->inputs.policy_path, error));
        HN_TRY(cli_check_replaceable(path, error));
        for (size_t i = 0; i < args[POLICY].count; i++) {
            HN_TRY(cli_check_spares(path, args[POLICY].all[i].text, error));
        }
    }
    return HUNCH_OK;
}

// The results are printed first, so that a file that cannot be written does not lose them.
static hunch_status report(const cli_trial *trial, const cli_value *args,
                           const cli_results *results, hunch_error *error) {
    static hn_writer *const writers[] = {
        [PLOT] = cli_write_plot, [CSV] = cli_write_csv, [TRACE] = cli_write_traces};
    if (args[SHARED + CLI_TRIAL_JSON].given) {
        HN_TRY(cli_write_json(stdout, results, error));
    } else {
        cli_print_results(results);
    }
    HN_TRY(cli_flush(error));
    if (args[SAVE_RAW].given) {
        HN_TRY(hn_table_save(&trial->table, args[SAVE_RAW].text, error));
    }
    for (size_t output = PLOT; output <= TRACE; output++) {
        if (args[output].given) {
            HN_TRY(hn_file_replace(args[output].text, writers[output], results, error));
        }
    }
    return HUNCH_OK;
}

static hunch_status evaluate(cli_trial *trial, const cli_value *args, cli_results *results,
                             hunch_error *error) {
    budgets list = {0};
    HN_TRY(cli_open_model(&trial->inputs, args[MODEL].text, error));
    HN_TRY(open_policies(trial, args, results, error));
    HN_TRY(choose_budgets(args, results, &list, error));
    HN_TRY(check_outputs(trial, args, error));
    HN_TRY(cli_open_trial(trial, args[TABLE].text, args + SHARED, error));
    for (cli_entry *e = results->entries; e < results->entries + results->count; e++) {
        const hn_evaluation evaluation = {
            .policy = e->policy,
            .budgets = list.values,
            .budget_count = list.count,
            .resamples = args[BOOTSTRAP].integer,
            .trace = args[TRACE].given,
        };
        HN_TRY(hn_evaluate(&trial->study, &evaluation, &trial->inputs.arena, &e->curve, error));
    }
    results->unaided = hn_measure_unaided(trial->study.players[0].session, &trial->table);
    return report(trial, args, results, error);
}

static int run(const cli_value *args) {
    if (args[BUDGET].given && args[BUDGETS].given) {
        return cli_bad_usage("give --budget or --budgets, not both");
    }
    if (args[BUDGETS].count > MOST_BUDGETS) {
        return cli_bad_usage("--budgets: past the limit of %d", MOST_BUDGETS);
    }
    if (args[POLICY].count + !args[POLICY].given + args[BASELINES].count > CLI_MAX_ENTRIES) {
        return cli_bad_usage("past the limit of %d policies and baselines", CLI_MAX_ENTRIES);
    }
    cli_trial trial = {.no_image = args[NO_IMAGE].given};
    cli_results results = {.study = &trial.study};
    hunch_error error;
    const hunch_status status = evaluate(&trial, args, &results, &error);
    for (size_t i = 0; i < results.count; i++) {
        hunch_policy_free(results.entries[i].policy);
    }
    cli_close_trial(&trial);
    return cli_report(status, &error);
}

const cli_command cli_eval_command = {
    .name = "eval",
    .summary = "Play a table's answers, and report the metric at each budget",
    .details = "  hunch eval birds test.csv --policy coop.yaml --policy greedy.yaml \\\n"
               "      --baselines random,skyline --plot curves.svg\n",
    CLI_FLAGS(flags),
    .run = run,
};
