// Properties that every session keeps, on seeded random models, policies and answers.
#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "policy/maths/head.h"
#include "policy/rules/coop.h"
#include "policy/rules/greedy.h"
#include "policy/rules/random.h"
#include "policy/rules/rules.h"
#include "policy/session/session.h"
#include "tests/c/support/models.h"

#include <cmocka.h>

enum {
    MOST = 64, // Questions or concepts in a model here.
    ROUNDS = 200,
};

typedef struct fixture {
    test_dice dice;
    hunch_model *model;
    hunch_policy *policy;
    hunch_session *session;
    hunch_answer truth[MOST];
} fixture;

static void start(fixture *f, double size) {
    test_start_case(f->session, size, &f->dice);
    for (size_t q = 0; q < f->model->question_count; q++) {
        f->truth[q] = test_random_answer(&f->model->questions[q], &f->dice);
        f->truth[q].cannot_tell = test_roll(&f->dice, 6) == 0;
        f->truth[q].certainty = (hunch_certainty)test_roll(&f->dice, HN_CERTAINTY_COUNT);
    }
    hn_session_set_truth(f->session, (hn_truth){f->truth, .label = 1, .value = 0.5});
}

static void set_up_with_rule(fixture *f, hunch_model *model, size_t rule) {
    f->model = model;
    assert_int_equal(hunch_policy_load(model, NULL, &f->policy, NULL), HUNCH_OK);
    test_set_rule(f->policy, rule, &f->dice);
    assert_int_equal(hunch_session_create(model, f->policy, &f->session, NULL), HUNCH_OK);
    start(f, 4);
}

static void set_up(fixture *f, hunch_model *model) {
    set_up_with_rule(f, model, 0);
}

static void set_up_small(fixture *f, const char *questions) {
    *f = (fixture){.dice = {7}};
    set_up(f, test_model_create((test_model_shape){questions, .labels = 5}, &f->dice));
}

static void set_up_at_random(fixture *f, uint64_t seed) {
    *f = (fixture){.dice = {seed}};
    set_up_with_rule(f, test_model_of_any_form(&f->dice), seed);
    double costs[MOST];
    for (size_t q = 0; q < f->model->question_count; q++) {
        costs[q] = (double)(1 + test_roll(&f->dice, 7)) / 10;
        f->policy->never_ask[q] = test_roll(&f->dice, 8) == 0;
    }
    hn_policy_set_costs(f->policy, costs, 0);
    f->policy->cis = (hn_cis_form)test_roll(&f->dice, HN_CIS_FORM_COUNT);
    f->policy->when_unaffordable = (hn_when_unaffordable)test_roll(&f->dice, 2);
    hunch_session_set_budget(f->session, (double)test_roll(&f->dice, 25) / 10, NULL);
}

static void tear_down(fixture *f) {
    hunch_session_free(f->session);
    hunch_policy_free(f->policy);
    hunch_model_free(f->model);
}

static void answer(fixture *f, size_t question) {
    assert_int_equal(hunch_session_answer(f->session, question, f->truth[question], NULL),
                     HUNCH_OK);
}

// Plays the case out, and gives the questions as digits.
static const char *play(fixture *f, char order[MOST]) {
    size_t count = 0;
    for (hunch_choice choice; hunch_session_next(f->session, &choice);) {
        answer(f, choice.question);
        order[count++] = (char)('0' + choice.question);
    }
    order[count] = '\0';
    return order;
}

// Everything that a caller can see.
typedef struct snapshot {
    hunch_prediction prediction;
    hunch_choice choice;
    double spent, left, concepts[MOST];
} snapshot;

static snapshot look(const fixture *f) {
    snapshot s = {.prediction = hunch_session_prediction(f->session),
                  .spent = hunch_session_spent(f->session),
                  .left = hunch_session_budget_left(f->session)};
    hunch_session_next(f->session, &s.choice);
    for (size_t c = 0; c < f->model->concept_count; c++) {
        s.concepts[c] = hunch_session_concept(f->session, c);
    }
    return s;
}

static void assert_looks_like(const fixture *f, const snapshot *expected) {
    const snapshot now = look(f);
    assert_memory_equal(&now, expected, sizeof now);
}

static void the_budget_holds_and_no_question_repeats(void **state) {
    (void)state;
    size_t total = 0;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        fixture f;
        set_up_at_random(&f, seed);
        bool asked[MOST] = {0};
        long left = lround(f.session->budget * 10); // In tenths, which are exact.
        for (hunch_choice choice; hunch_session_next(f.session, &choice); total++) {
            assert_false(asked[choice.question] || f.policy->never_ask[choice.question]);
            asked[choice.question] = true;
            answer(&f, choice.question);
            left -= lround(choice.cost * 10);
            assert_true(left >= 0 && hunch_session_spent(f.session) <= f.session->budget);
        }
        const bool skips = f.policy->when_unaffordable == HN_UNAFFORDABLE_SKIP;
        for (size_t q = 0; skips && q < f.model->question_count; q++) {
            assert_true(asked[q] || f.policy->never_ask[q] ||
                        lround(f.policy->costs[q] * 10) > left);
        }
        tear_down(&f);
    }
    assert_true(total > ROUNDS);
}

