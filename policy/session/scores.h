// CooP's measures of a question (Chauhan et al., 2023, section 3.2).
#ifndef HUNCH_POLICY_SESSION_SCORES_H
#define HUNCH_POLICY_SESSION_SCORES_H

#include "hunch/session.h"

typedef enum hn_cis_form {
    HN_CIS_PAPER,     // |E[P(k | answer)] − P(k)|
    HN_CIS_MAGNITUDE, // E|P(k | answer) − P(k)|
    HN_CIS_FORM_COUNT,
} hn_cis_form;

typedef struct hn_range {
    double low, high;
} hn_range;

// Concept prediction uncertainty, in nats. Answers to other questions do not change it.
double hn_cpu(const hunch_session *session, size_t question);

// Concept importance score of an open question, given the answers so far.
double hn_cis(hunch_session *session, size_t question, hn_cis_form form);

// What its answer would tell of independent labels, in nats.
double hn_label_information(hunch_session *session, size_t question);

#endif
