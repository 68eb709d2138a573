// A session: one case, from concept outputs through questions and answers to a label.
//
// A session allocates nothing after it is created, and can be started again for the next case. A
// call that fails leaves it unchanged, and so still on the case before. Until its first case it has
// no results: labels are HUNCH_NOT_FOUND, probabilities NaN and lists empty.
#ifndef HUNCH_SESSION_H
#define HUNCH_SESSION_H

#include "hunch/model.h"
#include "hunch/policy.h"
#include "hunch/subject.h"

// The familiarity below which a case is flagged, and so about the share of known cases that are.
#define HUNCH_UNFAMILIAR 0.1

typedef struct hunch_session hunch_session;

// How sure a person says they are. It counts only if hunch_policy_weighs_certainty.
typedef enum hunch_certainty {
    HUNCH_CERTAINTY_UNSTATED, // Trusted as far as the usual answer is.
    HUNCH_CERTAINTY_GUESSING,
    HUNCH_CERTAINTY_PROBABLY,
    HUNCH_CERTAINTY_DEFINITELY,
} hunch_certainty;

typedef struct hunch_answer {
    uint64_t options; // Bit i is set if option i is true. Exactly one, except for the kind `any`.
    bool cannot_tell; // Costs the same, changes nothing, and is not asked again.
    hunch_certainty certainty;
} hunch_answer;

typedef struct hunch_prediction {
    size_t label;       // HUNCH_NOT_FOUND for regression.
    double probability; // NaN for regression.
    double value;       // For regression only.
} hunch_prediction;

// The question that a policy would ask next, and why. Only `score` is normalised.
typedef struct hunch_choice {
    size_t question;
    double cpu; // Concept prediction uncertainty, in nats.
    double cis; // Concept importance score.
    double cost;
    double score;
} hunch_choice;

// Why a session has no question to ask.
typedef enum hunch_stop {
    HUNCH_STOP_NONE,         // It has one.
    HUNCH_STOP_NO_QUESTIONS, // All are answered or never asked, or there is no policy or case.
    HUNCH_STOP_BUDGET,       // What is left of the budget does not buy the next.
    HUNCH_STOP_CONFIDENT,    // The label is as likely as the policy's `stop.confidence`.
    HUNCH_STOP_NOT_WORTH_IT, // No question is worth its cost, by the policy's `stop.worth`.
    HUNCH_STOP_CRITICAL,     // Someone has confirmed a critical finding.
} hunch_stop;

// An answer or intervention that a session has taken.
typedef struct hunch_step {
    size_t question;
    hunch_answer answer;
    double cost;  // 0 for an intervention, or for an answer resumed from under another policy.
    double spent; // In all, up to and including this step.
    bool intervention;
} hunch_step;

// What one concept does for the prediction.
typedef struct hunch_reason {
    size_t concept_index;
    // How far the label's logit would fall against the runner-up's, or a regressed value would
    // fall, if the concept were undecided: at even odds, or at its mean for a grade and for a head
    // on logits and answers.
    double weight;
} hunch_reason;

// One answer that would change the label.
typedef struct hunch_flip {
    size_t question;
    hunch_answer answer;
    double chance; // Of that answer, going by the backbone.
    hunch_prediction prediction;
} hunch_flip;

// With a NULL policy the session predicts and takes interventions, but asks nothing.
HUNCH_API hunch_status hunch_session_create(const hunch_model *model, const hunch_policy *policy,
                                            hunch_session **session, hunch_error *error);

// Accepts NULL.
HUNCH_API void hunch_session_free(hunch_session *session);

// Replaces the policy's budget for this session, in this case and later ones.
HUNCH_API hunch_status hunch_session_set_budget(hunch_session *session, double budget,
                                                hunch_error *error);

// Begins a case with no answers. Copies the outputs, which must be finite.
HUNCH_API hunch_status hunch_session_start(hunch_session *session, hunch_outputs outputs,
                                           hunch_error *error);

// The same from one of an engine's subjects, whose box and sightings it also copies.
HUNCH_API hunch_status hunch_session_start_subject(hunch_session *session,
                                                   const hunch_subject *subject,
                                                   hunch_error *error);

// Begins a case with no image, in which every label is as likely as another until there are
// answers. It never has a decision. Fails for regression and for independent labels.
HUNCH_API hunch_status hunch_session_start_description(hunch_session *session, hunch_error *error);

// Adds a subject to the case as one more view of the same thing. The answers stay. A `yes_no`
// concept is as likely as in the view that shows it best, and any other is the mean over the views
// that see its part. So a copy of a view changes nothing. A critical finding that was ruled out is
// open again if the new view suggests it.
HUNCH_API hunch_status hunch_session_add_view(hunch_session *session, const hunch_subject *subject,
                                              hunch_error *error);

// Later views move down by one. Returns false if there is no such view, or no other.
HUNCH_API bool hunch_session_remove_view(hunch_session *session, size_t index);

// 0 for a description.
HUNCH_API size_t hunch_session_view_count(const hunch_session *session);

