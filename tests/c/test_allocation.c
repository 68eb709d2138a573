// A session allocates nothing after it is created, and everything else survives a failed
// allocation, whether in Hunch's code or in a library's.
#include <errno.h>
#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xnnpack.h>

#include "policy/session/session.h"
#include "policy/study/tune.h"
#include "quant/convert.h"
#include "tests/c/support/fixture.h"
#include "tests/c/support/models.h"

#include <cmocka.h>

static volatile size_t allocations;
static volatile size_t allowed = SIZE_MAX; // Those after this many fail.

#ifndef __has_feature
#define __has_feature(feature) 0 // NOLINT(bugprone-reserved-identifier)
#endif

// Through the sanitizer where there is one, so that it finds what a failure leaks.
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define REAL(name) __interceptor_##name
#else
#define REAL(name) __libc_##name
#endif

#define COUNTED(name, real, parameters, arguments)                                                 \
    void *real parameters;                                                                         \
    __attribute__((visibility("default"),                                                          \
                   no_sanitize("address", "undefined"))) void *name parameters {                   \
        return ++allocations > allowed ? (errno = ENOMEM, NULL) : real arguments;                  \
    }

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
COUNTED(malloc, REAL(malloc), (size_t size), (size))
COUNTED(calloc, REAL(calloc), (size_t count, size_t size), (count, size))
COUNTED(realloc, REAL(realloc), (void *memory, size_t size), (memory, size))
COUNTED(aligned_alloc, REAL(memalign), (size_t alignment, size_t size), (alignment, size))
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)

static void use_every_call(hunch_session *session, test_dice *dice) {
    hunch_prediction top[3];
    hunch_reason reasons[3];
    hunch_answer truth[8];
    hunch_error error;
    test_start_case(session, 4, dice);
    assert_int_equal(hunch_session_set_case_id(session, "A-1041", &error), HUNCH_OK);
    for (size_t q = 0; q < session->model->question_count; q++) {
        truth[q] = test_random_answer(&session->model->questions[q], dice);
    }
    hn_session_set_truth(session, (hn_truth){.answers = truth});
    assert_int_equal(hunch_session_set_budget(session, 9, &error), HUNCH_OK);
    assert_int_equal(hunch_session_intervene(session, 0, truth[0], &error), HUNCH_OK);
    assert_int_not_equal(hunch_session_answer(session, 0, truth[0], &error), HUNCH_OK);
    for (hunch_choice next; hunch_session_next(session, &next);) {
        hunch_session_top(session, top, HN_COUNT(top));
        hunch_session_explain(session, reasons, HN_COUNT(reasons));
        hunch_session_find_flip(session, &(hunch_flip){0});
        hunch_session_separates(session, next.question, (size_t[2]){0});
        hunch_session_shortlist_length(session);
        hunch_session_concept(session, 1);
        assert_int_equal(hunch_session_answer(session, next.question, truth[next.question], &error),
                         HUNCH_OK);
    }
    assert_true(hunch_session_undo(session));
}

static void a_session_allocates_nothing(void **state) {
    (void)state;
    test_dice dice = {1};
    for (size_t round = 0; round < 40; round++) {
        hunch_model *model =
            round ? test_model_of_any_form(&dice)
                  : test_model_create((test_model_shape){"y a20", .labels = 9}, &dice);
        hunch_policy *policy = NULL;
        hunch_session *session = NULL;
        assert_int_equal(hunch_policy_load(model, NULL, &policy, NULL), HUNCH_OK);
        test_set_rule(policy, round, &dice);
        allocations = 0;
        assert_int_equal(hunch_session_create(model, policy, &session, NULL), HUNCH_OK);
        assert_true(allocations > 0); // So the counter works.

        allocations = 0;
        use_every_call(session, &dice);
        use_every_call(session, &dice);
        assert_int_equal(allocations, 0);
        hunch_session_free(session);
        hunch_policy_free(policy);
        hunch_model_free(model);
    }
}

// What a task makes, for its caller to free whether or not it succeeds.
typedef struct job {
    const char *scratch; // A file that it may write.
    hunch_model *model;
    hunch_policy *policy;
    hunch_session *session;
    hunch_records *records;
    hn_table table;
    hn_study study;
} job;

typedef hunch_status task(job *j, hunch_error *error);

static hunch_status open_fixture(job *j, hunch_error *error) {
    HN_TRY(hunch_model_open(TEST_FIXTURE("model.hunch"), &j->model, error));
    HN_TRY(hunch_policy_load(j->model, TEST_FIXTURE("policy.yaml"), &j->policy, error));
    return hunch_session_create(j->model, j->policy, &j->session, error);
}

