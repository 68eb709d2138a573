// How people answer, given the label: P(answer | y).
//
// An answer gives each of its concepts a value from 0 to 1, which under label y lies about that
// label's mean. Their covariance is what lets "black wings" add little after "black back": both
// come from one look at one photo.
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

// The form of P(answers | y). evidence.h and chain.h have the formulas.
typedef enum hn_likelihood {
    HN_LIKELIHOOD_NORMAL,
    HN_LIKELIHOOD_CHAIN,
    HN_LIKELIHOOD_COUNT,
} hn_likelihood;

// The power to which P(answers | y) is raised.
typedef struct hn_trust {
    double sure, unsure; // Where the image leaves no doubt of the label, and where it says nothing.
    double no_image;
} hn_trust;

// `doubt` is the label's entropy before any answer, as a share of the most that it could be.
static inline double hn_trust_at(hn_trust trust, double doubt) {
    return trust.sure + (trust.unsure - trust.sure) * doubt;
}

// How answers are weighed as evidence.
typedef struct hn_weighing {
    hn_answer_model answers;
    hn_likelihood likelihood;
    hn_trust trust;
    double echo; // In a chain, the chance that an answer only repeats what the image shows.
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

// Makes one of zeros.
hunch_status hn_answer_model_alloc(size_t questions, size_t concepts, size_t labels,
                                   hn_arena *arena, hn_answer_model *answers, hunch_error *error);

// Makes the untuned answer model: each label's concept rates, often departed from. Fails if the
// model has none or is too large.
hunch_status hn_answer_model_create(const hunch_model *model, hn_arena *arena,
                                    hn_answer_model *answers, hunch_error *error);

#endif