// NULL if out of range. It lasts until the views change.
HUNCH_API const hunch_subject *hunch_session_view(const hunch_session *session, size_t index);

// Whether no view shows a question's part, and nobody has described it. Show "not seen" in place of
// its concepts, which are then close to those of any subject.
HUNCH_API bool hunch_session_is_unseen(const hunch_session *session, size_t question);

// Picks the next question, or returns false if there is none to ask. It gives the same choice until
// the answers change.
HUNCH_API bool hunch_session_next(hunch_session *session, hunch_choice *choice);

// Why hunch_session_next would return false.
HUNCH_API hunch_stop hunch_session_stop_reason(hunch_session *session);

// The reason for a question: the two leading labels that it does most to tell apart, the likelier
// first, as in "separates Fish Crow from Common Raven". Returns false if it tells none apart, and
// for regression.
HUNCH_API bool hunch_session_separates(hunch_session *session, size_t question, size_t labels[2]);

// Takes the answer to any open question that the budget allows, and spends its cost. The policy
// `infogain` weighs it as evidence, and the others take it for the truth.
HUNCH_API hunch_status hunch_session_answer(hunch_session *session, size_t question,
                                            hunch_answer answer, hunch_error *error);

// Sets a question's concepts by hand, at no cost: an intervention. It overrides an answer, which
// stays among the steps and stays paid for, and it replaces an earlier intervention. "Cannot tell"
// gives the concepts back to the backbone.
HUNCH_API hunch_status hunch_session_intervene(hunch_session *session, size_t question,
                                               hunch_answer answer, hunch_error *error);

// Takes back the last answer or intervention, and its cost. Returns false if there is none.
HUNCH_API bool hunch_session_undo(hunch_session *session);

HUNCH_API size_t hunch_session_step_count(const hunch_session *session);

// Steps count from 0, oldest first. NULL if out of range. It lasts until the answers change.
HUNCH_API const hunch_step *hunch_session_step(const hunch_session *session, size_t index);

// The likeliest label. Of independent labels none need be likely: see hunch_session_has_label.
HUNCH_API hunch_prediction hunch_session_prediction(const hunch_session *session);

// Writes up to `capacity` labels that the policy allows, likeliest first, and returns how many.
HUNCH_API size_t hunch_session_top(const hunch_session *session, hunch_prediction *top,
                                   size_t capacity);

// How many of the labels that hunch_session_top gives make up the shortlist, which holds the true
// label at the rate of hunch_policy_coverage. 0 if the policy has no fitted shortlist, and for
// a case that is unfamiliar or excluded.
HUNCH_API size_t hunch_session_shortlist_length(const hunch_session *session);

// How well the backbone's concepts fit any allowed label: the share, from 0 to 1, of the model's
// held-out cases that fitted no better. Below HUNCH_UNFAMILIAR, say that the image may show nothing
// that the model knows. Answers do not change it. NaN for a description, if the model was converted
// without --fit, or if its labels have no typical concepts.
HUNCH_API double hunch_session_familiarity(const hunch_session *session);

// If the labels that the policy leaves out are together likelier than those that it allows, the
// likeliest of them. The probabilities then add up to less than 1. Otherwise HUNCH_NOT_FOUND.
HUNCH_API size_t hunch_session_excluded(const hunch_session *session);

// A label that is rare here: far from its range, or left out by the policy. It is the top label, or
// else one that the image alone makes 90% likely. Otherwise HUNCH_NOT_FOUND, as it always is for a
// model without a catalogue.
HUNCH_API size_t hunch_session_rarity(const hunch_session *session);

// Takes a person's word for the label: any name that hunch_teach takes, or "no bird" for a model
// that finds birds. NULL takes it back. The prediction stays the model's, but the record and the
// JSON result have this label. It fails for a model with fewer than three labels.
HUNCH_API hunch_status hunch_session_correct(hunch_session *session, const char *label,
                                             hunch_error *error);

// That label as the model spells it, or NULL. It lasts until it is changed or a case starts.
HUNCH_API const char *hunch_session_correction(const hunch_session *session);

// A concept's probability, or a grade's level, as predicted or answered. NaN if out of range.
HUNCH_API double hunch_session_concept(const hunch_session *session, size_t index);

// Writes up to `capacity` concepts that count for the label against the runner-up, weightiest
// first, and returns how many. For regression, those that move the value most in either direction.
HUNCH_API size_t hunch_session_explain(hunch_session *session, hunch_reason *reasons,
                                       size_t capacity);

// Finds the likeliest answer to any one question, open or not, that would change the label. Returns
// false if there is none. Of an `any` question with over 8 options, it tries the answers that
// depart from the likeliest in any one option, or only in the 8 least certain.
HUNCH_API bool hunch_session_find_flip(hunch_session *session, hunch_flip *flip);

HUNCH_API double hunch_session_spent(const hunch_session *session);
HUNCH_API double hunch_session_budget_left(const hunch_session *session);

#endif
