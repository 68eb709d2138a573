#include "tests/c/support/models.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "policy/rules/infogain.h"
#include "policy/rules/rules.h"
#include "policy/session/session.h"

enum {
    MOST_QUESTIONS = 512,
};

static uint32_t next_bits(test_dice *dice) {
    dice->state = dice->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    const uint64_t mixed = (dice->state ^ (dice->state >> 32)) * UINT64_C(0xD6E8FEB86659FD93);
    return (uint32_t)(mixed >> 32);
}

size_t test_roll(test_dice *dice, size_t sides) {
    return next_bits(dice) % sides;
}

double test_between(test_dice *dice, double low, double high) {
    return low + (high - low) * next_bits(dice) * 0x1p-32;
}

static void *allocate(hunch_model *model, size_t count, size_t size) {
    void *memory = hn_arena_alloc(&model->arena, count, size);
    assert_non_null(memory);
    return memory;
}

static hn_floats random_floats(hunch_model *model, size_t count, double low, double high,
                               test_dice *dice) {
    float *values = allocate(model, count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)test_between(dice, low, high);
    }
    return (hn_floats){values, count};
}

static void add_question(hunch_model *model, char kind, size_t option_count) {
    static const char kinds[] = "yaog";
    hunch_option *options = allocate(model, option_count, sizeof *options);
    for (size_t i = 0; i < option_count; i++) {
        const char *id = hn_arena_printf(&model->arena, "o%zu", i);
        options[i] = (hunch_option){.id = id, .text = id, .level = (double)i};
    }
    const char *id = hn_arena_printf(&model->arena, "q%zu", model->question_count);
    assert_true(model->question_count < MOST_QUESTIONS);
    hunch_question *question = &model->questions[model->question_count++];
    *question = (hunch_question){
        .id = id,
        .text = id,
        .kind = (hunch_kind)(strchr(kinds, kind) - kinds),
        .options = options,
        .option_count = option_count,
        .mean = 1,
        .std = 0.8,
    };
    assert_int_equal(hn_question_finish(question, NULL), HUNCH_OK);
}

static void add_layer(hunch_model *model, size_t inputs, size_t outputs, hn_activation activation,
                      double weight, test_dice *dice) {
    hn_layer *layer = &model->head.layers[model->head.layer_count++];
    *layer = (hn_layer){.inputs = inputs, .outputs = outputs, .activation = activation};
    layer->weights = random_floats(model, inputs * outputs, -weight, weight, dice).values;
    layer->bias = random_floats(model, outputs, -1, 1, dice).values;
}

static void add_fit(hunch_model *model, bool fitted, test_dice *dice) {
    static const float knots[] = {0.05F, 0.3F, 0.6F, 0.9F};
    static const float calibrated[] = {0, 0.4F, 0.4F, 0.95F};
    if (fitted) {
        model->fit.isotonic_in = (hn_floats){knots, HN_COUNT(knots)};
        model->fit.isotonic_out = (hn_floats){calibrated, HN_COUNT(calibrated)};
        model->fit.temperature = random_floats(model, 1, 0.3, 2, dice);
        model->fit.grade_spread = random_floats(model, model->concept_count, 0.2, 1, dice);
    }
    test_dice apart = *dice;
    model->fit.concept_rates =
        random_floats(model, model->label_count * model->concept_count, 0, 1, &apart);
    if (model->head.input == HN_HEAD_LOGITS) {
        model->fit.false_input = random_floats(model, model->concept_count, -4, -1, dice);
        model->fit.true_input = random_floats(model, model->concept_count, 1, 4, dice);
    }
}

hunch_model *test_model_create(test_model_shape shape, test_dice *dice) {
    hunch_model *model = calloc(1, sizeof *model);
    if (!model) {
        abort();
    }
    model->name = "test";
    model->head.input = shape.input;
    model->questions = allocate(model, MOST_QUESTIONS, sizeof *model->questions);
    for (const char *word = shape.questions; *word; word += strspn(word, " ")) {
        add_question(model, word[0], word[0] == 'y' ? 2 : strtoul(word + 1, NULL, 10));
        word += strcspn(word, " ");
    }
    model->label_count = shape.binary ? 2 : shape.labels;
    model->labels = allocate(model, model->label_count, sizeof *model->labels);
    for (size_t i = 0; i < model->label_count; i++) {
        model->labels[i] = hn_arena_printf(&model->arena, "label%zu", i);
    }
    assert_int_equal(hn_model_finish_names(model, NULL), HUNCH_OK);

    const double weight = shape.weight > 0 ? shape.weight : 1;
    const size_t inputs = model->concept_count * hn_concept_inputs(&model->head);
    if (shape.hidden) {
        add_layer(model, inputs, shape.hidden, shape.activation, weight, dice);
    }
    add_layer(model, shape.hidden ? shape.hidden : inputs,
              shape.binary || !shape.labels ? 1 : shape.labels, HN_ACTIVATION_NONE, weight, dice);
    add_fit(model, shape.fitted, dice);
    assert_int_equal(hn_model_finish_head(model, NULL), HUNCH_OK);
    return model;
}

