// What an answer does to the prediction. An intervention always replaces the head's inputs.
#ifndef HUNCH_POLICY_SESSION_EFFECT_H
#define HUNCH_POLICY_SESSION_EFFECT_H

#include "policy/maths/evidence.h"

typedef struct hn_effect {
    // What the head is told of an answer.
    hunch_answer (*for_head)(hunch_answer answer);

    // For what it keeps in the session: as that is made, and once a case has its first prediction.
    hunch_status (*create)(hunch_session *session, hunch_error *error);
    void (*start)(hunch_session *session);

    // Adds what the answers say beside the head to `offsets`, which are laid out as its outputs.
    // `supposed` is one more answer, or NULL.
    void (*offset)(hunch_session *session, const hunch_step *supposed, float *offsets);

    // As hn_session_suppose.
    const float *(*suppose)(hunch_session *session, size_t question, hunch_answer answer);

    // What each concept adds beside the head to the lead of `label` over `rival`, in logits.
    void (*credit)(hunch_session *session, size_t label, size_t rival, double *weights);

    // How well a question parts each two of the leading labels, the earlier first. `apart` is 0.
    void (*part)(hunch_session *session, size_t question, const hunch_prediction *top, size_t count,
                 hn_distances apart);

    bool (*heeds_certainty)(const hunch_policy *policy);
} hn_effect;

// An answer is the truth, and replaces the head's inputs, as in the papers.
extern const hn_effect hn_effect_replace;

// An answer is evidence. The rule's settings must begin with an hn_weighing.
extern const hn_effect hn_effect_weigh;

// The evidence of a session with that effect, focused on its present answers and leading labels.
hn_evidence *hn_session_evidence(hunch_session *session);

#endif
