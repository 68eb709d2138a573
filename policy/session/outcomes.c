#include "policy/session/outcomes.h"

#include <math.h>
#include <string.h>

#include "policy/maths/concepts.h"
#include "policy/maths/head.h"
#include "policy/maths/vector.h"

static double confidence(const hunch_session *session, size_t label, const float *head_outputs) {
    return hn_head_probability(session->model, head_outputs, label, 1);
}

// The kinds yes_no, one and grade have an answer an option.
static void list_options(hunch_session *session, size_t question, hn_outcomes *outcomes) {
    outcomes->count = session->model->questions[question].option_count;
    for (size_t i = 0; i < outcomes->count; i++) {
        const hunch_answer answer = {.options = UINT64_C(1) << i};
        outcomes->chances[i] = session->chances[question][i];
        outcomes->confidences[i] =
            confidence(session, outcomes->label, hn_session_suppose_set(session, question, answer));
    }
}

// Sets `base_sums` to the first layer's sums under one answer to an `any` question.
static void set_base(hunch_session *session, size_t question, uint64_t options) {
    const hunch_question *asked = &session->model->questions[question];
    float inputs[HN_MAX_QUESTION_INPUTS];
    hn_answered_inputs(session->model, asked, session->outputs + asked->first_concept, options,
                       inputs);
    const hn_layer *layer = &session->model->head.layers[0];
    const size_t each = hn_concept_inputs(&session->model->head);
    const float *weights = layer->weights + asked->first_concept * each * layer->outputs;
    memcpy(session->base_sums, session->sums, layer->outputs * sizeof(float));
    hn_add_rows(session->base_sums, &(float){-1}, hn_session_share(session, question), 1,
                layer->outputs);
    for (size_t i = 0; i < asked->concept_count * each; i++) {
        if (inputs[i] != 0) { // Most are 0, and a large head's weights are not in the cache.
            hn_add_rows(session->base_sums, &inputs[i], weights + i * layer->outputs, 1,
                        layer->outputs);
        }
    }
}

// P(k) under the answer that differs from the base in the options `flips`.
static double confidence_after(hunch_session *session, size_t label, size_t question, uint64_t base,
                               uint64_t flips) {
    const hunch_model *model = session->model;
    const hn_layer *layer = &model->head.layers[0];
    memcpy(session->trial_sums, session->base_sums, layer->outputs * sizeof(float));
    for (; flips; flips &= flips - 1) {
        const size_t option = (size_t)__builtin_ctzll(flips);
        const size_t c = model->questions[question].first_concept + option;
        float changes[HN_MAX_CONCEPT_INPUTS];
        hn_input_changes(model, c, !((base >> option) & 1), changes);
        hn_head_add_concepts(&model->head, c, changes, 1, session->trial_sums);
    }
    return confidence(session, label, hn_session_finish_trial(session));
}

// Every joint answer to an `any` question. Entry a is the answer whose options are the bits of a.
static void list_joint(hunch_session *session, size_t question, hn_outcomes *outcomes) {
    const hunch_question *asked = &session->model->questions[question];
    outcomes->count = 1;
    outcomes->chances[0] = 1;
    for (size_t i = 0; i < asked->option_count; i++, outcomes->count *= 2) {
        const double p = session->chances[question][i];
        for (size_t a = 0; a < outcomes->count; a++) {
            outcomes->chances[outcomes->count + a] = outcomes->chances[a] * p;
            outcomes->chances[a] *= 1 - p;
        }
    }
    set_base(session, question, 0);
    if (hn_factors_suit(session->factors, asked)) {
        hn_add(session->base_sums, session->offsets, session->model->label_count);
        hn_factors_enumerate(session->factors, asked, session->base_sums, outcomes->label,
                             session->factor_room, outcomes->confidences);
        return;
    }
    for (size_t a = 0; a < outcomes->count; a++) {
        outcomes->confidences[a] = confidence_after(session, outcomes->label, question, 0, a);
    }
}

// Draws answers from a Korobov lattice, which covers the joint answers more evenly than chance
// would. Each is given as the options in which it departs from the likeliest answer.
static void draw_departures(const double *doubts, size_t count, uint64_t *departures) {
    enum {
        GENERATOR = 146
    }; // The least weighted P2 discrepancy in 16 dimensions.
    memset(departures, 0, HN_SAMPLES * sizeof *departures);
    for (size_t i = 0, step = 1; i < count; i++, step = step * GENERATOR % HN_SAMPLES) {
        // The offset keeps the lattice's origin from being a draw that departs in every option.
        size_t draw = i * i * 7 % HN_SAMPLES;
        for (long hits = lround(doubts[i] * HN_SAMPLES); hits > 0; hits--) {
            departures[draw] |= UINT64_C(1) << i;
            draw = (draw + step) % HN_SAMPLES;
        }
    }
}

// Too many joint answers to enumerate. The likeliest is listed, then each that departs from it in
// one option, then a sample of those that depart in more. The first two take what weight the sample
// leaves, so that each option's chance is exact and only the interplay of options is estimated.
static void list_sample(hunch_session *session, size_t question, hn_outcomes *outcomes) {
    const size_t count = session->model->questions[question].option_count;
    const double *p = session->chances[question];
    double *doubts = outcomes->chances + 1;
    uint64_t likeliest = 0;
    for (size_t i = 0; i < count; i++) {
        likeliest |= (uint64_t)(p[i] > 0.5) << i;
        doubts[i] = fmin(p[i], 1 - p[i]);
    }
    set_base(session, question, likeliest);
    for (size_t a = 0; a <= count; a++) {
        const uint64_t flips = a ? UINT64_C(1) << (a - 1) : 0;
        outcomes->confidences[a] =
            confidence_after(session, outcomes->label, question, likeliest, flips);
    }
    outcomes->count = 1 + count;

    uint64_t departures[HN_SAMPLES];
    draw_departures(doubts, count, departures);
    for (size_t draw = 0; draw < HN_SAMPLES; draw++) {
        if (__builtin_popcountll(departures[draw]) < 2) {
            continue;
        }
        outcomes->chances[outcomes->count] = 1.0 / HN_SAMPLES;
        outcomes->confidences[outcomes->count++] =
            confidence_after(session, outcomes->label, question, likeliest, departures[draw]);
        for (uint64_t left = departures[draw]; left; left &= left - 1) {
            doubts[__builtin_ctzll(left)] -= 1.0 / HN_SAMPLES;
        }
    }
    outcomes->chances[0] = 1;
    for (size_t a = 1; a < outcomes->count; a++) {
        outcomes->chances[0] -= outcomes->chances[a];
    }
}

void hn_list_outcomes(hunch_session *session, size_t question, size_t label,
                      hn_outcomes *outcomes) {
    const hunch_question *asked = &session->model->questions[question];
    outcomes->label = label;
    if (asked->kind != HUNCH_KIND_ANY) {
        list_options(session, question, outcomes);
    } else if (asked->option_count <= HN_EXACT_OPTIONS) {
        list_joint(session, question, outcomes);
    } else {
        list_sample(session, question, outcomes);
    }
}
