// From a finder's many overlapping boxes to one for each subject.
#ifndef HUNCH_RUNTIME_FIND_BOXES_H
#define HUNCH_RUNTIME_FIND_BOXES_H

#include "hunch/subject.h"
#include "runtime/image/plan.h"

typedef struct hn_boxes {
    hunch_region regions[HUNCH_MAX_SUBJECTS]; // The most prominent first, and then zeros.
    size_t count;
} hn_boxes;

// `rows` are the finder's outputs for the picture that `plan` made.
// If they are to be `checked` and there is none, the best needs only half the threshold.
hn_boxes hn_boxes_choose(const hn_finder *finder, const float *rows, const hn_plan *plan,
                         bool checked);

#endif
