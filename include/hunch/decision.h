// The decision between two labels, by a policy's threshold on the probability of the second, or
// for and against each of several independent labels.
//
// A screening threshold is often far below a half, so a case can be positive while the first label
// is still the likelier. Where there is a decision, act on it and not on the prediction's label.
#ifndef HUNCH_DECISION_H
#define HUNCH_DECISION_H

#include "hunch/session.h"

typedef enum hunch_decision {
    HUNCH_DECISION_NONE,     // There is no image or policy, or it sets no threshold.
    HUNCH_DECISION_NEGATIVE, // The first label.
    HUNCH_DECISION_POSITIVE, // The second label.
    HUNCH_DECISION_REFER,    // Too close to call, or too little is known: someone should look.
} hunch_decision;

// Probabilities of the second label. All are NaN if the policy sets no threshold.
typedef struct hunch_threshold {
    double value;                 // A case is positive from here up,
    double refer_low, refer_high; // but is referred if low ≤ P < high. Equal if there is no band.
} hunch_threshold;

HUNCH_API hunch_threshold hunch_policy_threshold(const hunch_policy *policy);

// The cuts that hold for what is known now. They are the policy's threshold once its questions are
// answered, and otherwise those that tuning fitted for this many answers. Where none were fitted,
// the band is from 0 to infinity, and so the case is referred.
HUNCH_API hunch_threshold hunch_session_threshold(const hunch_session *session);

// By those cuts, and by any critical finding. With independent labels, a case is positive if one of
// them is, and negative only if all are.
HUNCH_API hunch_decision hunch_session_decision(const hunch_session *session);

// The same two for one of several independent labels. For any other model there are none.
HUNCH_API hunch_threshold hunch_session_label_threshold(const hunch_session *session, size_t label);
HUNCH_API hunch_decision hunch_session_label_decision(const hunch_session *session, size_t label);

// Whether an independent label is decided positive or, with no threshold, is at least as likely as
// not. For any other model, whether it is the likeliest.
HUNCH_API bool hunch_session_has_label(const hunch_session *session, size_t label);

// Whether there is a decision while the policy still has a question to ask, which may change it.
HUNCH_API bool hunch_session_is_provisional(hunch_session *session);

// "negative", "positive" or "refer", as in JSON and records. Otherwise NULL.
HUNCH_API const char *hunch_decision_name(hunch_decision decision);

#endif
