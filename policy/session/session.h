// The inside of a session, and the calls that rules and studies need beyond the public ones.
//
// Every figure of a session is a function of the case and the set of answers, bit for bit,
// whatever their order. So states can be memoised.
#ifndef HUNCH_POLICY_SESSION_SESSION_H
#define HUNCH_POLICY_SESSION_SESSION_H

#include "hunch/session.h"
#include "policy/maths/factors.h"
#include "policy/session/effect.h"
#include "policy/session/identity.h"
#include "policy/session/policy.h"

// What is true of a labelled case.
typedef struct hn_truth {
    const hunch_answer *answers; // [questions] Each must pass hn_check_answer.
    size_t label;
    double value; // For regression, in place of the label.
} hn_truth;

struct hunch_session {
    const hunch_model *model;
    const hunch_policy *policy; // NULL if the session asks nothing.
    const hn_effect *effect;    // Of its answers.
    double usual_budget;        // What each case starts with.
    double budget;              // This case's, which a resumed one takes from its record.
    char author[HUNCH_MAX_CASE_ID + 1];
    uint64_t cases; // How many have been started.

    // The case.
    float *outputs;      // [concepts] The backbone's.
    double **chances;    // [questions][options] See hn_option_chances.
    double *familiarity; // One value, which is below 0 until it is first needed.
    hn_truth truth;
    uint64_t stream;
    hn_identity identity;

    // The answers, in the order given: the paper's S.
    hunch_step *steps; // [2 * questions] For each, an answer and then an intervention at most.
    size_t step_count;
    const hunch_step **step_of; // [questions] The step in force. NULL for one that is open.

    // What follows from the case and the answers.
    float *inputs;             // [concepts] The head's.
    float *shares;             // [questions][outputs] What each adds to its first layer's sums.
    float *sums;               // The bias and all of those.
    float *work;               // For hn_head_finish.
    float *offsets;            // What the priors and the evidence add to the head's outputs.
    const float *head_outputs; // In `work`, with the offsets.
    size_t label;              // k, the top label.
    double confidence;         // P(k) with no temperature, or the value for regression.
    hn_exclusion exclusion;

    // Room to try answers in. Nothing here lasts from one call to the next.
    float *base_sums, *trial_sums, *trial_work, *trial_offsets;
    double *scores;        // [questions]
    double *probabilities; // [concepts]
    float *factor_room;

    void *effect_state;
    const hn_factors *factors; // The model's.
    hn_arena arena;
};

// Until it has one, a session gives no result of any kind.
static inline bool hn_session_has_case(const hunch_session *session) {
    return session->cases > 0;
}

// Gives Skyline the truth of the case just started. The answers are not copied. Starting a case
// forgets the truth, and without it Skyline asks nothing.
void hn_session_set_truth(hunch_session *session, hn_truth truth);

// Names the case just started, for Random: its order is a function of the seed and this number
// alone. By default a session's cases are numbered from 0 as they start.
void hn_session_set_stream(hunch_session *session, uint64_t stream);

// Whether a question has had neither an answer nor an intervention.
bool hn_session_is_open(const hunch_session *session, size_t question);

// Takes a valid step whatever the budget. Only an intervention may be on a question not open.
void hn_session_take(hunch_session *session, hunch_step step);

// False if the policy has no shortlist.
bool hn_session_shortlists(const hunch_session *session, size_t label);

// The head's outputs given the answers so far, which policy/maths/head.h can read. They last until
// the answers change.
const float *hn_session_outputs(const hunch_session *session);

// The head's outputs if a question had this valid answer, in place of any that it has. The session
// stays as it is. They last until the next call on it.
static inline const float *hn_session_suppose(hunch_session *session, size_t question,
                                              hunch_answer answer) {
    return session->effect->suppose(session, question, answer);
}

// The same, if the head were given the answer, whatever its effect would be.
const float *hn_session_suppose_set(hunch_session *session, size_t question, hunch_answer answer);

// The same, if `count` of the head's inputs, from the concept `first` on, had these values.
const float *hn_session_suppose_inputs(hunch_session *session, size_t first, const float *inputs,
                                       size_t count);

// The same, from the first layer's sums in `trial_sums`.
const float *hn_session_finish_trial(hunch_session *session);

// The same, with what one more answer says beside the head.
const float *hn_session_finish_supposing(hunch_session *session, hunch_step supposed);

// The exclusion for these sums of the first layer, and `supposed` or NULL as one more answer. It
// overwrites the outputs of a trial.
hn_exclusion hn_session_exclusion(hunch_session *session, const float *sums,
                                  const hunch_step *supposed);

// What a question's inputs add to the first layer's sums.
static inline float *hn_session_share(const hunch_session *session, size_t question) {
    return session->shares + question * session->model->head.layers[0].outputs;
}

// The question that hunch_session_next would give, without its figures, or HUNCH_NOT_FOUND.
size_t hn_rollout_next(hunch_session *session);

// Whether there would be none, with this much of this budget spent.
bool hn_rollout_is_over(hunch_session *session, double budget, double spent);

// Whether an open question is in the running, and so worth scoring.
static inline bool hn_rollout_considers(const hunch_policy *policy, size_t question, double budget,
                                        double spent) {
    return !policy->never_ask[question] &&
           (policy->when_unaffordable == HN_UNAFFORDABLE_STOP ||
            hn_budget_allows(budget, spent, policy->costs[question]));
}

// One turn of the rollout, apart from any session: of the questions that are open, allowed and
// affordable, the one that scores highest, the earlier of equals. HUNCH_NOT_FOUND ends the case.
// `scores` has one for each question, with NaN for those that are not open.
size_t hn_rollout_choose(const hunch_policy *policy, const double *scores, double budget,
                         double spent);

#endif
