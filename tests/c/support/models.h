// Small head-only models with random weights, built in memory, and random cases for them.
#ifndef HUNCH_TESTS_SUPPORT_MODELS_H
#define HUNCH_TESTS_SUPPORT_MODELS_H

#include "core/model/model.h"
#include "hunch/session.h"

// A seeded generator that gives the same numbers everywhere.
typedef struct test_dice {
    uint64_t state;
} test_dice;

size_t test_roll(test_dice *dice, size_t sides); // From 0 to sides − 1.
double test_between(test_dice *dice, double low, double high);

typedef struct test_model_shape {
    // A word a question: "y" for yes_no, or "a", "o" or "g" for any, one or grade with the number
    // of options, as in "y a4 o3 g4". They are named q0, q1, ... and their options o0, o1, ...
    const char *questions;
    size_t labels; // 0 for regression.
    bool binary;   // One logit for two labels.
    hn_head_input input;
    size_t hidden; // The width of a hidden layer, if there is one.
    hn_activation activation;
    double weight; // The largest weight. 0 means 1.
    bool fitted;   // A head on logits always gets its answers' inputs.
} test_model_shape;

// These fail the running test if they cannot make the model. Free it with hunch_model_free.
hunch_model *test_model_create(test_model_shape shape, test_dice *dice);

// Any kinds of question, and any form of head.
hunch_model *test_model_of_any_form(test_dice *dice);

// Gives a policy a rule, or CooP if the model is a regression and the rule needs labels. An answer
// model gets a random covariance and random weights.
void test_set_rule(hunch_policy *policy, size_t rule, test_dice *dice);

// Starts a case with outputs up to `size` in magnitude.
void test_start_case(hunch_session *session, double size, test_dice *dice);

// A valid answer, which is never "cannot tell".
hunch_answer test_random_answer(const hunch_question *question, test_dice *dice);

#endif
