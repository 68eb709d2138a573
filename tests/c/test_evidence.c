// What a session says would come of an answer is what does come of it, under every rule and prior.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "policy/maths/head.h"
#include "policy/rules/infogain.h"
#include "policy/session/effect.h"
#include "policy/session/session.h"
#include "tests/c/support/models.h"

#include <cmocka.h>

enum {
    INFOGAIN = 4, // Its place among the rules.
    LABELS = 21,
};

typedef struct fixture {
    test_dice dice;
    hunch_model *model;
    hunch_policy *policy;
    hunch_session *session;
} fixture;

// Every third label is ruled out.
static void set_up(fixture *f, const char *questions, size_t rule, uint64_t seed) {
    *f = (fixture){.dice = {seed}};
    const test_model_shape shape = {questions, .labels = LABELS, .fitted = true};
    f->model = test_model_create(shape, &f->dice);
    double weights[LABELS];
    for (size_t y = 0; y < LABELS; y++) {
        weights[y] = y % 3 ? test_between(&f->dice, 0.1, 5) : 0;
    }
    assert_int_equal(hunch_policy_load(f->model, NULL, &f->policy, NULL), HUNCH_OK);
    assert_int_equal(
        hn_priors_create(f->policy->model, weights, &f->policy->arena, &f->policy->priors, NULL),
        HUNCH_OK);
    test_set_rule(f->policy, rule, &f->dice);
    assert_int_equal(hunch_session_create(f->model, f->policy, &f->session, NULL), HUNCH_OK);
    test_start_case(f->session, 2, &f->dice);
}

static void tear_down(fixture *f) {
    hunch_session_free(f->session);
    hunch_policy_free(f->policy);
    hunch_model_free(f->model);
}

static void answer(fixture *f, size_t question, hunch_answer given) {
    assert_int_equal(hunch_session_answer(f->session, question, given, NULL), HUNCH_OK);
}

static void a_supposed_answer_gives_what_the_real_one_does(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 40; seed++) {
        fixture f;
        set_up(&f, "a4 y o3 g4 a6", seed % 2 ? INFOGAIN : 0, seed);
        for (size_t q = 5; q-- > 0;) {
            hunch_choice before;
            hunch_choice after;
            const hunch_answer given = test_random_answer(&f.model->questions[q], &f.dice);
            assert_true(hunch_session_next(f.session, &before));
            hunch_session_find_flip(f.session, &(hunch_flip){0});
            const hunch_prediction supposed =
                hn_head_prediction(f.model, hn_session_suppose(f.session, q, given));
            assert_true(hunch_session_next(f.session, &after));
            assert_memory_equal(&before, &after, sizeof before);

            answer(&f, q, given);
            const hunch_prediction real = hunch_session_prediction(f.session);
            assert_int_equal(supposed.label, real.label);
            assert_true(real.label % 3 != 0);
            assert_float_equal(supposed.probability * f.session->exclusion.credit, real.probability,
                               1e-5);
        }
        tear_down(&f);
    }
}

static void cis_takes_the_priors_into_account(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        fixture f;
        set_up(&f, "a3 y", 0, seed);
        double expected = 0;
        for (uint64_t options = 0; options < 8; options++) {
            double chance = 1;
            for (size_t i = 0; i < 3; i++) {
                chance *=
                    options >> i & 1 ? f.session->chances[0][i] : 1 - f.session->chances[0][i];
            }
            const float *outputs =
                hn_session_suppose(f.session, 0, (hunch_answer){.options = options});
            expected += chance * fabs(hn_head_probability(f.model, outputs, f.session->label, 1) -
                                      f.session->confidence);
        }
        assert_float_equal(hn_cis(f.session, 0, HN_CIS_MAGNITUDE), expected, 1e-5);
        tear_down(&f);
    }
}

static double lead(const float *outputs, const hunch_prediction top[2]) {
    return outputs[top[0].label] - outputs[top[1].label];
}

// The lead is linear in each value, and undecided is half way to the opposite answer.
static void an_answers_weight_is_half_of_what_the_opposite_would_cost(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        fixture f;
        set_up(&f, "a4 a3 a2", INFOGAIN, seed);
        hn_weighing_of(f.policy)->likelihood = HN_LIKELIHOOD_NORMAL;
        hunch_answer given[3];
        for (size_t q = 0; q < 3; q++) {
            answer(&f, q, given[q] = test_random_answer(&f.model->questions[q], &f.dice));
        }
        hunch_prediction top[2];
        double weights[9];
        hunch_session_top(f.session, top, 2);
        hn_evidence_weights(hn_session_evidence(f.session), top[0].label, top[1].label, weights);
        for (size_t i = 0; i < 3; i++) {
            const hunch_answer opposite = {.options = given[1].options ^ UINT64_C(1) << i};
            const double fall = lead(hn_session_outputs(f.session), top) -
                                lead(hn_session_suppose(f.session, 1, opposite), top);
            assert_float_equal(weights[4 + i], fall / 2, 1e-4);
        }
        tear_down(&f);
    }
}

static void a_chains_weights_add_up_to_what_the_answers_did(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        fixture f;
        set_up(&f, "a4 g3 o3", INFOGAIN, seed);
        hn_weighing_of(f.policy)->likelihood = HN_LIKELIHOOD_CHAIN;
        float before[LABELS];
        memcpy(before, hn_session_outputs(f.session), sizeof before);
        for (size_t q = 0; q < 3; q++) {
            answer(&f, q, test_random_answer(&f.model->questions[q], &f.dice));
        }
        hunch_prediction top[2];
        double weights[8];
        hunch_session_top(f.session, top, 2);
        hn_evidence_weights(hn_session_evidence(f.session), top[0].label, top[1].label, weights);
        double left = lead(hn_session_outputs(f.session), top) - lead(before, top);
        for (size_t c = 0; c < HN_COUNT(weights); c++) {
            left -= weights[c];
        }
        assert_float_equal(left, 0, 1e-4);
        tear_down(&f);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_supposed_answer_gives_what_the_real_one_does),
        cmocka_unit_test(cis_takes_the_priors_into_account),
        cmocka_unit_test(an_answers_weight_is_half_of_what_the_opposite_would_cost),
        cmocka_unit_test(a_chains_weights_add_up_to_what_the_answers_did),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
