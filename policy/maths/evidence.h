// What a case's answers say about each label, by Bayes' rule with an answer model:
//
//     log P(y | x, answers) = log P(y | x) + trust × log P(answers | y) + a constant
//     log P(answers | y)    = −½ ‖L⁻¹ (values − means of y)‖²,    L Lᵀ = their covariance
//
// L⁻¹ is applied by Gaussian elimination, a row for each answered concept. What is left of a
// concept's row after those above it is what that concept says and the others did not.
// The other form of the second line, in chain.h, uses the same elimination.
#ifndef HUNCH_POLICY_MATHS_EVIDENCE_H
#define HUNCH_POLICY_MATHS_EVIDENCE_H

#include "policy/maths/answer_model.h"

enum {
    HN_CONTENDERS = 16, // The labels among which a question's information is measured.
    HN_LEADERS = 4,     // So many of them are always the likeliest, in order.
};

typedef struct hn_said {
    size_t question, concept;
    hunch_certainty certainty;
    float value;
    float inverse_root; // 1 / L's diagonal.
    float white;        // Its entry in L⁻¹ values.
} hn_said;

typedef struct hn_evidence {
    const hunch_model *model;
    const hn_weighing *weighing;
    const hunch_step *const
        *steps; // [questions] The step in force, or NULL. Its owner changes them.

    double trust, echo; // This case's.
    double *seen;       // [concepts] The probability of each, going by the image.
    float *scales; // [concepts] 1 / the spread of a value, for the labels that this case may be.
    hn_said *said; // [concepts] In the model's order, so that the order of asking leaves no trace.
    size_t count;
    float *rows; // [count][labels + concepts] L⁻¹ times the means, and then times the covariance.

    bool focused; // Whether the rows are those of `steps`, and the next three are set.
    hunch_prediction contenders[HN_CONTENDERS];
    size_t contender_count;
    float *leading; // [count + HUNCH_MAX_OPTIONS][HN_CONTENDERS] Their columns of the rows.

    float *whites;             // [count][labels] For a chain: L⁻¹ times each label's departures.
    double *chances;           // [labels] Room to work in.
    float *misfits, *products; // [labels] Likewise.
    float *factors;            // [HUNCH_MAX_OPTIONS][concepts + HUNCH_MAX_OPTIONS] Likewise.
} hn_evidence;

// Writes minus the part of L's row for a concept that lies under the first `count` rows.
static inline void hn_evidence_factors(const hn_evidence *e, size_t concept, size_t count,
                                       float *factors) {
    const size_t labels = e->model->label_count;
    for (size_t i = 0; i < count; i++) {
        factors[i] = -e->rows[i * (labels + e->model->concept_count) + labels + concept];
    }
}

// Takes an evidence with its first three members set.
hunch_status hn_evidence_create(hn_evidence *e, hn_arena *arena, hunch_error *error);

// Begins a case, from the concept outputs and the head's outputs without answers. The caller
// has set its trust and echo.
void hn_evidence_start(hn_evidence *e, const float *concepts, const float *outputs);

// Adds trust × log P(answers | y) to `offsets`, which are laid out and scaled as the head's
// outputs. A `supposed` step, unless it is NULL, stands in for any that its question has.
void hn_evidence_weigh(hn_evidence *e, const hunch_step *supposed, float *offsets);

// Readies it for the two that follow, once the caller has made the likeliest labels its
// contenders. `outputs` are the head's.
void hn_evidence_focus(hn_evidence *e, const float *outputs);

// How far apart two contenders' answers to a question would be, given the answers so far: trust ×
// the squared Mahalanobis distance.
typedef float hn_distances[HN_CONTENDERS][HN_CONTENDERS];
void hn_evidence_distances(hn_evidence *e, size_t question, hn_distances distances);

// For each concept, how far `label` would fall against `rival` in logits if its answer had been
// undecided. 0 for a concept with no answer.
void hn_evidence_weights(hn_evidence *e, size_t label, size_t rival, double *weights);

#endif
