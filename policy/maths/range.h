// How likely a label is at a place, from its range.
#ifndef HUNCH_POLICY_MATHS_RANGE_H
#define HUNCH_POLICY_MATHS_RANGE_H

#include "core/model/catalogue.h"
#include "hunch/subject.h"

// Below this weight, a label is a rarity.
#define HN_RARE 0.5

// What a label's probability is multiplied by: 1 in its range or without one, and never 0.
double hn_range_weight(const hunch_model *model, size_t label, const hunch_origin *place);

#endif