static void undo_restores_the_state_exactly(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        fixture f;
        set_up_at_random(&f, seed);
        snapshot history[MOST];
        size_t depth = 0;
        for (int move = 0; move < 20; move++) {
            hunch_choice choice;
            if (test_roll(&f.dice, 3) && hunch_session_next(f.session, &choice)) {
                history[depth++] = look(&f);
                answer(&f, choice.question);
            } else if (depth > 0) {
                assert_true(hunch_session_undo(f.session));
                assert_looks_like(&f, &history[--depth]);
            } else {
                assert_false(hunch_session_undo(f.session));
            }
        }
        tear_down(&f);
    }
}

static void give(fixture *f, size_t question) {
    if (question == 1) {
        hunch_session_intervene(f->session, question, f->truth[question], NULL);
    } else {
        answer(f, question);
    }
}

static void the_order_of_answers_leaves_no_trace(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        fixture f;
        set_up_at_random(&f, seed);
        hunch_session_set_budget(f.session, 3, NULL);
        for (size_t q = 0; q < 3; q++) {
            give(&f, q);
        }
        const snapshot forwards = look(&f);
        while (hunch_session_undo(f.session)) {
        }
        for (size_t q = 3; q-- > 0;) {
            give(&f, q);
        }
        assert_looks_like(&f, &forwards);
        tear_down(&f);
    }
}

static void assert_all_finite(fixture *f) {
    hunch_session_set_budget(f->session, 100, NULL);
    size_t asked = 0;
    for (hunch_choice choice; hunch_session_next(f->session, &choice); asked++) {
        for (size_t q = 0; q < f->model->question_count; q++) {
            if (hn_session_is_open(f->session, q)) {
                assert_true(isfinite(f->policy->rule->score(f->session, q)));
            }
        }
        assert_true(choice.cpu >= 0 && choice.cis >= 0 && isfinite(choice.cpu + choice.cis));
        const hunch_prediction p = hunch_session_prediction(f->session);
        assert_true(p.label == HUNCH_NOT_FOUND ? isfinite(p.value)
                                               : p.probability > 0 && p.probability <= 1);
        answer(f, choice.question);
    }
    assert_true(asked > 0);
}

static void no_score_is_nan(void **state) {
    (void)state;
    static const double sizes[] = {0, 1e-40, 4, 120, 1e6, FLT_MAX};
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        fixture f;
        set_up_at_random(&f, seed);
        start(&f, sizes[test_roll(&f.dice, HN_COUNT(sizes))]);
        f.policy->never_ask[0] = false;
        assert_all_finite(&f);
        tear_down(&f);

        test_model_shape shape = {"a3 a64 y o64 g5", .labels = seed % 3 * 2, .hidden = seed % 2};
        shape.weight = sizes[test_roll(&f.dice, HN_COUNT(sizes))];
        shape.input = (hn_head_input)test_roll(&f.dice, 2);
        set_up(&f, test_model_create(shape, &f.dice));
        start(&f, sizes[test_roll(&f.dice, HN_COUNT(sizes))]);
        assert_all_finite(&f);
        tear_down(&f);
    }
}

static void three_tenths_fit_a_budget_of_three_tenths(void **state) {
    (void)state;
    fixture f;
    set_up_small(&f, "y y y y");
    hn_policy_set_costs(f.policy, (double[]){0.1, 0.1, 0.1, 0.1}, 0);
    hunch_session_set_budget(f.session, 0.3, NULL);
    assert_int_equal(strlen(play(&f, (char[MOST]){0})), 3);
    assert_true(hunch_session_spent(f.session) == 0.3 && hunch_session_budget_left(f.session) == 0);
    tear_down(&f);
}

static void an_unaffordable_question_is_skipped_or_ends_the_case(void **state) {
    (void)state;
    fixture f;
    set_up_small(&f, "y y y y");
    f.policy->rule = &hn_rule_greedy;
    memcpy(hn_greedy_of(f.policy)->order, (size_t[]){3, 1}, 2 * sizeof(size_t));
    hn_greedy_of(f.policy)->count = 2;
    hn_policy_set_costs(f.policy, (double[]){1, 5, 1, 1}, 0);
    assert_string_equal(play(&f, (char[MOST]){0}), "302");
    start(&f, 4);
    f.policy->when_unaffordable = HN_UNAFFORDABLE_STOP;
    assert_string_equal(play(&f, (char[MOST]){0}), "3");
    tear_down(&f);
}

static void ties_go_to_the_earlier_question(void **state) {
    (void)state;
    fixture f;
    set_up_small(&f, "y y y y");
    hn_coop_of(f.policy)->alpha = hn_coop_of(f.policy)->beta = 0;
    hn_policy_set_costs(f.policy, (double[]){1.5, 1, 1.5, 1}, 0);
    assert_string_equal(play(&f, (char[MOST]){0}), "1302");
    tear_down(&f);
}

