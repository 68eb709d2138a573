// The questions that a policy puts before the rest, and how it judges findings.
#ifndef HUNCH_POLICY_SESSION_FINDING_H
#define HUNCH_POLICY_SESSION_FINDING_H

#include "hunch/finding.h"
#include "policy/session/scores.h"

// A question's standing in a policy.
typedef struct hn_standing {
    bool always_ask, critical;
    bool judged;   // It has cuts.
    hn_range cuts; // Unlikely below the first, and likely from the second up.
} hn_standing;

typedef enum hn_urgency {
    HN_URGENCY_NONE,
    HN_URGENCY_ALWAYS,
    HN_URGENCY_SUSPECTED,
} hn_urgency;

// It follows from the images alone, so answers do not change it.
hn_urgency hn_urgency_of(const hunch_session *session, size_t question);

// The backbone's probability for a question of the kind yes_no, whatever the answers.
double hn_finding_probability(const hunch_session *session, size_t question);

static inline bool hn_confirms(hn_standing standing, hunch_answer answer) {
    return standing.critical && !answer.cannot_tell && answer.options == 2;
}

#endif
