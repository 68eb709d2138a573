#include "tools/hunch/study/trial.h"

#include "policy/file/file.h"
#include "policy/study/people.h"
#include "runtime/batch.h"
#include "runtime/cpu.h"
#include "tools/common/output.h"
#include "tools/common/terminal.h"

hunch_status cli_read_policy(cli_trial *trial, const char *path, hunch_policy **policy,
                             hunch_error *error) {
    if (path) {
        return hn_policy_read(trial->inputs.model, path, policy, error);
    }
    HN_TRY(cli_open_policy(&trial->inputs, NULL, error));
    return hn_policy_copy(trial->inputs.policy, policy, error);
}

static hn_draws draws_of(const cli_value *flags) {
    const hn_cost_model costs = (hn_cost_model)flags[CLI_TRIAL_COSTS].integer;
    const size_t usual = costs == HN_COSTS_RANDOM ? 10 : 1;
    return (hn_draws){
        .costs = costs,
        .count = flags[CLI_TRIAL_DRAWS].given ? flags[CLI_TRIAL_DRAWS].integer : usual,
        .seed = flags[CLI_TRIAL_SEED].integer,
    };
}

static hunch_status run_forced(hn_batch batch, size_t threads, hn_progress progress,
                               hunch_error *error) {
    batch.force = true;
    return hn_run_batch(batch, threads, progress, error);
}

hunch_status cli_open_trial(cli_trial *trial, const char *table, const cli_value *flags,
                            hunch_error *error) {
    const hunch_model *model = trial->inputs.model;
    const cli_value *metric = &flags[CLI_TRIAL_METRIC];
    const cli_value *threads = &flags[CLI_TRIAL_THREADS];
    const bool labelled = hn_model_chooses(model);
    if (trial->no_image && !labelled) {
        return hn_unsupported(error, "--no-image needs a model that chooses one label");
    }
    const unsigned parts = HN_TABLE_TRUTH | (trial->no_image ? 0 : HN_TABLE_INPUTS) |
                           (labelled ? HN_TABLE_DESCRIPTIONS : 0);
    HN_TRY(hn_table_read(model, table, parts, cli_progress(), &trial->table, error));
    hn_study *study = &trial->study;
    *study = (hn_study){
        .model = model,
        .cases = trial->table.cases,
        .count = trial->table.count,
        .answered = trial->answered.cases,
        .answered_count = trial->answered.count,
        .metric = metric->given ? (hn_metric)metric->integer : hn_metric_of_task(model->task),
        .draws = draws_of(flags),
        .threads = threads->given ? threads->integer : hn_cpu_describe().cores,
        .progress = cli_progress(),
    };
    HN_TRY(hn_metric_check(study->metric, &trial->table, error));
    hn_batch_runner *run = flags[CLI_TRIAL_FORCE].given ? run_forced : hn_run_batch;
    HN_TRY(hn_table_fill(&trial->table, run, study->threads, study->progress, error));
    const hn_people people = {flags[CLI_TRIAL_WRONG].number, flags[CLI_TRIAL_UNSURE].number,
                              study->draws.seed};
    if (people.wrong > 0 || people.unsure > 0) {
        HN_TRY(hn_simulate_people(&trial->table, people, &study->cases, error));
        HN_TRY(study->answered
                   ? hn_simulate_people(&trial->answered, people, &study->answered, error)
                   : HUNCH_OK);
    }
    return hn_study_open(study, error);
}

void cli_close_trial(cli_trial *trial) {
    hn_study_close(&trial->study);
    hn_table_free(&trial->table);
    hn_table_free(&trial->answered);
    cli_close(&trial->inputs);
}
