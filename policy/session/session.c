// A session's answers, and the prediction that follows from them and the case.
#include "policy/session/session.h"

#include <math.h>
#include <string.h>

#include "policy/maths/concepts.h"
#include "policy/maths/head.h"
#include "policy/maths/vector.h"

static void find_offsets(hunch_session *session, const hunch_step *supposed, float *offsets) {
    memcpy(offsets, session->baseline,
           hn_head_output_count(&session->model->head) * sizeof *offsets);
    if (session->policy && session->policy->priors.logits) {
        hn_head_add_logits(session->model, session->policy->priors.logits, offsets);
    }
    session->effect->offset(session, supposed, offsets);
}

static const float *finish(const hn_head *head, const float *sums, const float *offsets,
                           float *work) {
    float *outputs = hn_head_finish(head, sums, work);
    hn_add(outputs, offsets, hn_head_output_count(head));
    return outputs;
}

hn_exclusion hn_session_exclusion(hunch_session *session, const float *sums,
                                  const hunch_step *supposed) {
    const hunch_model *model = session->model;
    // With no image, the labels that are left out are likelier only by being many.
    if (!session->policy || !session->policy->priors.excludes || session->view_count == 0) {
        return HN_NO_EXCLUSION;
    }
    memcpy(session->trial_offsets, session->baseline,
           hn_head_output_count(&model->head) * sizeof(float));
    session->effect->offset(session, supposed, session->trial_offsets);
    return hn_priors_exclusion(
        model, &session->policy->priors,
        finish(&model->head, sums, session->trial_offsets, session->trial_work));
}

// Adds up all the shares, where an update would be quicker, so that no rounding is left behind by
// an answer that was undone or by the order of answers.
static void predict(hunch_session *session) {
    const hunch_model *model = session->model;
    const hn_layer *layer = &model->head.layers[0];
    memcpy(session->sums, layer->bias, layer->outputs * sizeof *session->sums);
    for (size_t q = 0; q < model->question_count; q++) {
        hn_add(session->sums, hn_session_share(session, q), layer->outputs);
    }
    session->exclusion = hn_session_exclusion(session, session->sums, NULL);
    find_offsets(session, NULL, session->offsets);
    session->head_outputs = finish(&model->head, session->sums, session->offsets, session->work);
    session->label = hn_head_label(model, session->head_outputs);
    session->confidence = hn_head_probability(model, session->head_outputs, session->label, 1);
}

hunch_status hunch_session_set_budget(hunch_session *session, double budget, hunch_error *error) {
    if (!isfinite(budget) || budget < 0) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "the budget must be a finite number from 0 up");
    }
    session->budget = session->usual_budget = budget;
    return HUNCH_OK;
}

// The head's inputs for an answer. If that is "cannot tell", they are the backbone's prediction.
static void find_inputs(const hunch_session *session, const hunch_question *question,
                        hunch_answer answer, float *inputs) {
    if (answer.cannot_tell) {
        hn_predicted_inputs(session->model, question, session->outputs + question->first_concept,
                            inputs);
    } else {
        hn_answered_inputs(session->model, question, session->outputs + question->first_concept,
                           answer.options, inputs);
    }
}

static void set_inputs(hunch_session *session, size_t index) {
    const hunch_question *question = &session->model->questions[index];
    const hunch_step *step = session->step_of[index];
    const size_t first = question->first_concept;
    const hunch_answer told = !step                ? (hunch_answer){.cannot_tell = true}
                              : step->intervention ? step->answer
                                                   : session->effect->for_head(step->answer);
    const hn_head *head = &session->model->head;
    float *inputs = session->inputs + first * hn_concept_inputs(head);
    find_inputs(session, question, told, inputs);
    float *share = hn_session_share(session, index);
    memset(share, 0, head->layers[0].outputs * sizeof *share);
    hn_head_add_concepts(head, first, inputs, question->concept_count, share);
}

static void follow_steps(hunch_session *session) {
    for (size_t i = 0; i < session->step_count; i++) {
        session->step_of[session->steps[i].question] = &session->steps[i];
    }
}

void hn_session_look(hunch_session *session) {
    const hunch_model *model = session->model;
    const size_t width = hn_head_output_count(&model->head);
    *session->familiarity = -1;
    for (size_t q = 0; q < model->question_count; q++) {
        const hunch_question *question = &model->questions[q];
        hn_option_chances(model, question, session->outputs + question->first_concept,
                          session->chances[q]);
        session->step_of[q] = NULL;
        set_inputs(session, q);
    }
    memset(session->baseline, 0, width * sizeof *session->baseline);
    predict(session);
    if (session->view_count == 0) {
        hn_add_rows(session->baseline, &(float){-1},
                    hn_head_finish(&model->head, session->sums, session->trial_work), 1, width);
        predict(session);
    }
    if (hn_session_add_place(session, session->baseline)) {
        predict(session);
    }
    session->doubt = hn_head_entropy(model, session->head_outputs, session->trial_work);
    session->effect->start(session);
    follow_steps(session);
    for (size_t i = 0; i < session->step_count; i++) {
        set_inputs(session, session->steps[i].question);
    }
    if (session->step_count > 0) {
        predict(session);
    }
}

void hn_session_set_truth(hunch_session *session, hn_truth truth) {
    session->truth = truth;
}

