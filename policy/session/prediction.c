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
        top[i].probability = best.probability * exp(behind / hn_head_temperature(model));
    }
    return count;
}

double hunch_session_familiarity(const hunch_session *session) {
    const hn_fit *fit = &session->model->fit;
    if (fit->misfits.count == 0 || !hn_session_has_case(session)) {
        return NAN;
    }
    if (*session->familiarity >= 0) {
        return *session->familiarity;
    }
    const float misfit =
        (float)hn_misfit(session->model, session->policy ? &session->policy->priors : NULL,
                         fit->concept_rates.values, session->outputs, session->probabilities);
    size_t no_better = 0;
    for (size_t i = 0; i < fit->misfits.count; i++) {
        no_better += fit->misfits.values[i] >= misfit;
    }
    return *session->familiarity = (double)no_better / (double)fit->misfits.count;
}

// The lowest logit on the shortlist, or infinity if there is no shortlist. Its coverage was
// measured on known labels, and says nothing of a case that seems to be none of them.
static double shortlist_floor(const hunch_session *session) {
    const hunch_model *model = session->model;
    if (!hn_session_has_case(session) || !session->policy ||
        hunch_policy_coverage(session->policy) == 0 ||
        session->exclusion.label != HUNCH_NOT_FOUND ||
        hunch_session_familiarity(session) < HUNCH_UNFAMILIAR) {
        return INFINITY;
    }
    const hn_shortlist *shortlist = &session->policy->shortlist;
    const size_t last = shortlist->floor_count - 1;
    const double least = shortlist->floors[session->step_count < last ? session->step_count : last];
    const hunch_prediction best = hunch_session_prediction(session);
    const double behind = least < best.probability ? log(least / best.probability) : 0;
    return hn_head_logit(model, session->head_outputs, best.label) +
           behind * hn_head_temperature(model);
}

static bool reaches(const hunch_session *session, size_t label, double lowest) {
    return hn_head_logit(session->model, session->head_outputs, label) >= lowest &&
           hn_policy_allows(session->policy, label);
}

bool hn_session_shortlists(const hunch_session *session, size_t label) {
    return label < session->model->label_count && reaches(session, label, shortlist_floor(session));
}

size_t hunch_session_shortlist_length(const hunch_session *session) {
    const double lowest = shortlist_floor(session);
    size_t count = 0;
    for (size_t label = 0; lowest < INFINITY && label < session->model->label_count; label++) {
        count += reaches(session, label, lowest);
    }
    return count;
}

static size_t question_of_concept(const hunch_model *model, size_t concept) {
    size_t low = 0;
    size_t high = model->question_count;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(concept < model->questions[middle].first_concept ? &high : &low) = middle;
    }
    return low;
}

double hunch_session_concept(const hunch_session *session, size_t index) {
    if (!hn_session_has_case(session) || index >= session->model->concept_count) {
        return NAN;
    }
    const size_t q = question_of_concept(session->model, index);
    const hunch_question *question = &session->model->questions[q];
    const bool grade = question->kind == HUNCH_KIND_GRADE;
    const size_t i = index - question->first_concept;
    const hunch_step *step = session->step_of[q];
    if (step && !step->answer.cannot_tell) {
        return grade ? question->options[__builtin_ctzll(step->answer.options)].level
                     : hn_answer_affirms(question, step->answer.options, i);
    }
    double p[HUNCH_MAX_OPTIONS] = {0};
    hn_concept_probabilities(question, session->outputs + question->first_concept, p);
    return grade ? question->mean + p[0] * question->std : p[i];
}
