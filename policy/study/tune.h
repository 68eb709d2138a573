// Fitting a policy's rule to validation cases. A new tuner is a file here and a row in tune.c.
#ifndef HUNCH_POLICY_STUDY_TUNE_H
#define HUNCH_POLICY_STUDY_TUNE_H

#include "policy/study/study.h"

enum {
    HN_MAX_TUNING_POINTS = 21,
};

// The budgets of the curve whose area tuning aims at: evenly spaced from 0 to the policy's budget
// or the cost of all questions, and no closer than the cheapest question costs.
typedef struct hn_tuning_budgets {
    double values[HN_MAX_TUNING_POINTS];
    size_t count;
} hn_tuning_budgets;

// Needs the policy to have been dealt.
hn_tuning_budgets hn_tuning_budgets_of(const hn_study *study, const hunch_policy *policy);

// As hn_study_start, for a policy that has been dealt, but with no stopping early. The cases take
// turns at the draws. An index past the last case goes through them again, as descriptions.
hunch_session *hn_tuning_start(const hn_study *study, const hunch_policy *policy, size_t thread,
                               size_t index);

// Changes only the settings of the policy's rule, and its shortlist's limits. Warns if there is
// nothing to tune.
hunch_status hn_tune(hn_study *study, hunch_policy *policy, hunch_error *error);

// A tuner finds the policy dealt, and need not free what it allocates in `scratch`.
typedef hunch_status hn_tuner(hn_study *study, hunch_policy *policy, hn_arena *scratch,
                              hunch_error *error);

hn_tuner hn_tune_coop, hn_tune_greedy, hn_tune_infogain, hn_tune_shortlist;
hn_tuner hn_tune_trust; // The last part of hn_tune_infogain.

#endif
