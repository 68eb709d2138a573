// CooP's settings, and its score.
#ifndef HUNCH_POLICY_RULES_COOP_H
#define HUNCH_POLICY_RULES_COOP_H

#include "policy/rules/rules.h"

typedef struct hn_coop {
    double alpha, beta, gamma;
    hn_range cpu_range, cis_range, cost_range;
} hn_coop;

static inline hn_coop *hn_coop_of(const hunch_policy *policy) {
    return hn_policy_settings(policy, &hn_rule_coop);
}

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
