// How people answer, given the label: P(answer | y).
//
// An answer gives each of its concepts a value from 0 to 1. Under label y the values are taken to
// be jointly normal about that label's means. Their covariance is what lets "black wings" add
// little after "black back": both come from one look at one photo.
#ifndef HUNCH_POLICY_MATHS_ANSWER_MODEL_H
#define HUNCH_POLICY_MATHS_ANSWER_MODEL_H

#include "policy/maths/concepts.h"

enum {
    HN_ANSWER_MODEL_CONCEPTS = 1024,
    HN_ANSWER_MODEL_MEANS = 1 << 23, // Labels times concepts.
};

// Added to the covariance's diagonal, so that no answer is ever taken to be exact.
#define HN_LEAST_SPREAD 0.1F

typedef struct hn_answer_model {
    float *values;     // [count] All of the three that follow, in one block.
    size_t count;      // 0 if there is no answer model.
    float *told;       // [questions] The share of answers that are not "cannot tell".
    float *means;      // [concepts][labels]
    float *covariance; // [concepts][concepts] Of (value − mean) / √hn_answer_variance(mean).
    bool fitted;
} hn_answer_model;

// How answers are weighed as evidence.
typedef struct hn_weighing {
    hn_answer_model answers;
    double trust;                         // The power to which P(answer | y) is raised.
    double certainty[HN_CERTAINTY_COUNT]; // Each divides the variance of an answer so stated.
} hn_weighing;

// A coin's variance, and a little more, since the mean is only an estimate.
#define HN_LEAST_VARIANCE 0.05F
static inline float hn_answer_variance(float mean) {
    return mean * (1 - mean) + HN_LEAST_VARIANCE;
}

// A grade's level as a share of the way from the lowest to the highest. Others' are unchanged.
float hn_answer_share(const hunch_question *question, double value);

// The value that an answer gives the question's i-th concept.
float hn_answer_said(const hunch_question *question, uint64_t options, size_t i);

// Makes the untuned answer model: each label's concept rates, often departed from. Fails if the
// model has none or is too large.
hunch_status hn_answer_model_create(const hunch_model *model, hn_arena *arena,
                                    hn_answer_model *answers, hunch_error *error);

#endif
