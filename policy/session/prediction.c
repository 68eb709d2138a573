// What a session shows of its state: the labels and the concepts.
#include <math.h>

#include "policy/maths/concepts.h"
#include "policy/maths/familiarity.h"
#include "policy/maths/head.h"
#include "policy/session/session.h"

hunch_prediction hunch_session_prediction(const hunch_session *session) {
    if (!hn_session_has_case(session)) {
        return (hunch_prediction){.label = HUNCH_NOT_FOUND, .probability = NAN, .value = NAN};
    }
    hunch_prediction prediction = hn_head_prediction(session->model, session->head_outputs);
    prediction.probability *= session->exclusion.credit;
    return prediction;
}

size_t hunch_session_excluded(const hunch_session *session) {
    return hn_session_has_case(session) ? session->exclusion.label : HUNCH_NOT_FOUND;
}

size_t hunch_session_top(const hunch_session *session, hunch_prediction *top, size_t capacity) {
    if (!hn_session_has_case(session)) {
        return 0;
    }
    const hunch_model *model = session->model;
    const float *outputs = session->head_outputs;
    size_t count = 0;
    for (size_t label = 0; label < model->label_count; label++) {
        if (!hn_policy_allows(session->policy, label)) {
            continue;
        }
        const double logit = hn_head_logit(model, outputs, label);
        size_t place = count;
        count += count < capacity;
        for (; place > 0 && logit > hn_head_logit(model, outputs, top[place - 1].label); place--) {
            if (place < capacity) {
                top[place] = top[place - 1];
            }
        }
        if (place < capacity) {
            top[place] = (hunch_prediction){.label = label};
        }
    }
    const hunch_prediction best = hunch_session_prediction(session);
    for (size_t i = 0; i < count; i++) {
        const double behind =
            hn_head_logit(model, outputs, top[i].label) - hn_head_logit(model, outputs, best.label);
        top[i].probability = model->head.multilabel
                                 ? hn_head_shown(model, outputs, top[i].label)
                                 : best.probability * exp(behind / hn_head_temperature(model));
    }
    return count;
}

double hunch_session_familiarity(const hunch_session *session) {
    const hn_fit *fit = &session->model->fit;
    if (fit->misfits.count == 0 || session->view_count == 0) {
        return NAN;
    }
    if (*session->familiarity >= 0) {
        return *session->familiarity;
    }
    const hn_misfit_room room = {session->probabilities, session->point, session->trial_sums,
                                 session->trial_work};
    const float misfit =
        (float)hn_misfit(session->model, session->policy ? &session->policy->priors : NULL, fit,
                         session->outputs, room);
    size_t no_better = 0;
    for (size_t i = 0; i < fit->misfits.count; i++) {
        no_better += fit->misfits.values[i] >= misfit;
    }
    return *session->familiarity = (double)no_better / (double)fit->misfits.count;
}

double hn_session_doubt(const hunch_session *session) {
    return fmin(session->doubt / log((double)session->model->label_count), 1);
}

double hn_session_predicted(const hunch_session *session, size_t concept) {
    const hunch_question *question =
        &session->model->questions[hn_question_of_concept(session->model, concept)];
    double p[HUNCH_MAX_OPTIONS] = {0};
    hn_concept_probabilities(question, session->outputs + question->first_concept, p);
    return question->kind == HUNCH_KIND_GRADE ? question->mean + p[0] * question->std
                                              : p[concept - question->first_concept];
}

double hunch_session_concept(const hunch_session *session, size_t index) {
    if (!hn_session_has_case(session) || index >= session->model->concept_count) {
        return NAN;
    }
    const size_t q = hn_question_of_concept(session->model, index);
    const hunch_question *question = &session->model->questions[q];
    const bool grade = question->kind == HUNCH_KIND_GRADE;
    const size_t i = index - question->first_concept;
    const hunch_step *step = session->step_of[q];
    if (step && !step->answer.cannot_tell) {
        return grade ? question->options[__builtin_ctzll(step->answer.options)].level
                     : hn_answer_affirms(question, step->answer.options, i);
    }
    return hn_session_predicted(session, index);
}