static void cannot_tell_costs_the_same_and_changes_nothing(void **state) {
    (void)state;
    fixture f;
    set_up_small(&f, "a3 o3");
    const snapshot before = look(&f);
    f.truth[before.choice.question] = (hunch_answer){.cannot_tell = true};
    answer(&f, before.choice.question);
    const snapshot after = look(&f);
    assert_memory_equal(&after.prediction, &before.prediction, sizeof after.prediction);
    assert_memory_equal(after.concepts, before.concepts, sizeof after.concepts);
    assert_true(after.spent == 1 && after.choice.question == 1 - before.choice.question);
    tear_down(&f);
}

static void random_is_fair_and_the_same_everywhere(void **state) {
    (void)state;
    fixture f;
    set_up_small(&f, "y y y y y");
    f.policy->rule = &hn_rule_random;
    *hn_random_seed_of(f.policy) = 42;
    size_t counts[5][5] = {0};
    for (uint64_t stream = 0; stream < 2000; stream++) {
        char order[MOST];
        start(&f, 4);
        hn_session_set_stream(f.session, stream);
        play(&f, order);
        for (size_t place = 0; place < 5; place++) {
            counts[place][order[place] - '0']++;
        }
        if (stream < 2) {
            assert_string_equal(order, stream == 0 ? "14203" : "03421");
        }
    }
    for (size_t i = 0; i < 25; i++) {
        assert_in_range(counts[i / 5][i % 5], 400 - 72, 400 + 72); // Four standard deviations.
    }
    tear_down(&f);
}

static void skyline_takes_the_best_true_answer_and_needs_the_truth(void **state) {
    (void)state;
    fixture f;
    set_up_small(&f, "a3 o3 y a2 g4");
    f.policy->rule = &hn_rule_skyline;
    for (int round = 0; round < 50; round++) {
        start(&f, 4);
        double after[5];
        for (size_t q = 0; q < 5; q++) {
            answer(&f, q);
            after[q] = hn_head_probability(f.model, hn_session_outputs(f.session), 1, 1);
            hunch_session_undo(f.session);
        }
        const size_t chosen = look(&f).choice.question;
        for (size_t q = 0; q < 5; q++) {
            assert_true(after[chosen] > after[q] - 1e-6);
        }
    }
    test_start_case(f.session, 4, &f.dice);
    assert_false(hunch_session_next(f.session, &(hunch_choice){0}));
    tear_down(&f);
}

static void a_refused_call_changes_nothing(void **state) {
    (void)state;
    fixture f;
    set_up_small(&f, "a2 o3 y y");
    hn_policy_set_costs(f.policy, (double[]){1, 1, 1, 9}, 0);
    answer(&f, 2);
    const snapshot before = look(&f);
    static const struct {
        size_t question;
        uint64_t options;
        const char *message;
    } cases[] = {
        {0, 4, "\"q0\" has only 2 options"},
        {1, 0, "\"q1\" takes exactly one option, not 0"},
        {1, 3, "\"q1\" takes exactly one option, not 2"},
        {2, 1, "\"q2\" is already answered"},
        {3, 1, "\"q3\" costs more than is left of the budget"},
        {4, 1, "no question 4: the model has 4"},
    };
    hunch_error error;
    for (size_t i = 0; i < HN_COUNT(cases); i++) {
        const hunch_answer given = {.options = cases[i].options};
        assert_int_equal(hunch_session_answer(f.session, cases[i].question, given, &error),
                         HUNCH_ERROR_ARGUMENT);
        assert_string_equal(error.message, cases[i].message);
    }
    const float outputs[] = {0, 0, 0, 0, 0, 0, NAN};
    assert_int_not_equal(hunch_session_start(f.session, (hunch_outputs){outputs, 6}, NULL), 0);
    assert_int_not_equal(hunch_session_start(f.session, (hunch_outputs){outputs, 7}, &error), 0);
    assert_string_equal(error.message, "the output for \"q3\" is not finite");
    assert_int_not_equal(hunch_session_set_budget(f.session, -1, NULL), 0);
    assert_int_not_equal(hunch_session_set_budget(f.session, NAN, NULL), 0);
    assert_looks_like(&f, &before);
    tear_down(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_budget_holds_and_no_question_repeats),
        cmocka_unit_test(undo_restores_the_state_exactly),
        cmocka_unit_test(the_order_of_answers_leaves_no_trace),
        cmocka_unit_test(no_score_is_nan),
        cmocka_unit_test(three_tenths_fit_a_budget_of_three_tenths),
        cmocka_unit_test(an_unaffordable_question_is_skipped_or_ends_the_case),
        cmocka_unit_test(ties_go_to_the_earlier_question),
        cmocka_unit_test(cannot_tell_costs_the_same_and_changes_nothing),
        cmocka_unit_test(random_is_fair_and_the_same_everywhere),
        cmocka_unit_test(skyline_takes_the_best_true_answer_and_needs_the_truth),
        cmocka_unit_test(a_refused_call_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