static hunch_status play(job *j, hunch_error *error) {
    return test_play_fixture(j->model, j->session, 1, error);
}

static hunch_status resume_and_record(job *j, hunch_error *error) {
    const hunch_record *record = NULL;
    HN_TRY(hunch_records_open(TEST_FIXTURE("records.jsonl"), &j->records, error));
    assert_true(hunch_records_next(j->records, &record, error));
    HN_TRY(record ? hunch_session_resume(j->session, record->json, error) : error->status);
    return hunch_records_append(j->scratch, j->session, HUNCH_CASE_FINISHED, error);
}

static hunch_status convert(job *j, hunch_error *error) {
    const hn_convert_request request = {.manifest = TEST_FIXTURE("model.yaml"),
                                        .output = "/dev/null",
                                        .precision = HN_PRECISION_INT8,
                                        .calibrate = TEST_FIXTURE("photos.csv"),
                                        .fit = TEST_FIXTURE("cases.csv"),
                                        .threads = 1};
    hn_conversion conversion;
    HN_TRY(hn_convert(&request, &conversion, error));
    j->model = conversion.model;
    return HUNCH_OK;
}

static hunch_status tune(job *j, hunch_error *error) {
    const unsigned parts = HN_TABLE_TRUTH | HN_TABLE_OUTPUTS;
    HN_TRY(hn_table_read(j->model, TEST_FIXTURE("cases.csv"), parts, (hn_progress){0}, &j->table,
                         error));
    j->study = (hn_study){j->model, j->table.cases, 20, .draws.count = 1, .threads = 1};
    HN_TRY(hn_study_open(&j->study, error));
    return hn_tune(&j->study, j->policy, error);
}

// Runs the task with so many allocations, and returns how many it asked for.
static size_t attempt(task *setup, task *run, size_t allowance) {
    char scratch[] = "/tmp/hunch-allocation-XXXXXX";
    close(mkstemp(scratch));
    job j = {.scratch = scratch};
    hunch_error error = {0};
    assert_true(!setup || setup(&j, NULL) == HUNCH_OK);
    allocations = 0;
    allowed = allowance;
    const hunch_status status = run(&j, &error);
    allowed = SIZE_MAX;
    const size_t made = allocations;
    hn_study_close(&j.study);
    hn_table_free(&j.table);
    hunch_records_free(j.records);
    hunch_session_free(j.session);
    hunch_policy_free(j.policy);
    hunch_model_free(j.model);
    unlink(scratch);
    if (status != HUNCH_OK && !(made > allowance && strstr(error.message, "memory"))) {
        fail_msg("after %zu allocations: %s", allowance, error.message);
    }
    return made;
}

static void fail_each_allocation(task *setup, task *run) {
    const size_t most_attempts = 500;
    const size_t count = attempt(setup, run, SIZE_MAX);
    assert_true(count > 0);
    for (size_t allowance = 0; allowance < count; allowance += 1 + count / most_attempts) {
        attempt(setup, run, allowance);
    }
}

static void *spared_resize(void *context, void *memory, size_t size) {
    (void)context;
    return REAL(realloc)(memory, size);
}

static void *spared_allocate(void *context, size_t size) {
    return spared_resize(context, NULL, size);
}

static void *spared_align(void *context, size_t alignment, size_t size) {
    (void)context;
    return REAL(memalign)(alignment, size);
}

static void spared_free(void *context, void *memory) {
    (void)context;
    free(memory);
}

// jansson's lexer does not check that its buffer grew, which it does by doubling from 16 bytes.
static void *spare_the_lexer(size_t size) {
    return size > 16 && (size & (size - 1)) == 0 ? spared_allocate(NULL, size) : malloc(size);
}

static void running_out_of_memory_is_called_that(void **state) {
    (void)state;
    // XNNPACK does not check every allocation, so its own are spared.
    const struct xnn_allocator spared = {NULL,        spared_allocate, spared_resize,
                                         spared_free, spared_align,    spared_free};
    assert_int_equal(xnn_initialize(&spared), xnn_status_success);
    json_set_alloc_funcs(spare_the_lexer, free);
    fail_each_allocation(NULL, open_fixture);
    fail_each_allocation(open_fixture, play);
    fail_each_allocation(open_fixture, resume_and_record);
    fail_each_allocation(open_fixture, tune);
    fail_each_allocation(NULL, convert);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_session_allocates_nothing),
                                       cmocka_unit_test(running_out_of_memory_is_called_that)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
