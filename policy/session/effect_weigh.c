// Answers as evidence, which the head is not told of.
#include "policy/session/session.h"

static const hn_weighing *weighing_of(const hunch_policy *policy) {
    return hn_policy_settings(policy, policy->rule);
}

static hunch_answer for_head(hunch_answer answer) {
    (void)answer;
    return (hunch_answer){.cannot_tell = true};
}

static hunch_status create(hunch_session *session, hunch_error *error) {
    hn_evidence *evidence = NULL;
    HN_TRY(HN_ALLOC(&session->arena, evidence, 1, error));
    evidence->model = session->model;
    evidence->weighing = weighing_of(session->policy);
    evidence->steps = session->step_of;
    session->effect_state = evidence;
    return hn_evidence_create(evidence, &session->arena, error);
}

static void start(hunch_session *session) {
    hn_evidence *evidence = session->effect_state;
    const hn_weighing *weighing = evidence->weighing;
    const bool seen = session->view_count > 0;
    evidence->trust =
        seen ? hn_trust_at(weighing->trust, hn_session_doubt(session)) : weighing->trust.no_image;
    evidence->echo = seen ? weighing->echo : 0;
    hn_evidence_start(evidence, session->outputs, session->head_outputs);
}

static void offset(hunch_session *session, const hunch_step *supposed, float *offsets) {
    hn_evidence_weigh(session->effect_state, supposed, offsets);
}

static const float *suppose(hunch_session *session, size_t question, hunch_answer answer) {
    hn_session_suppose_set(session, question, for_head(answer));
    return hn_session_finish_supposing(session,
                                       (hunch_step){.question = question, .answer = answer});
}

hn_evidence *hn_session_evidence(hunch_session *session) {
    hn_evidence *evidence = session->effect_state;
    if (!evidence->focused) {
        evidence->contender_count = hunch_session_top(session, evidence->contenders, HN_CONTENDERS);
        hn_evidence_focus(evidence, session->head_outputs);
    }
    return evidence;
}

static void credit(hunch_session *session, size_t label, size_t rival, double *weights) {
    hn_evidence_weights(hn_session_evidence(session), label, rival, weights);
}

// The contenders begin with `top`.
static void part(hunch_session *session, size_t question, const hunch_prediction *top, size_t count,
                 hn_distances apart) {
    (void)top, (void)count;
    hn_evidence_distances(hn_session_evidence(session), question, apart);
}

static bool heeds_certainty(const hunch_policy *policy) {
    const double *weights = weighing_of(policy)->certainty;
    bool differ = false;
    for (size_t i = 1; i < HN_CERTAINTY_COUNT; i++) {
        differ |= weights[i] != weights[0];
    }
    return differ;
}

const hn_effect hn_effect_weigh = {
    for_head, create, start, offset, suppose, credit, part, heeds_certainty,
};
