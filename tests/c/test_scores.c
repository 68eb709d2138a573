// The head and CIS against a plain twin, which runs the whole head in doubles for every answer.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "policy/maths/concepts.h"
#include "policy/maths/head.h"
#include "policy/maths/vector.h"
#include "policy/session/session.h"
#include "tests/c/support/models.h"

#include <cmocka.h>

enum {
    WIDEST = 600,
};

#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        const double got = (actual);                                                               \
        const double wanted = (expected);                                                          \
        if (!(fabs(got - wanted) <= (tolerance))) {                                                \
            fail_msg("%s is %.9g, not %.9g", #actual, got, wanted);                                \
        }                                                                                          \
    } while (0)

static double plain_activation(hn_activation activation, double x) {
    switch (activation) {
    case HN_ACTIVATION_RELU:
        return fmax(x, 0);
    case HN_ACTIVATION_GELU:
        return x * erfc(-x / sqrt(2)) / 2;
    case HN_ACTIVATION_SILU:
        return x / (1 + exp(-x));
    case HN_ACTIVATION_SIGMOID:
        return 1 / (1 + exp(-x));
    case HN_ACTIVATION_TANH:
        return tanh(x);
    default:
        return x;
    }
}

// P(label), or the value.
static double plain_head(const hunch_model *model, const float *inputs, size_t label) {
    double values[WIDEST] = {0};
    double next[WIDEST] = {0};
    for (size_t c = 0; c < model->head.layers[0].inputs; c++) {
        values[c] = inputs[c];
    }
    for (size_t l = 0; l < model->head.layer_count; l++) {
        const hn_layer *layer = &model->head.layers[l];
        for (size_t o = 0; o < layer->outputs; o++) {
            double sum = layer->bias[o];
            for (size_t i = 0; i < layer->inputs; i++) {
                sum += values[i] * layer->weights[i * layer->outputs + o];
            }
            next[o] = plain_activation(layer->activation, sum);
        }
        memcpy(values, next, layer->outputs * sizeof *values);
    }
    if (model->task == HUNCH_TASK_REGRESSION) {
        return values[0];
    }
    if (model->task == HUNCH_TASK_BINARY) {
        values[1] = values[0];
        values[0] = 0;
    }
    double sum = 0;
    for (size_t other = 0; other < model->label_count; other++) {
        sum += exp(values[other] - values[label]);
    }
    return 1 / sum;
}

// Both forms, by enumerating every answer.
static void plain_cis(const hunch_session *session, size_t q, double cis[HN_CIS_FORM_COUNT]) {
    const hunch_model *model = session->model;
    const hunch_question *question = &model->questions[q];
    const bool any = question->kind == HUNCH_KIND_ANY;
    const double *p = session->chances[q];
    const double now = plain_head(model, session->inputs, session->label);
    float inputs[WIDEST];
    memcpy(inputs, session->inputs, model->head.layers[0].inputs * sizeof *inputs);
    double mean = 0;
    double magnitude = 0;
    for (uint64_t a = 0; a < (any ? 1U << question->option_count : question->option_count); a++) {
        double chance = any ? 1 : p[a];
        for (size_t i = 0; any && i < question->option_count; i++) {
            chance *= (a >> i) & 1 ? p[i] : 1 - p[i];
        }
        hn_answered_inputs(model, question, session->outputs + question->first_concept,
                           any ? a : 1U << a,
                           inputs + question->first_concept * hn_concept_inputs(&model->head));
        const double change = plain_head(model, inputs, session->label) - now;
        mean += chance * change;
        magnitude += chance * fabs(change);
    }
    cis[HN_CIS_PAPER] = fabs(mean);
    cis[HN_CIS_MAGNITUDE] = magnitude;
}

// Checks the prediction and every open question's CIS, before any answer and after one.
static void check_model(hunch_model *model, double tolerance, test_dice *dice) {
    hunch_session *session = NULL;
    assert_int_equal(hunch_session_create(model, NULL, &session, NULL), HUNCH_OK);
    test_start_case(session, 4, dice);
    for (size_t answered = 0; answered < 2; answered++) {
        assert_near(session->confidence, plain_head(model, session->inputs, session->label),
                    tolerance);
        for (size_t q = answered; q < model->question_count; q++) {
            double cis[HN_CIS_FORM_COUNT];
            plain_cis(session, q, cis);
            assert_near(hn_cis(session, q, HN_CIS_PAPER), cis[HN_CIS_PAPER], tolerance);
            assert_near(hn_cis(session, q, HN_CIS_MAGNITUDE), cis[HN_CIS_MAGNITUDE], tolerance);
        }
        const hunch_answer answer = test_random_answer(&model->questions[answered], dice);
        assert_int_equal(hunch_session_intervene(session, answered, answer, NULL), HUNCH_OK);
    }
    hunch_session_free(session);
    hunch_model_free(model);
}

static void cis_matches_enumeration_for_every_form_of_model(void **state) {
    (void)state;
    test_dice dice = {1};
    for (int i = 0; i < 80; i++) {
        check_model(test_model_of_any_form(&dice), 1e-5, &dice);
    }
}

static void factors_hold_across_blocks_of_labels(void **state) {
    (void)state;
    test_dice dice = {2};
    static const size_t counts[] = {2, 7, 8, 9, 255, 256, 257, 513, 600};
    for (size_t i = 0; i < HN_COUNT(counts); i++) {
        const test_model_shape shape = {"a1 a1 a2 a3 a4 a5 a6 a7 a8", .labels = counts[i],
                                        .weight = 2};
        check_model(test_model_create(shape, &dice), 1e-5, &dice);
    }
}

