// What could come of asking a question: the terms of the expectation in CIS.
#ifndef HUNCH_POLICY_SESSION_OUTCOMES_H
#define HUNCH_POLICY_SESSION_OUTCOMES_H

#include "policy/session/session.h"

enum {
    HN_SAMPLES = 509, // A prime.
    HN_MOST_OUTCOMES = 1 + HUNCH_MAX_OPTIONS + HN_SAMPLES,
};

typedef struct hn_outcomes {
    size_t label; // k
    size_t count;
    double chances[HN_MOST_OUTCOMES];     // They add up to 1. In a sample, a few may dip below 0.
    double confidences[HN_MOST_OUTCOMES]; // P(k | answer), or the value for regression.
} hn_outcomes;

// For an open question. Lists every answer, or a sample if an `any` has over HN_EXACT_OPTIONS.
void hn_list_outcomes(hunch_session *session, size_t question, size_t label, hn_outcomes *outcomes);

#endif
