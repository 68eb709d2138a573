// A table, through fitting a model to it and evaluating a policy on it.
#include "policy/rules/rules.h"
#include "policy/study/evaluate.h"
#include "policy/study/fit.h"
#include "tests/fuzz/support.h"

static void study(const hn_table *table) {
    const hunch_model *model = table->model;
    hn_study study = {.model = model,
                      .cases = table->cases,
                      .count = table->count,
                      .metric = hn_metric_of_task(model->task),
                      .draws.count = 1,
                      .threads = 1};
    hunch_policy *policy = NULL;
    FUZZ_ASSERT(hn_policy_create(model, &policy, NULL) == HUNCH_OK);
    const hn_evaluation evaluation = {policy, (double[]){0, 1}, 2, .resamples = 2};
    hn_arena arena = {0};
    if (fuzz_ok(hn_metric_check(study.metric, table, &fuzz_error)) &&
        fuzz_ok(hn_study_open(&study, &fuzz_error))) {
        fuzz_ok(hn_evaluate(&study, &evaluation, &arena, &(hn_curve){0}, &fuzz_error));
    }
    const hn_fit_request request = {.model = model, .held_out = table};
    fuzz_ok(hn_fit_make(&request, &arena, &(hn_fit){0}, &fuzz_error));
    hn_study_close(&study);
    hn_arena_free(&arena);
    hunch_policy_free(policy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_write("input.csv", data, size);
    const unsigned parts = HN_TABLE_TRUTH | HN_TABLE_INPUTS;
    for (hunch_task task = 0; task < HN_TASK_COUNT; task++) {
        hn_table table = {0};
        if (fuzz_ok(hn_table_read(fuzz_model(task), path, parts, (hn_progress){0}, &table,
                                  &fuzz_error)) &&
            table.cases[0].outputs) {
            study(&table);
        }
        hn_table_free(&table);
    }
    return 0;
}