void hn_session_set_stream(hunch_session *session, uint64_t stream) {
    session->stream = stream;
}

bool hn_session_is_open(const hunch_session *session, size_t question) {
    return !session->step_of[question];
}

static hunch_status check_step(const hunch_session *session, size_t index, hunch_answer answer,
                               hunch_error *error) {
    const hunch_question *question = hunch_model_question(session->model, index);
    if (!hn_session_has_case(session)) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "no case has been started");
    }
    if (!question) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "no question %zu: the model has %zu", index,
                       session->model->question_count);
    }
    HN_TRY(hn_check_answer(question, answer, error));
    return hn_check_answerable(session->model, question, error);
}

// The question goes back to the step that this one overrode, or is open again.
static void remove_step(hunch_session *session, size_t index) {
    hunch_step *steps = session->steps;
    session->step_of[steps[index].question] = NULL;
    memmove(steps + index, steps + index + 1, (--session->step_count - index) * sizeof *steps);
    follow_steps(session);
}

void hn_session_reopen(hunch_session *session, size_t question) {
    while (session->step_of[question]) {
        remove_step(session, (size_t)(session->step_of[question] - session->steps));
    }
    set_inputs(session, question);
    predict(session);
}

void hn_session_take(hunch_session *session, hunch_step step) {
    const hunch_step *earlier = session->step_of[step.question];
    if (earlier && earlier->intervention) {
        remove_step(session, (size_t)(earlier - session->steps));
    }
    if (step.answer.cannot_tell) {
        step.answer = (hunch_answer){.cannot_tell = true};
    }
    session->steps[session->step_count] = step;
    session->step_of[step.question] = &session->steps[session->step_count++];
    set_inputs(session, step.question);
    predict(session);
}

hunch_status hunch_session_answer(hunch_session *session, size_t question, hunch_answer answer,
                                  hunch_error *error) {
    HN_TRY(check_step(session, question, answer, error));
    if (!hn_session_is_open(session, question)) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "\"%s\" is already answered",
                       session->model->questions[question].id);
    }
    if (!session->policy) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT,
                       "a session without a policy takes only interventions");
    }
    const double cost = session->policy->costs[question];
    const double spent = hunch_session_spent(session);
    if (!hn_budget_allows(session->budget, spent, cost)) {
        return hn_fail(error, HUNCH_ERROR_ARGUMENT, "\"%s\" costs more than is left of the budget",
                       session->model->questions[question].id);
    }
    hn_session_take(
        session, (hunch_step){question, answer, cost, fmin(spent + cost, session->budget), false});
    return HUNCH_OK;
}

hunch_status hunch_session_intervene(hunch_session *session, size_t question, hunch_answer answer,
                                     hunch_error *error) {
    HN_TRY(check_step(session, question, answer, error));
    hn_session_take(session, (hunch_step){question, answer, 0, hunch_session_spent(session), true});
    return HUNCH_OK;
}

bool hunch_session_undo(hunch_session *session) {
    if (session->step_count == 0) {
        return false;
    }
    const size_t question = session->steps[session->step_count - 1].question;
    remove_step(session, session->step_count - 1);
    set_inputs(session, question);
    predict(session);
    return true;
}

size_t hunch_session_step_count(const hunch_session *session) {
    return session->step_count;
}

const hunch_step *hunch_session_step(const hunch_session *session, size_t index) {
    return index < session->step_count ? &session->steps[index] : NULL;
}

double hunch_session_spent(const hunch_session *session) {
    return session->step_count ? session->steps[session->step_count - 1].spent : 0;
}

double hunch_session_budget_left(const hunch_session *session) {
    const double left = session->budget - hunch_session_spent(session);
    return left > session->budget * HN_BUDGET_ROUNDING ? left : 0;
}

const float *hn_session_outputs(const hunch_session *session) {
    return session->head_outputs;
}

const float *hn_session_finish_trial(hunch_session *session) {
    return finish(&session->model->head, session->trial_sums, session->offsets,
                  session->trial_work);
}

const float *hn_session_suppose_inputs(hunch_session *session, size_t first, const float *inputs,
                                       size_t count) {
    const hn_head *head = &session->model->head;
    const size_t each = hn_concept_inputs(head);
    float changes[HN_MAX_QUESTION_INPUTS];
    for (size_t i = 0; i < count * each; i++) {
        changes[i] = inputs[i] - session->inputs[first * each + i];
    }
    memcpy(session->trial_sums, session->sums, head->layers[0].outputs * sizeof(float));
    hn_head_add_concepts(head, first, changes, count, session->trial_sums);
    return hn_session_finish_trial(session);
}

const float *hn_session_suppose_set(hunch_session *session, size_t question, hunch_answer answer) {
    const hunch_question *asked = &session->model->questions[question];
    float inputs[HN_MAX_QUESTION_INPUTS];
    find_inputs(session, asked, answer, inputs);
    return hn_session_suppose_inputs(session, asked->first_concept, inputs, asked->concept_count);
}

const float *hn_session_finish_supposing(hunch_session *session, hunch_step supposed) {
    find_offsets(session, &supposed, session->trial_offsets);
    return finish(&session->model->head, session->trial_sums, session->trial_offsets,
                  session->trial_work);
}
