// A figure that only some labels have, such as a concept's rate, estimated for the others from one
// that all have.
#ifndef HUNCH_POLICY_MATHS_BORROW_H
#define HUNCH_POLICY_MATHS_BORROW_H

#include <stdbool.h>
#include <stddef.h>

typedef struct hn_borrowing {
    const bool *known; // [labels] At least one is.
    size_t labels;
    const float *guide; // A value for each label, of about 0 to 1,
    size_t guide_step;  // this far apart.
    double usual_slope; // Where the known labels do not differ in the guide.
    bool is_share;      // The figure is held within 0 to 1.
} hn_borrowing;

// Fills in the unknown labels' values, which are `step` apart, along a line through the known ones.
void hn_borrow(hn_borrowing how, float *values, size_t step);

#endif
