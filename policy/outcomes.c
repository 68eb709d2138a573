#include "policy/outcomes.h"

#include <math.h>
#include <string.h>

#include "policy/concepts.h"
#include "policy/head.h"
#include "policy/vector.h"

static double confidence(const hunch_session *session, const float *head_outputs) {
    return hn_head_probability(session->model, head_outputs, session->label, 1);
}

// The kinds yes_no, one and grade have an answer an option.
static void list_options(hunch_session *session, size_t question, hn_outcomes *outcomes) {
    outcomes->count = session->model->questions[question].option_count;
    for (size_t i = 0; i < outcomes->count; i++) {
        const hunch_answer answer = {.options = UINT64_C(1) << i};
        outcomes->chances[i] = session->chances[question][i];
        outcomes->confidences[i] =
            confidence(session, hn_session_suppose(session, question, answer));
    }
}

// P(k) under each joint answer, for any head, from `base_sums` with the whole set false.
static void run_head_on_each(hunch_session *session, const hn_concept_set *set,
                             double *confidences) {
    const hunch_model *model = session->model;
    const hn_layer *first = &model->head.layers[0];
    for (size_t answer = 0; answer < (size_t)1 << set->count; answer++) {
        memcpy(session->trial_sums, session->base_sums, first->outputs * sizeof(float));
        for (size_t bits = answer; bits; bits &= bits - 1) {
            const size_t c = set->concepts[__builtin_ctzll(bits)];
            const float rise = hn_known_input(model, c, true) - hn_known_input(model, c, false);
            hn_add_rows(session->trial_sums, &rise, first->weights + c * first->outputs, 1,
                        first->outputs);
        }
        confidences[answer] = confidence(
            session, hn_head_finish(&model->head, session->trial_sums, session->trial_work));
    }
}

// Lists the joint answers of some of an `any` question's concepts, which are independent. Each of
// its other concepts is held at the mean of the inputs that an answer could give it.
static void list_joint(hunch_session *session, size_t question, const hn_concept_set *set,
                       hn_outcomes *outcomes) {
    const hunch_model *model = session->model;
    const hn_layer *layer = &model->head.layers[0];
    const size_t first = model->questions[question].first_concept;
    const size_t count = model->questions[question].concept_count;

    double held[HUNCH_MAX_OPTIONS];
    memcpy(held, session->chances[question], count * sizeof *held);
    outcomes->count = 1;
    outcomes->chances[0] = 1;
    for (size_t i = 0; i < set->count; i++, outcomes->count *= 2) {
        const double p = session->chances[question][set->concepts[i] - first];
        for (size_t a = 0; a < outcomes->count; a++) {
            outcomes->chances[outcomes->count + a] = outcomes->chances[a] * p;
            outcomes->chances[a] *= 1 - p;
        }
        held[set->concepts[i] - first] = 0;
    }

    float changes[HUNCH_MAX_OPTIONS];
    for (size_t i = 0; i < count; i++) {
        changes[i] = (float)(held[i] * hn_known_input(model, first + i, true) +
                             (1 - held[i]) * hn_known_input(model, first + i, false) -
                             session->inputs[first + i]);
    }
    memcpy(session->base_sums, session->sums, layer->outputs * sizeof(float));
    hn_add_rows(session->base_sums, changes, layer->weights + first * layer->outputs, count,
                layer->outputs);

    if (hn_factors_suit(&session->factors, set)) {
        hn_factors_enumerate(&session->factors, set, session->base_sums, session->label,
                             outcomes->confidences);
    } else {
        run_head_on_each(session, set, outcomes->confidences);
    }
}

// P(k) with all of an `any` question's concepts held at their means.
static double confidence_at_means(hunch_session *session, size_t question) {
    hn_outcomes outcomes;
    list_joint(session, question, &(hn_concept_set){.count = 0}, &outcomes);
    return outcomes.confidences[0];
}

// Too many options to enumerate. Try each alone, and enumerate the eight that make P(k) vary most.
// The effects of the others are taken to add up: their means as a shift, their variances as a
// spread.
static void list_approximately(hunch_session *session, size_t question, hn_outcomes *outcomes) {
    const size_t first = session->model->questions[question].first_concept;
    const size_t count = session->model->questions[question].concept_count;
    const double centre = confidence_at_means(session, question);
    double shifts[HUNCH_MAX_OPTIONS] = {0};
    double variances[HUNCH_MAX_OPTIONS] = {0};
    for (size_t i = 0; i < count; i++) {
        list_joint(session, question, &(hn_concept_set){{first + i}, 1}, outcomes);
        const double p = outcomes->chances[1];
        const double swing = outcomes->confidences[1] - outcomes->confidences[0];
        shifts[i] = outcomes->confidences[0] + p * swing - centre;
        variances[i] = p * (1 - p) * swing * swing;
    }

    hn_concept_set leading = {.count = 0};
    double shift = 0;
    double variance = 0;
    for (size_t i = 0; i < count; i++) {
        size_t rank = 0;
        for (size_t j = 0; j < count; j++) {
            rank += variances[j] > variances[i] || (variances[j] == variances[i] && j < i);
        }
        if (rank < HN_EXACT_OPTIONS) {
            leading.concepts[leading.count++] = first + i;
        } else {
            shift += shifts[i];
            variance += variances[i];
        }
    }

    list_joint(session, question, &leading, outcomes);
    for (size_t a = 0; a < outcomes->count; a++) {
        outcomes->confidences[a] += shift;
    }
    outcomes->spread = sqrt(variance);
}

void hn_list_outcomes(hunch_session *session, size_t question, hn_outcomes *outcomes) {
    const hunch_question *asked = &session->model->questions[question];
    outcomes->spread = 0;
    if (asked->kind != HUNCH_KIND_ANY) {
        list_options(session, question, outcomes);
    } else if (asked->option_count > HN_EXACT_OPTIONS) {
        list_approximately(session, question, outcomes);
    } else {
        hn_concept_set all = {.count = asked->concept_count};
        for (size_t i = 0; i < all.count; i++) {
            all.concepts[i] = asked->first_concept + i;
        }
        list_joint(session, question, &all, outcomes);
    }
}
