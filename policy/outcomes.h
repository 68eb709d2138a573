// What could come of asking a question: the terms of the expectation in CIS.
#ifndef HUNCH_POLICY_OUTCOMES_H
#define HUNCH_POLICY_OUTCOMES_H

#include "policy/session.h"

typedef struct hn_outcomes {
    size_t count;
    double chances[HN_EXACT_ANSWERS];     // Of each answer. They add up to 1.
    double confidences[HN_EXACT_ANSWERS]; // P(k | answer), or the value for regression.

    // 0 if the list is exact. Otherwise each entry stands for many answers, among which
    // P(k | answer) has that mean and this standard deviation.
    double spread;
} hn_outcomes;

// For an open question. Exact, except for an `any` with more than HN_EXACT_OPTIONS options.
void hn_list_outcomes(hunch_session *session, size_t question, hn_outcomes *outcomes);

#endif
