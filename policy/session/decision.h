// A policy's threshold and its cuts for each stage, and the decision that they give.
#ifndef HUNCH_POLICY_SESSION_DECISION_H
#define HUNCH_POLICY_SESSION_DECISION_H

#include <math.h>

#include "hunch/decision.h"
#include "policy/session/scores.h"

#define HN_NO_THRESHOLD ((hunch_threshold){NAN, NAN, NAN})

enum {
    HN_MOST_STAGES = 65,
};

// Answers move the probability, so a threshold that was tuned after them is wrong before them.
typedef struct hn_stages {
    hn_range cuts[HN_MOST_STAGES]; // The band to refer, for each number of answers from 0.
    size_t count;
    double threshold_from; // The least that the answers cost in the cases that tuned the threshold.
} hn_stages;

typedef struct hn_cuts {
    hunch_threshold threshold;
    hn_stages stages;
} hn_cuts;

// The questions that have an answer or an intervention, other than "cannot tell".
typedef struct hn_knowledge {
    size_t count;
    double cost; // By this policy's costs, whoever answered.
    bool gaps;   // Some other question has "cannot tell".
} hn_knowledge;

hn_knowledge hn_session_knowledge(const hunch_session *session);

// The probability that is shown for the label of a decision. See hn_decision_count.
double hn_positive_probability(const hunch_session *session, size_t decision);

hunch_decision hn_decide(hunch_threshold threshold, double positive_probability);

#endif
