// Reading and writing policy files.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "policy/file/file.h"
#include "policy/rules/coop.h"
#include "policy/rules/greedy.h"
#include "policy/rules/infogain.h"
#include "policy/rules/random.h"
#include "policy/session/policy.h"
#include "tests/c/support/models.h"

#include <cmocka.h>

typedef struct fixture {
    hunch_model *model;
    char path[32];
    hunch_error error;
} fixture;

static int set_up(void **state) {
    static const char *const ids[] = {"size", "wing_color", "no", "eye: left"};
    static fixture f;
    f = (fixture){.path = "/tmp/hunch-policy-XXXXXX"};
    f.model = test_model_create((test_model_shape){"y a3 y y", .labels = 3}, &(test_dice){1});
    for (size_t q = 0; q < HN_COUNT(ids); q++) {
        f.model->questions[q].id = ids[q];
    }
    *state = &f;
    return close(mkstemp(f.path));
}

static int tear_down(void **state) {
    fixture *f = *state;
    hunch_model_free(f->model);
    return unlink(f->path);
}

static hunch_status write_text(FILE *stream, const void *text, hunch_error *error) {
    (void)error;
    fputs(text, stream);
    return HUNCH_OK;
}

// NULL if the file is refused.
static hunch_policy *load(fixture *f, const char *text) {
    assert_int_equal(hn_file_replace(f->path, write_text, text, NULL), HUNCH_OK);
    hunch_policy *policy = NULL;
    hunch_policy_load(f->model, f->path, &policy, &f->error);
    return policy;
}

static void a_budget_is_enough(void **state) {
    hunch_policy *policy = load(*state, "budget: 2.5");
    assert_true(hunch_policy_budget(policy) == 2.5 && hunch_policy_cost(policy, 3) == 1);
    assert_true(isnan(hunch_policy_cost(policy, 4)));
    assert_ptr_equal(policy->rule, &hn_rule_coop);
    hunch_policy_free(policy);
}

static void every_key_is_read(void **state) {
    hunch_policy *policy = load(*state, "budget: 30\n"
                                        "costs: {size: 4, default: 2}\n"
                                        "scale_costs_to: 100\n"
                                        "never_ask: [no]\n"
                                        "when_unaffordable: stop\n"
                                        "policy: greedy\n"
                                        "greedy: {order: [wing_color, size]}\n"
                                        "random: {seed: 9}\n"
                                        "coop: {alpha: 1, beta: 2, gamma: 3, cis: magnitude,\n"
                                        "       cpu_range: [4, 5], cis_range: [6, 7]}\n");
    assert_memory_equal(policy->costs, ((double[]){40, 20, 20, 20}), 4 * sizeof(double));
    assert_memory_equal(policy->never_ask, ((bool[]){false, false, true, false}), 4);
    assert_true(policy->when_unaffordable == HN_UNAFFORDABLE_STOP &&
                *hn_random_seed_of(policy) == 9);
    assert_true(policy->rule == &hn_rule_greedy && hn_greedy_of(policy)->count == 2);
    assert_true(hn_greedy_of(policy)->order[0] == 1 && hn_greedy_of(policy)->order[1] == 0);
    assert_int_equal(policy->cis, HN_CIS_MAGNITUDE);
    assert_true(hn_score(hn_coop_of(policy), 6, 9, 30) == 1 * 2 + 2 * 3 - 3 * 0.5);
    hunch_policy_free(policy);
}

static void mistakes_are_named_with_their_line(void **state) {
    static const char *const cases[][2] = {
        {"budget: 1\nbugdet: 2", ":2: unknown key \"bugdet\"; did you mean \"budget\"?"},
        {"costs:\n  wing_colour: 2",
         ":2: unknown question \"wing_colour\"; did you mean \"wing_color\"?"},
        {"costs: {size: 0}", ":1: size: a cost must be above 0, not 0"},
        {"costs: {default: -1}", ":1: default: a cost must be above 0, not -1"},
        {"costs: {size: cheap}", "\"cheap\""},
        {"costs: {size: .nan}", "\".nan\""},
        {"costs: {size: 1e308}", ":1: size: a cost must be from 1e-30 to 1e30"},
        {"costs:\n  size:\n", ":2: "},
        {"costs: {size: 1, Size: 2}", "twice"},
        {"# budget: 1\n", ": is empty"},
        {"budget: -1", ":1: budget must be 0 or more, not -1"},
        {"never_ask: [sise]", ":1: unknown question \"sise\"; did you mean \"size\"?"},
        {"policy: greeedy", ":1: unknown policy \"greeedy\"; did you mean \"greedy\"?"},
        {"\npolicy: skyline", ":2: the policy \"skyline\" needs the true label"},
        {"coop: {alpha: -1}", ":1: alpha must be 0 or more"},
        {"coop: {cis_range: [1, 0]}", ":1: cis_range must be [low, high]"},
        {"coop: {cis: absolute}", ":1: unknown form of CIS \"absolute\""},
        {"greedy:\n  order:\n  - size\n  - size", ":4: question \"size\" is listed twice"},
        {"random: {seed: 1.5}", ":1: "},
    };
    fixture *f = *state;
    for (size_t i = 0; i < HN_COUNT(cases); i++) {
        assert_null(load(f, cases[i][0]));
        assert_memory_equal(f->error.message, f->path, strlen(f->path));
        if (!strstr(f->error.message, cases[i][1])) {
            fail_msg("%s lacks %s", f->error.message, cases[i][1]);
        }
    }
}

