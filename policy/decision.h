// A policy's threshold: reading it, writing it and applying it.
#ifndef HUNCH_POLICY_DECISION_H
#define HUNCH_POLICY_DECISION_H

#include <math.h>
#include <stdio.h>

#include "hunch/decision.h"

struct hn_yaml;

#define HN_NO_THRESHOLD ((hunch_threshold){NAN, NAN, NAN})

// The probability that is shown for the second of two labels.
double hn_positive_probability(const hunch_session *session);

hunch_decision hn_decide(hunch_threshold threshold, double positive_probability);

// The keys `threshold` and `refer` of a policy file.
hunch_status hn_threshold_read(const struct hn_yaml *root, hunch_policy *policy,
                               hunch_error *error);
void hn_threshold_write(hunch_threshold threshold, FILE *stream);

#endif
