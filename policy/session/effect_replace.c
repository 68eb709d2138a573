// Answers that replace the head's inputs, and so have nothing to add beside it.
#include <math.h>
#include <string.h>

#include "policy/maths/head.h"
#include "policy/session/session.h"

static hunch_answer for_head(hunch_answer answer) {
    return answer;
}

static hunch_status create(hunch_session *session, hunch_error *error) {
    (void)session, (void)error;
    return HUNCH_OK;
}

static void start(hunch_session *session) {
    (void)session;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the other effect writes there.
static void offset(hunch_session *session, const hunch_step *supposed, float *offsets) {
    (void)session, (void)supposed, (void)offsets;
}

static void credit(hunch_session *session, size_t label, size_t rival, double *weights) {
    (void)label, (void)rival;
    memset(weights, 0, session->model->concept_count * sizeof *weights);
}

// Adds how far the gap between each two labels' logits differs between two answers, squared.
static void add_swings(hunch_session *session, size_t question, const uint64_t options[2],
                       const hunch_prediction *top, size_t count, hn_distances swings) {
    double rises[HN_CONTENDERS] = {0};
    for (size_t side = 0; side < 2; side++) {
        const float *outputs =
            hn_session_suppose(session, question, (hunch_answer){.options = options[side]});
        for (size_t i = 0; i < count; i++) {
            rises[i] = hn_head_logit(session->model, outputs, top[i].label) - rises[i];
        }
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; j < count; j++) {
            swings[i][j] += (float)fmin((rises[i] - rises[j]) * (rises[i] - rises[j]), 1e30);
        }
    }
}

static void part(hunch_session *session, size_t question, const hunch_prediction *top, size_t count,
                 hn_distances apart) {
    const hunch_question *asked = &session->model->questions[question];
    for (size_t i = 0; i < asked->option_count; i++) {
        const uint64_t options[] = {asked->kind != HUNCH_KIND_ANY, UINT64_C(1) << i};
        add_swings(session, question, options, top, count, apart);
    }
}

static bool heeds_certainty(const hunch_policy *policy) {
    (void)policy;
    return false;
}

const hn_effect hn_effect_replace = {
    for_head, create, start, offset, hn_session_suppose_set, credit, part, heeds_certainty,
};
