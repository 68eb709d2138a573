// Findings: questions of the kind yes_no, as a policy's `findings` and `critical` judge them.
#ifndef HUNCH_FINDING_H
#define HUNCH_FINDING_H

#include "hunch/session.h"

typedef enum hunch_finding {
    HUNCH_FINDING_NONE,     // The policy does not judge this question, or there is no case.
    HUNCH_FINDING_UNLIKELY, // These three are the model's word, by the finding's own cuts.
    HUNCH_FINDING_OPEN,
    HUNCH_FINDING_LIKELY,
    HUNCH_FINDING_ABSENT, // These two are a person's.
    HUNCH_FINDING_PRESENT,
} hunch_finding;

HUNCH_API hunch_finding hunch_session_finding(const hunch_session *session, size_t question);

// The model's word, whatever has been answered.
HUNCH_API hunch_finding hunch_session_finding_as_seen(const hunch_session *session,
                                                      size_t question);

// "unlikely", "open", "likely", "absent" or "present", as in JSON and records. Otherwise NULL.
HUNCH_API const char *hunch_finding_name(hunch_finding finding);

// Whether it is a critical finding that is open or likely. It is asked about first, and until
// someone rules it out the case cannot be negative.
HUNCH_API bool hunch_session_suspects(const hunch_session *session, size_t question);

// The first critical finding that someone has confirmed, or HUNCH_NOT_FOUND. With one, the case is
// positive and has no more questions.
HUNCH_API size_t hunch_session_critical(const hunch_session *session);

#endif
