// Threads share a model, a policy and a file of records. `./check threads` runs this under
// ThreadSanitizer.
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/error.h"
#include "policy/rules/rules.h"
#include "policy/session/policy.h"
#include "tests/c/support/fixture.h"

#include <cmocka.h>

enum {
    THREADS = 4,
    ROUNDS = 5,
};

typedef struct player {
    const hunch_model *model;
    const hunch_policy *policy;
    const char *records;
    size_t option;
    double probabilities[ROUNDS];
    hunch_error error;
} player;

static void *play(void *context) {
    player *p = context;
    hunch_session *session = NULL;
    hunch_session_create(p->model, p->policy, &session, &p->error);
    for (size_t round = 0; round < ROUNDS && p->error.status == HUNCH_OK; round++) {
        test_play_fixture(p->model, session, p->option, &p->error);
        hunch_session_familiarity(session);
        hunch_session_explain(session, &(hunch_reason){0}, 1);
        hunch_session_find_flip(session, &(hunch_flip){0});
        hunch_records_append(p->records, session, HUNCH_CASE_FINISHED, &p->error);
        p->probabilities[round] = hunch_session_prediction(session).probability;
    }
    hunch_session_free(session);
    return NULL;
}

static size_t count_records(const char *path) {
    hunch_records *records = NULL;
    size_t count = 0;
    assert_int_equal(hunch_records_open(path, &records, NULL), HUNCH_OK);
    for (const hunch_record *record; hunch_records_next(records, &record, NULL); count++) {
        assert_non_null(record);
    }
    hunch_records_free(records);
    return count;
}

static void threads_that_share_a_model_get_what_each_gets_alone(void **state) {
    (void)state;
    char records[] = "/tmp/hunch-threads-XXXXXX";
    close(mkstemp(records));
    hunch_model *model = NULL;
    hunch_policy *policies[2] = {0};
    assert_int_equal(hunch_model_open(TEST_FIXTURE("model.hunch"), &model, NULL), HUNCH_OK);
    assert_int_equal(hn_policy_create(model, &policies[0], NULL), HUNCH_OK);
    assert_int_equal(hunch_policy_load(model, NULL, &policies[1], NULL), HUNCH_OK);
    assert_true(hunch_policy_coverage(policies[1]) == 0.9); // So NULL gave the model's own.

    // Together first, so that they also race to make the process's first engine.
    player together[THREADS];
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        together[i] = (player){model, policies[i % 2], records, .option = i};
        assert_int_equal(pthread_create(&threads[i], NULL, play, &together[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_string_equal(together[i].error.message, "");
    }
    assert_int_equal(count_records(records), THREADS * ROUNDS);
    for (size_t i = 0; i < THREADS; i++) {
        player alone = {model, policies[i % 2], records, .option = i};
        play(&alone);
        assert_memory_equal(together[i].probabilities, alone.probabilities,
                            sizeof alone.probabilities);
    }
    unlink(records);
    hunch_policy_free(policies[0]);
    hunch_policy_free(policies[1]);
    hunch_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_that_share_a_model_get_what_each_gets_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
