// From a label's centre to its row of the head.
//
// All of this is in whitened space, where the clouds are spheres about the old labels' mean. There
// the nearest-centre rule gives a label at m the row m and the bias −|m|²/2. A trained head is
// better than that rule, and on a scale of its own, so its rows stay. A new row is the rule's on
// the head's scale, plus what training added to the rule for the labels that lie the same way.
#ifndef HUNCH_POLICY_LEARN_RULE_H
#define HUNCH_POLICY_LEARN_RULE_H

#include "policy/maths/clouds.h"

// A row has a weight for each concept, and then a bias.
typedef struct hn_row_rule {
    const hunch_model *model; // Before teaching.
    hn_triangle shape;
    float *origin;    // [concepts] The mean of the old centres.
    float *mean_row;  // Of the old labels, which the rows here leave out. It is not whitened.
    float *rows;      // [old labels]
    float *centres;   // [old labels][concepts]
    float *bearings;  // [old labels][concepts] The same, of length 1.
    hn_triangle gram; // Of the bearings.
    float scale;      // From the rule's logits to the head's.
    float offset;     // And what is then added to each.
} hn_row_rule;

hunch_status hn_row_rule_create(const hunch_model *model, hn_triangle shape, hn_arena *arena,
                                hn_row_rule *rule, hunch_error *error);

// Moves a point into whitened space.
void hn_row_rule_whiten(const hn_row_rule *rule, float *point);

// The row of a label, old or new, once it has `count` more cases, whose whitened sum is given.
void hn_row_rule_apply(const hn_row_rule *rule, size_t label, const float *sum, float count,
                       float *row);

// Turns a row into the head's own weights and bias.
void hn_row_rule_restore(const hn_row_rule *rule, float *row);

#endif
