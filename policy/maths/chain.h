// P(answers | y) as a chain of yeses and noes, in the model's order:
//
//     P(yes to c | y, the values before it) = mean(y, c) + what those lead one to expect of c
//
// The second term is the covariance's linear prediction, from each label's own departures. So a
// yes to what a label hardly ever has counts heavily against it, which a normal cannot express.
//
// With the chance `echo`, a question's answer comes from the image's concepts and not from the
// label. So an answer that the image foretold says little, and one about a hidden part says much.
#ifndef HUNCH_POLICY_MATHS_CHAIN_H
#define HUNCH_POLICY_MATHS_CHAIN_H

#include "policy/maths/evidence.h"

// Adds minus twice log P(answers | y) to the evidence's misfits.
void hn_chain_add_misfits(hn_evidence *e);

// Writes each answered concept's share of log P(answers | label) − log P(answers | rival).
void hn_chain_weights(hn_evidence *e, size_t label, size_t rival, double *weights);

#endif