hunch_model *test_model_of_any_form(test_dice *dice) {
    static const char *const mixes[] = {"y a1 a2 a3 o2 g4", "a8 y y o5 a5 g2", "a4 a6 a7 o3 y"};
    static const size_t label_counts[] = {0, 2, 3, 8, 13, 300};
    test_model_shape shape = {.input = (hn_head_input)test_roll(dice, HN_HEAD_INPUT_COUNT)};
    shape.questions = mixes[test_roll(dice, HN_COUNT(mixes))];
    shape.questions = shape.input == HN_HEAD_VALUES ? "g4 g2 g3 g6" : shape.questions;
    shape.questions = shape.input == HN_HEAD_LOGITS_AND_ANSWERS ? "y a1 a3 o4 a8" : shape.questions;
    shape.labels = label_counts[test_roll(dice, HN_COUNT(label_counts))];
    shape.binary = test_roll(dice, 6) == 0;
    shape.hidden = test_roll(dice, 2) ? 1 + test_roll(dice, 12) : 0;
    shape.activation = (hn_activation)test_roll(dice, HN_ACTIVATION_COUNT);
    shape.fitted = test_roll(dice, 2);
    return test_model_create(shape, dice);
}

void test_set_rule(hunch_policy *policy, size_t rule, test_dice *dice) {
    const hn_rule *wanted = hn_rules[rule % HN_RULE_COUNT];
    const bool unsuited =
        wanted == &hn_rule_infogain && policy->model->task == HUNCH_TASK_REGRESSION;
    assert_int_equal(hn_policy_set_rule(policy, unsuited ? &hn_rule_coop : wanted, NULL), HUNCH_OK);
    if (policy->rule != &hn_rule_infogain) {
        return;
    }
    const size_t count = policy->model->concept_count;
    float shared[HN_ANSWER_MODEL_CONCEPTS];
    for (size_t a = 0; a < count; a++) {
        shared[a] = (float)test_between(dice, -1, 1);
    }
    for (size_t i = 0; i < count * count; i++) {
        hn_weighing_of(policy)->answers.covariance[i] += shared[i / count] * shared[i % count];
    }
    for (size_t i = 0; i < HN_CERTAINTY_COUNT; i++) {
        hn_weighing_of(policy)->certainty[i] = (double)test_roll(dice, 5) / 4;
    }
    const double sure = test_between(dice, 0.1, 1);
    const bool chain = test_roll(dice, 2);
    hn_weighing_of(policy)->trust = (hn_trust){sure, sqrt(sure), 1 - sure / 2};
    hn_weighing_of(policy)->likelihood = chain ? HN_LIKELIHOOD_CHAIN : HN_LIKELIHOOD_NORMAL;
    hn_weighing_of(policy)->echo = chain ? sure / 4 : 0;
}

void test_start_case(hunch_session *session, double size, test_dice *dice) {
    float outputs[HN_MAX_CONCEPTS];
    const size_t count = session->model->concept_count;
    for (size_t c = 0; c < count; c++) {
        outputs[c] = (float)test_between(dice, -size, size);
    }
    assert_int_equal(hunch_session_start(session, (hunch_outputs){outputs, count}, NULL), HUNCH_OK);
}

hunch_answer test_random_answer(const hunch_question *question, test_dice *dice) {
    if (question->kind != HUNCH_KIND_ANY) {
        return (hunch_answer){.options = UINT64_C(1) << test_roll(dice, question->option_count)};
    }
    hunch_answer answer = {0};
    for (size_t i = 0; i < question->option_count; i++) {
        answer.options |= (uint64_t)test_roll(dice, 2) << i;
    }
    return answer;
}
