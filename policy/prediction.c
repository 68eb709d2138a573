// What a session shows of its state: the labels and the concepts.
#include <math.h>

#include "policy/concepts.h"
#include "policy/head.h"
#include "policy/session.h"

hunch_prediction hunch_session_prediction(const hunch_session *session) {
    return hn_head_prediction(session->model, session->head_outputs);
}

size_t hunch_session_top(const hunch_session *session, hunch_prediction *top, size_t capacity) {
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

size_t hunch_session_shortlist_length(const hunch_session *session) {
    const hunch_model *model = session->model;
    if (!session->policy || hunch_policy_coverage(session->policy) == 0) {
        return 0;
    }
    const hn_shortlist *shortlist = &session->policy->shortlist;
    const size_t last = shortlist->floor_count - 1;
    const double least = shortlist->floors[session->step_count < last ? session->step_count : last];
    const float *outputs = hn_session_outputs(session);
    const double top = hn_head_logit(model, outputs, hn_head_label(model, outputs));
    const hunch_prediction best = hn_head_prediction(model, outputs);
    const double lowest = top + log(least / best.probability) * hn_head_temperature(model);
    size_t count = 0;
    for (size_t label = 0; label < model->label_count; label++) {
        count += hn_head_logit(model, outputs, label) >= lowest &&
 hn_policy_allows(session->policy, label);
    }
    return count ? count : 1;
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
    if (index >= session->model->concept_count) {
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