static void scramble(hunch_policy *policy, test_dice *dice) {
    double costs[4];
    for (size_t q = 0; q < 4; q++) {
        costs[q] = test_roll(dice, 2) ? 2 : test_between(dice, 1e-9, 7);
        policy->never_ask[q] = test_roll(dice, 2);
        hn_greedy_of(policy)->order[q] = 3 - q;
    }
    hn_policy_set_costs(policy, costs, test_roll(dice, 2) ? 100 : 0);
    policy->budget = test_between(dice, 0, 100);
    policy->when_unaffordable = (hn_when_unaffordable)test_roll(dice, 2);
    hn_greedy_of(policy)->count = test_roll(dice, 5);
    *hn_random_seed_of(policy) = test_roll(dice, UINT32_MAX);
    hn_coop_of(policy)->alpha = test_between(dice, 0, 1);
    policy->cis = (hn_cis_form)test_roll(dice, 2);
    hn_coop_of(policy)->cis_range = (hn_range){1e-7, test_between(dice, 0.1, 1)};
    hn_coop_of(policy)->cost_range.high += (double)test_roll(dice, 2);
}

static void what_is_written_reads_back_the_same(void **state) {
    fixture *f = *state;
    test_dice dice = {2};
    for (size_t round = 0; round < 40; round++) {
        hunch_policy *a = NULL;
        hunch_policy *b = NULL;
        hunch_policy *copy = NULL;
        f->model->questions[0].id = round < 20 ? "size" : "default";
        assert_int_equal(hn_policy_create(f->model, &a, NULL), HUNCH_OK);
        test_set_rule(a, round, &dice);
        const double weights[] = {(double)test_roll(&dice, 2), 1, round % 2 ? 1 : 2.5};
        assert_int_equal(hn_priors_create(a->model, weights, &a->arena, &a->priors, NULL),
                         HUNCH_OK);
        scramble(a, &dice);
        assert_int_equal(hn_policy_copy(a, &copy, NULL), HUNCH_OK);
        assert_int_equal(hn_policy_save(copy, NULL, "A line of: comment", f->path, NULL), HUNCH_OK);
        assert_int_equal(hn_policy_read(f->model, f->path, &b, NULL), HUNCH_OK);

        assert_true(a->rule == b->rule && a->budget == b->budget);
        assert_int_equal(a->when_unaffordable, b->when_unaffordable);
        assert_memory_equal(a->costs, b->costs, 4 * sizeof(double));
        assert_memory_equal(a->never_ask, b->never_ask, 4);
        assert_memory_equal(weights, b->priors.weights, sizeof weights);
        if (a->rule == &hn_rule_coop) {
            assert_int_equal(a->cis, b->cis);
            assert_true(hn_score(hn_coop_of(a), 1, 2, 3) == hn_score(hn_coop_of(b), 1, 2, 3));
        } else if (a->rule == &hn_rule_greedy) {
            assert_int_equal(hn_greedy_of(a)->count, hn_greedy_of(b)->count);
            assert_memory_equal(hn_greedy_of(a)->order, hn_greedy_of(b)->order,
                                hn_greedy_of(a)->count * sizeof(size_t));
        } else if (a->rule == &hn_rule_random) {
            assert_int_equal(*hn_random_seed_of(a), *hn_random_seed_of(b));
        } else if (a->rule == &hn_rule_infogain) {
            assert_memory_equal(&hn_weighing_of(a)->trust, &hn_weighing_of(b)->trust,
                                sizeof(hn_trust));
            assert_int_equal(hn_weighing_of(a)->likelihood, hn_weighing_of(b)->likelihood);
            assert_true(hn_weighing_of(a)->echo == hn_weighing_of(b)->echo);
            assert_memory_equal(hn_weighing_of(a)->certainty, hn_weighing_of(b)->certainty,
                                sizeof hn_weighing_of(a)->certainty);
        }
        hunch_policy_free(a);
        hunch_policy_free(b);
        hunch_policy_free(copy);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_budget_is_enough),
        cmocka_unit_test(every_key_is_read),
        cmocka_unit_test(mistakes_are_named_with_their_line),
        cmocka_unit_test(what_is_written_reads_back_the_same),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
