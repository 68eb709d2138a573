// How decisions do, and choosing their cuts. See hn_decision_count.
#ifndef HUNCH_POLICY_STUDY_SCREENING_H
#define HUNCH_POLICY_STUDY_SCREENING_H

#include "policy/study/study.h"

// Each is a share of some cases, or NaN if there are none such.
typedef struct hn_screening {
    // By the threshold alone, as if there were no band.
    double sensitivity, specificity;

    // By the decisions.
    double referred;     // Of all cases.
    double missed;       // Of the positive cases, those called negative.
    double false_alarms; // Of the negative cases, those called positive.

    double metric; // The study's, for this decision's label alone.
} hn_screening;

// How a case ended. Without a threshold it is decided at a half.
typedef struct hn_verdict {
    double positive; // The probability of its label.
    hunch_decision decision;
} hn_verdict;

hn_verdict hn_verdict_of(const hunch_session *session, size_t decision);

// Adds `weight` times the figures for these verdicts, one a case.
void hn_screening_add(hn_screening *total, double weight, const hn_study *study, size_t decision,
                      hunch_threshold threshold, const hn_verdict *verdicts);

// Shares between 0 and 1.
typedef struct hn_targets {
    double sensitivity;
    double specificity; // 0 leaves the band as it is, unless the threshold falls outside it.
} hn_targets;

// Sets the threshold for the probabilities that the policy ends with at its own budget, so that new
// cases like the study's meet the sensitivity on average. Cases from there up to the probability
// that meets the specificity are referred. Sets cuts that do as well after each number of answers.
hunch_status hn_tune_threshold(hn_study *study, hunch_policy *policy, hn_targets targets,
                               hunch_error *error);

// Gives each question of the kind yes_no the cuts that meet the targets against the cases' answers.
hunch_status hn_tune_findings(hn_study *study, hunch_policy *policy, hn_targets targets,
                              hunch_error *error);

// Fails if the study's cases cannot vouch for the targets.
hunch_status hn_targets_check(const hn_study *study, hn_targets targets, hunch_error *error);

#endif
