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
    double value;             // For regression, in place of the label.
    uint64_t present, absent; // Likewise for independent labels. One that is unknown is in neither.
} hn_truth;

// Whether a decision should be positive: 1 or 0, or -1 if that is not known.
static inline int hn_truth_of(const hunch_model *model, hn_truth truth, size_t decision) {
    return !model->head.multilabel         ? truth.label == 1
           : truth.present >> decision & 1 ? 1
                                           : (int)(truth.absent >> decision & 1) - 1;
}

typedef struct hn_view {
    hunch_subject subject; // It points into the next two.
    float *outputs;
    hunch_sighting *sightings;
    hn_identity identity;
} hn_view;

// What a person says that the label is.
typedef struct hn_correction {
    char label[HN_LONGEST_NAME + 1]; // "" if no one has.
    const char *scientific_name, *code;
} hn_correction;

struct hunch_session {
    const hunch_model *model;
    const hunch_policy *policy; // NULL if the session asks nothing.
    const hn_effect *effect;    // Of its answers.
    double usual_budget;        // What each case starts with.
    double budget;              // This case's, which a resumed one takes from its record.
    char author[HUNCH_MAX_CASE_ID + 1];
    uint64_t cases; // How many have been started.

    // The case.
    hn_view views[HUNCH_MAX_VIEWS];
    size_t view_count;   // With none, the first's identity may name an image that had no subject.
    float *outputs;      // [concepts] The views' as one, or with none the usual ones.
    float *baseline;     // Added to the head's outputs, for the place, and to level a description.
    double **chances;    // [questions][options] See hn_option_chances.
    double doubt;        // The entropy of the label before any answer, in nats.
    double *familiarity; // One value, which is below 0 until it is first needed.
    hn_truth truth;
    uint64_t stream;
    char case_id[HUNCH_MAX_CASE_ID + 1];
    hn_correction correction;
    hn_visit visit;
    uint64_t key;            // Tells it from other cases with no image. 0 until a record needs it.
    hunch_origin kept_place; // That of the policy that it was recorded under.

    // The answers, in the order given: the paper's S.
    hunch_step *steps; // [2 * questions] For each, an answer and then an intervention at most.
    size_t step_count;
    const hunch_step **step_of; // [questions] The step in force. NULL for one that is open.

    // What follows from the case and the answers.
    float *inputs;             // The head's.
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
    float *point;          // [concepts]
    float *label_room;     // [labels]
    float *factor_room;

    void *effect_state;
    const hn_factors *factors; // The model's.
    hn_arena arena;
};

// Until it has one, a session gives no result of any kind.
static inline bool hn_session_has_case(const hunch_session *session) {
    return session->cases > 0;
}

// Fails unless the subject could be a view in this session.
hunch_status hn_session_check_subject(const hunch_session *session, const hunch_subject *subject,
                                      hunch_error *error);

// Works out all that follows from `outputs`, after they or the number of views have changed.
void hn_session_look(hunch_session *session);

// The first time and the first place that a view has, or else the policy's place.
hunch_origin hn_session_origin(const hunch_session *session);

// Whether that place is a view's own.
bool hn_session_has_own_place(const hunch_session *session);

// Adds what the place says to the head's outputs. False if it says nothing.
bool hn_session_add_place(const hunch_session *session, float *logits);

static inline double hn_view_visibility(const hn_view *view, size_t question) {
    return view->subject.sightings ? view->sightings[question].visible : 1;
}

// The best chance that a view has of seeing a question's part. 1 for a model that sees no parts.
static inline double hn_session_visibility(const hunch_session *session, size_t question) {
    double best = 0;
    for (size_t i = 0; i < session->view_count; i++) {
        best = fmax(best, hn_view_visibility(&session->views[i], question));
    }
    return best;
}

// Whether it is a description in which nothing has been said, whose top label is no result.
static inline bool hn_session_is_blank(const hunch_session *session) {
    return hn_session_has_case(session) && session->view_count == 0 &&
           hn_session_knowledge(session).count == 0;
}

// `doubt` as a share of the most that it could be.
double hn_session_doubt(const hunch_session *session);

// As hunch_session_concept, but the backbone's word whatever the answers.
double hn_session_predicted(const hunch_session *session, size_t concept);

// What one view would give on its own, with no answers or priors.
hunch_prediction hn_session_view_prediction(hunch_session *session, size_t index);

// Fails unless a person can say what the label is. A decision or a value follows from the concepts.
hunch_status hn_check_correctable(const hunch_model *model, hunch_error *error);

// As hunch_session_correct, for a name that has passed hn_name_check.
void hn_session_set_correction(hunch_session *session, const char *label);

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

// Forgets all that was said to a question, and gives its cost back.
void hn_session_reopen(hunch_session *session, size_t question);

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

// The same, if the head had these inputs for `count` concepts, from `first` on.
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

// One turn of the rollout, apart from the session's answers: of the questions that are open,
// allowed and affordable, the most urgent, then the one that scores highest, then the earlier.
// HUNCH_NOT_FOUND ends the case. `scores` has one for each question, with NaN for those not open.
size_t hn_rollout_choose(const hunch_session *session, const double *scores, double budget,
                         double spent);

#endif
