// The fast way through a question's joint answers, for a linear head over many labels.
//
// Making concept c true adds a fixed row to the logits, and so multiplies each label's weight
// exp(logit) by a fixed factor F[c]. Split n concepts into two halves, and for each half tabulate
// the product of factors under each of its answers. Then the softmax's denominators under all 2^n
// joint answers are the dot products of the two tables' rows, and no answer needs an exp().
#ifndef HUNCH_POLICY_MATHS_FACTORS_H
#define HUNCH_POLICY_MATHS_FACTORS_H

#include "core/model/model.h"

enum {
    HN_EXACT_OPTIONS = 8, // The most whose joint answers are enumerated.
    HN_EXACT_ANSWERS = 1 << HN_EXACT_OPTIONS,
};

typedef struct hn_factors {
    size_t labels; // 0 if the head has no factors.
    size_t stride; // The labels, padded to whole vectors.
    float *rows;   // [concepts][stride] F, scaled so that a row's least is 1.
    double *reach; // [concepts] The logarithm of a row's greatest.
} hn_factors;

// The model's own, which are made when they are first asked for. It is safe on any thread.
hunch_status hn_factors_of(const hunch_model *model, const hn_factors **factors,
                           hunch_error *error);

// Room for hn_factors_enumerate's two tables. NULL if memory runs out.
float *hn_factors_room(hn_arena *arena);

// These take an `any` question with up to HN_EXACT_OPTIONS options.

// False if the head has no factors, or if the product of this question's could overflow.
bool hn_factors_suit(const hn_factors *factors, const hunch_question *question);

// P(label) under each joint answer, from the logits under the answer "none".
void hn_factors_enumerate(const hn_factors *factors, const hunch_question *question,
                          const float *logits, size_t label, float *room, double *probabilities);

#endif
