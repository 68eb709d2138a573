// A session allocates nothing after it is created, in Hunch's code or in the C library's.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "policy/session.h"
#include "tests/c/support/models.h"

#include <cmocka.h>

static volatile size_t allocations;

#ifndef __has_feature
#define __has_feature(feature) 0 // NOLINT(bugprone-reserved-identifier)
#endif

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) ||                               \
    __has_feature(address_sanitizer)

// A sanitizer owns malloc, and calls this for each allocation.
HUNCH_API void __sanitizer_malloc_hook(const volatile void *memory, size_t size);
void __sanitizer_malloc_hook(const volatile void *memory, size_t size) {
    (void)memory;
    (void)size;
    allocations++;
}

#else

#define COUNTED(name, real, parameters, arguments)                                                 \
    void *real parameters;                                                                         \
    __attribute__((visibility("default"))) void *name parameters {                                 \
        allocations++;                                                                             \
        return real arguments;                                                                     \
    }

COUNTED(malloc, __libc_malloc, (size_t size), (size))
COUNTED(calloc, __libc_calloc, (size_t count, size_t size), (count, size))
COUNTED(realloc, __libc_realloc, (void *memory, size_t size), (memory, size))
COUNTED(aligned_alloc, __libc_memalign, (size_t alignment, size_t size), (alignment, size))

#endif
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)

static void use_every_call(hunch_session *session, test_dice *dice) {
    hunch_prediction top[3];
    hunch_reason reasons[3];
    hunch_answer truth[8];
    hunch_error error;
    test_start_case(session, 4, dice);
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

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_session_allocates_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