// The weights go from well within the factors' reach to far past it.
static void large_weights_do_not_overflow(void **state) {
    (void)state;
    test_dice dice = {3};
    for (int i = 0; i < 48; i++) {
        const test_model_shape shape = {"y a1 a3 a8", .labels = 20, .weight = pow(1.15, i),
                                        .input = i % 2 ? HN_HEAD_LOGITS : HN_HEAD_PROBABILITIES};
        check_model(test_model_create(shape, &dice), 1e-5 * shape.weight, &dice);
    }
}

// The worst error in 30 cases with 9 to 13 options, as a share of the exact magnitude form.
static double worst_approximation(double output_size, size_t hidden, test_dice *dice) {
    static const char *const questions[] = {"a9 a3", "a11 a3", "a13 a3"};
    double worst = 0;
    for (size_t i = 0; i < 30; i++) {
        const test_model_shape shape = {questions[i % 3], .labels = 12, .hidden = hidden,
                                        .activation = HN_ACTIVATION_RELU, .fitted = i % 2};
        hunch_model *model = test_model_create(shape, dice);
        hunch_session *session = NULL;
        assert_int_equal(hunch_session_create(model, NULL, &session, NULL), HUNCH_OK);
        test_start_case(session, output_size, dice);
        double exact[HN_CIS_FORM_COUNT];
        plain_cis(session, 0, exact);
        for (size_t form = 0; form < HN_CIS_FORM_COUNT; form++) {
            const double miss = fabs(hn_cis(session, 0, (hn_cis_form)form) - exact[form]);
            worst = fmax(worst, miss / fmax(exact[HN_CIS_MAGNITUDE], 1e-3));
        }
        hunch_session_free(session);
        hunch_model_free(model);
    }
    print_message("outputs within %g, %zu hidden units: worst error %.2f%%\n", output_size, hidden,
                  100 * worst);
    return worst;
}

static void many_options_are_approximated_closely(void **state) {
    (void)state;
    test_dice dice = {4};
    assert_true(worst_approximation(8, 0, &dice) < 0.06);
    assert_true(worst_approximation(1, 0, &dice) < 0.06);
    assert_true(worst_approximation(8, 8, &dice) < 0.06);
    assert_true(worst_approximation(1, 8, &dice) < 0.06);
}

static void the_most_options_agree_with_plain_sampling(void **state) {
    (void)state;
    test_dice dice = {6};
    hunch_model *model =
        test_model_create((test_model_shape){"a64", .labels = 4, .weight = 0.4}, &dice);
    hunch_session *session = NULL;
    assert_int_equal(hunch_session_create(model, NULL, &session, NULL), HUNCH_OK);
    for (int round = 0; round < 4; round++) {
        test_start_case(session, 1 + 2 * round, &dice);
        const int draws = 10000;
        double mean = 0;
        double magnitude = 0;
        for (int draw = 0; draw < draws; draw++) {
            float inputs[WIDEST] = {0};
            for (size_t i = 0; i < 64; i++) {
                inputs[i] = test_between(&dice, 0, 1) < session->chances[0][i];
            }
            const double change = plain_head(model, inputs, session->label) - session->confidence;
            mean += change / draws;
            magnitude += fabs(change) / draws;
        }
        assert_near(hn_cis(session, 0, HN_CIS_PAPER), fabs(mean), 0.1 * magnitude);
        assert_near(hn_cis(session, 0, HN_CIS_MAGNITUDE), magnitude, 0.1 * magnitude);
    }
    hunch_session_free(session);
    hunch_model_free(model);
}

static void exp_is_as_good_as_a_float(void **state) {
    (void)state;
    float x[1001];
    float y[HN_COUNT(x)];
    double sum = 0;
    for (size_t i = 0; i < HN_COUNT(x); i++) {
        x[i] = (float)i * -0.087F;
        sum += exp((double)x[i]);
    }
    hn_exp(y, x, 0, 1, HN_COUNT(x));
    for (size_t i = 0; i < HN_COUNT(x); i++) {
        assert_near(y[i] / exp((double)x[i]), 1, 2e-7);
    }
    assert_near(hn_sum_exp(x, 0, 1, HN_COUNT(x)) / sum, 1, 3e-7);
}

static void certain_concepts_have_no_uncertainty(void **state) {
    (void)state;
    test_dice dice = {5};
    hunch_model *model = test_model_create((test_model_shape){"y a2 o2 g3", .labels = 3}, &dice);
    hunch_session *session = NULL;
    assert_int_equal(hunch_session_create(model, NULL, &session, NULL), HUNCH_OK);
    const float outputs[] = {1000, -1000, 1000, 1000, -1000, 1000};
    assert_int_equal(hunch_session_start(session, (hunch_outputs){outputs, 6}, NULL), HUNCH_OK);
    for (size_t q = 0; q < model->question_count; q++) {
        assert_near(hn_cpu(session, q), 0, 0);
    }
    hunch_session_free(session);
    hunch_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cis_matches_enumeration_for_every_form_of_model),
        cmocka_unit_test(factors_hold_across_blocks_of_labels),
        cmocka_unit_test(large_weights_do_not_overflow),
        cmocka_unit_test(many_options_are_approximated_closely),
        cmocka_unit_test(the_most_options_agree_with_plain_sampling),
        cmocka_unit_test(exp_is_as_good_as_a_float),
        cmocka_unit_test(certain_concepts_have_no_uncertainty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
