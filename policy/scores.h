// CooP's measures of a question (Chauhan et al., 2023, section 3.2).
#ifndef HUNCH_POLICY_SCORES_H
#define HUNCH_POLICY_SCORES_H

#include "hunch/session.h"

typedef enum hn_cis_form {
    HN_CIS_PAPER,     // |E[P(k | answer)] − P(k)|
    HN_CIS_MAGNITUDE, // E|P(k | answer) − P(k)|
    HN_CIS_FORM_COUNT,
} hn_cis_form;

extern const char *const hn_cis_form_names[HN_CIS_FORM_COUNT];

typedef struct hn_range {
    double low, high;
} hn_range;

typedef struct hn_coop {
    double alpha, beta, gamma;
    hn_cis_form cis;
    hn_range cpu_range, cis_range, cost_range;
} hn_coop;

// The weights and ranges of CooP before any tuning, except for the cost range.
hn_coop hn_coop_untuned(const hunch_model *model, hn_cis_form form);

// Concept prediction uncertainty, in nats. Answers to other questions do not change it.
double hn_cpu(const hunch_session *session, size_t question);

// Concept importance score of an open question, given the answers so far.
double hn_cis(hunch_session *session, size_t question, hn_cis_form form);

// x′ = (x − low) / (high − low), not clamped, and 0 for an empty range.
static inline double hn_normalise(double x, hn_range range) {
    const double width = range.high - range.low;
    return width > 1e-30 ? (x - range.low) / width : 0;
}

// score = α·CPU′ + β·CIS′ − γ·cost′
static inline double hn_score(const hn_coop *coop, double cpu, double cis, double cost) {
    return coop->alpha * hn_normalise(cpu, coop->cpu_range) +
           coop->beta * hn_normalise(cis, coop->cis_range) -
           coop->gamma * hn_normalise(cost, coop->cost_range);
}

#endif
